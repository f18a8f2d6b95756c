"""Answers questions about how things connect, with the hops that prove each answer."""
