"""The ways in: command line, MCP, HTTP and agent frameworks. None holds graph logic."""
