"""Bytes on disk as text, documents and tables. Nothing here knows about graphs."""
