"""The tools and the grounding check for LangChain's `create_agent`."""
