"""Reads a question as a walk along the relations of the graph, whatever its subject."""
