"""What is kept beside the facts: memory, proposals and tasks. Also live checks and actions."""
