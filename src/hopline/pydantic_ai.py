"""Hopline for pydantic-ai agents. See docs/frameworks.md."""

from hopline.interfaces.pydantic_ai_toolset import graph_toolset

__all__ = ["graph_toolset"]
