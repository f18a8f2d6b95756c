"""What is kept beside the facts: memory, proposals and tasks."""
