"""Checks a model's reply against the results that it rests on. No model is involved."""

from hopline.grounding.check import Verdict, check_note, check_output, check_reply

__all__ = ["Verdict", "check_note", "check_output", "check_reply"]
