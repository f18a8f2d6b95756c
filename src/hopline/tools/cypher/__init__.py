"""Cypher as tools: the open `cypher` tool, and the guide for a model."""

from hopline.cypher.examples import QueryExample
from hopline.tools.cypher.guarded_query import cypher_tool
from hopline.tools.cypher.guide import cypher_guide

__all__ = ["QueryExample", "cypher_guide", "cypher_tool"]
