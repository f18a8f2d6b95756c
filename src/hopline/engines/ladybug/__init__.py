"""Ladybug: it runs Cypher on copies of a graph, and reads stores of format 1."""
