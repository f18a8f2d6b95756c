"""Ladybug: it runs Cypher for the embedded engine, and opens databases that other programs made."""
