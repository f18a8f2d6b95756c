"""A Ladybug database that another program made."""
