"""Hopline for LangChain and LangGraph agents. See docs/frameworks.md."""

from importlib.util import find_spec

from hopline.core.errors import MissingExtra

if find_spec("langchain") is None:
    raise MissingExtra("langchain", "hopline.langchain")

from hopline.interfaces.langchain.langchain_tools import graph_tools
from hopline.interfaces.langchain.middleware import GraphMiddleware

__all__ = ["GraphMiddleware", "graph_tools"]
