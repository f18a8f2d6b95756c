"""The small learned model of how people word their questions. `training/train.py` writes it."""
