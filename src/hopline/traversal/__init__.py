"""Walks, plans and algorithms, written once over a `View`."""
