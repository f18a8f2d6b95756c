"""`Graph`, and the wiring of configuration, engines and tools behind it."""
