"""Finds what runs in a repository, and what needs what: units, addresses and conventions. Start at `run.py`."""
