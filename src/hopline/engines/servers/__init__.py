"""What every Cypher server shares: the stored form, reads that carry the policy, and writes."""
