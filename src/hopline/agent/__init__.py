"""A model picks the tools, and its reply is checked before anyone reads it.

Only `toolset`, `models` and `loop` import pydantic-ai.
"""
