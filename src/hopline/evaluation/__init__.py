"""Measures how far an agent can be trusted on a graph."""

from hopline.evaluation.report import Report
from hopline.evaluation.runner import evaluate
from hopline.evaluation.suite_draft import draft

__all__ = ["Report", "draft", "evaluate"]
