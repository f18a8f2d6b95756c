"""Cypher as tools: the open `cypher` tool, a pack's fixed statements, and the guide for a model."""

from hopline.cypher.examples import QueryExample
from hopline.tools.cypher.guide import cypher_guide
from hopline.tools.cypher.statement import StatementParameter, statement_tool
from hopline.tools.cypher.tool import cypher_tool

__all__ = ["QueryExample", "StatementParameter", "cypher_guide", "cypher_tool", "statement_tool"]
