"""The questions that the router's model is taught, and the program that teaches it."""
