"""The audit trail: one JSON line for each call, answer, decision and action."""
