"""The store of record: one SQLite file for each tenant. Its schema is a promised format."""
