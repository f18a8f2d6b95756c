"""Just enough English to read a question about a graph. Nothing here reads a graph or needs a model."""
