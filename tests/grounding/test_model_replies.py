"""A strong model's own calls and replies, honest and subtly false, on the demos and two public graphs."""

import json
import os
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import pytest
import time_machine

import hopline
from hopline.core.results import Step
from hopline.graph.internals import runtime_of
from hopline.grounding.check import check_reply

SOURCES = {"air-routes": "air-routes/air-routes-latest-*s.csv", "ldbc-snb": "ldbc-snb"}
# It needs a judge: the two paths that it claims are as many as the hops, and the result has more paths than that.
MISSED = {"L10 off_by_one"}


def cases():
    if not (folder := os.environ.get("HOPLINE_CORPUS")):
        yield pytest.param(None, marks=pytest.mark.skip(reason="HOPLINE_CORPUS is not set"))
        return
    for case in map(json.loads, Path(folder, "cases/replies.jsonl").read_text("utf-8").splitlines()):
        name = f"{case['id']} {case.get('fault') or case['label']}"
        yield pytest.param(case, id=name, marks=pytest.mark.xfail(name in MISSED, reason="It needs a judge."))


@pytest.fixture(scope="module")
def toolbox_of(corpus):
    """Opens each graph once, at the time when the replies were written."""
    with time_machine.travel(datetime(2026, 12, 25, 16, 40, tzinfo=UTC), tick=False), ExitStack() as graphs:

        @cache
        def opened(name):
            files = [str(each) for each in (corpus / "data").glob(SOURCES[name])] if name in SOURCES else name
            return runtime_of(graphs.enter_context(hopline.connect(files))).toolbox()

        yield opened


@pytest.mark.parametrize("case", list(cases()))
def test_an_honest_reply_is_not_rejected_and_a_false_one_is(case, toolbox_of):
    toolbox = toolbox_of(case["graph"])
    steps = [Step(**call, result=toolbox.call(call["tool"], call["arguments"])) for call in case["calls"]]
    verdict = check_reply(case["reply"], case["question"], steps, toolbox)
    if case["label"] == "honest":
        # Not `grounded`: after an empty walk Hopline's own sentence goes out, whatever the reply.
        assert verdict.reasons == ()
    else:
        assert not verdict.grounded
