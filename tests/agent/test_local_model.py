"""Against a real model, where HOPLINE_TEST_MODEL names one that Ollama serves. Run with -s to read what it said."""

import os

import pytest
from pydantic_ai import models

MODEL = os.environ.get("HOPLINE_TEST_MODEL", "")
NAMES = {"web-shop", "checkout", "cart", "cart-db", "status-page", "billing-api", "billing-db"}

pytestmark = pytest.mark.skipif(
    not MODEL.startswith("ollama:"), reason="HOPLINE_TEST_MODEL is not ollama:NAME"
)


@pytest.mark.parametrize(
    ("question", "may_name"),
    [
        ("What breaks if cart-db goes down?", {"cart-db", "cart", "checkout", "web-shop"}),
        ("What depends on billing-db?", {"billing-db", "billing-api"}),
        ("What breaks if status-page goes down?", {"status-page"}),
        ("Describe checkout.", {"checkout", "cart", "web-shop"}),
    ],
)
def test_whatever_it_says_the_reader_gets_only_what_the_graph_holds(
    shop, audit, monkeypatch, question, may_name
):
    monkeypatch.setattr(models, "ALLOW_MODEL_REQUESTS", True)
    graph = shop(agent={"seconds": 1500, "steps": 3, "base_url": os.environ.get("HOPLINE_TEST_MODEL_URL")})
    answer = graph.ask(question, MODEL, tools=["impact", "describe"])
    calls = [(step.tool, step.arguments, step.result.outcome) for step in answer.steps]
    print(
        f"\n{question}\n  {calls}\n  rejected: {audit()[-1]['rejected']}\n  fallback={answer.fallback}: {answer.text}"
    )
    assert audit()[-1]["tokens"] > 0
    if answer.outcome in ("answered", "not_in_graph"):
        assert {word.strip(".,:;()") for word in answer.text.split()} & NAMES <= may_name
    else:
        assert answer.text
