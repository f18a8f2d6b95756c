"""The embedded store, on Ladybug."""
