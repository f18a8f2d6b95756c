"""The embedded engine: the store of record, and the index that walks run on."""
