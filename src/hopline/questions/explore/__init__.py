"""Reads a question against the schema, as sequences of relations from an entity."""
