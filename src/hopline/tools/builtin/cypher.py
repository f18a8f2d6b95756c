"""`cypher`, with the built-in allowlist. A configuration that extends the list replaces it."""

from hopline.tools.cypher import cypher_tool

TOOLS = (cypher_tool(),)
