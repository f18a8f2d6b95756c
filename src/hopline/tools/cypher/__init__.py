"""Cypher as tools: the open `cypher` tool, and the guide for a model."""

from hopline.cypher.examples import QueryExample
from hopline.tools.cypher.guide import cypher_guide
from hopline.tools.cypher.tool import cypher_tool

__all__ = ["QueryExample", "cypher_guide", "cypher_tool"]
