"""Getting sources into a graph and keeping them fresh: `load`, `unload` and `sync`."""
