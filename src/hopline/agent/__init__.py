"""A model picks the tools, and its reply is checked before anyone reads it.

Only the modules that talk to a model import pydantic-ai.
"""
