"""The service behind `hopline serve`."""
