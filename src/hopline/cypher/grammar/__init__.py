"""The read-only Cypher of Ladybug, FalkorDB and Neo4j. It has no rule for a write, so no write parses.

The parser only recognises, and notes what it passes in an `Outline`. It never backtracks, so its time is
linear in the length of the query. It is no syntax checker: it passes a few harmless slips that models make,
such as `NOT IN` and `GROUP BY`, and leaves them to the engine.
"""

from hopline.cypher.grammar.statement import parse

__all__ = ["parse"]
