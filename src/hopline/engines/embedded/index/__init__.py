"""The local index: a memory-mapped, columnar copy of the facts that walks run on."""
