"""What bills of materials, lock files and advisories share: identity, versions and the join to services."""
