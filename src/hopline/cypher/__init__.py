"""The Cypher guard: what a query may do, whether it fits the schema, and how to teach a model the dialect."""

from hopline.cypher.guard import Verdict, check_cypher

__all__ = ["Verdict", "check_cypher"]
