"""The commands. Each module adds its own in `register(app)`, and imports the rest of Hopline only when run."""
