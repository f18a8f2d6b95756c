"""A strong model's own calls and replies, honest and subtly false, on the demos and two public graphs."""

import json
from datetime import UTC, datetime

import hopline
from hopline.core.results import Step
from hopline.graph.internals import runtime_of
from hopline.grounding.check import check_reply

SOURCES = {"air-routes": "air-routes/air-routes-latest-*s.csv", "ldbc-snb": "ldbc-snb"}
# It needs a judge: the two paths that it claims are as many as the hops, and the result has more paths than that.
MISSED = [("L10", "off_by_one")]


def test_no_honest_reply_is_rejected_and_every_false_one_but_the_known_miss_is(corpus, clock):
    clock.move_to(datetime(2026, 12, 25, 16, 40, tzinfo=UTC))
    cases = [json.loads(line) for line in (corpus / "cases/replies.jsonl").read_text("utf-8").splitlines()]
    wrong = []
    for name in dict.fromkeys(case["graph"] for case in cases):
        files = [str(each) for each in (corpus / "data").glob(SOURCES[name])] if name in SOURCES else name
        with hopline.connect(files) as graph:
            toolbox = runtime_of(graph).toolbox()
            for case in (each for each in cases if each["graph"] == name):
                steps = [
                    Step(**call, result=toolbox.call(call["tool"], call["arguments"]))
                    for call in case["calls"]
                ]
                verdict = check_reply(case["reply"], case["question"], steps, toolbox)
                # After an empty walk Hopline's own sentence goes out, whatever the reply.
                is_right = not verdict.reasons if case["label"] == "honest" else not verdict.grounded
                wrong += [] if is_right else [(case["id"], case["fault"])]
    assert wrong == MISSED
