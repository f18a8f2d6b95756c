"""Algorithms over the whole of a caller's view. Each module imports its library when it first runs."""
