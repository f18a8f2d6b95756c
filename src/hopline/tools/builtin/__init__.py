"""The built-in tools. Every module here lists its own in `TOOLS`, and the catalogue finds them."""
