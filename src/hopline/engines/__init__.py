"""Where graphs are kept. `protocol` and `reader` say what every engine does."""
