"""The ops pack: what breaks, whom to wake and what changed."""
