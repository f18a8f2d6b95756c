"""The Cypher guard."""
