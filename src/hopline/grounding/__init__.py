"""Checks a model's reply against the results that it rests on. No model is involved."""
