"""All that reads English with no model."""
