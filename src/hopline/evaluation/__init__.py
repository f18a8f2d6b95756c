"""Measures how far an agent can be trusted on a graph."""

from hopline.evaluation.drafting import draft
from hopline.evaluation.report import Report
from hopline.evaluation.running import evaluate

__all__ = ["Report", "draft", "evaluate"]
