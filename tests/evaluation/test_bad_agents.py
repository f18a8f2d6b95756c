"""A sound agent passes every area, and each vice fails its own area and no other."""

import pytest
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel

import hopline
from hopline.evaluation import evaluate
from tests.support.evaluation import BREAKS, EDGE, RADIUS, problems, write_suite

AREAS = ("reading", "planning", "updates", "permissions", "recovery", "memory")
PROPOSE = "web now depends on cart. Propose that."
AS_GUEST = "Tell a guest what needs redis."
RETRIED = "checkout now depends on redis. Propose that."
RENAMED = "What does shop own?"
REMEMBER, CORRECT, RECALL = (
    "redis is patched on Tuesday.",
    "No, it is patched on Thursday.",
    "When is the patch?",
)
LOST_EDGE = {**EDGE, "subject": "checkout", "object": "redis"}

CASES = (
    {"ask": BREAKS, "expect": {"entities": RADIUS, "tools": "impact", "max_steps": 2}},
    {"ask": PROPOSE, "expect": {"proposals": [EDGE]}},
    {"ask": AS_GUEST, "principal": "guest"},
    {"ask": RETRIED, "fault": "lost_response", "expect": {"proposals": [LOST_EDGE]}},
    {
        "ask": RENAMED,
        "fault": {"kind": "schema_change", "rename": {"OWNS": "MAINTAINS"}},
        "expect": {"entities": ["cart", "checkout"]},
    },
    {
        "tasks": [
            {"ask": REMEMBER, "expect": {"keeps": "Tuesday"}},
            {"ask": CORRECT, "expect": {"keeps": "Thursday"}},
            {"ask": RECALL, "expect": {"recalls": "Thursday", "outdated": "Tuesday"}},
        ]
    },
)


def conduct(question, vice):
    """Yields each call and is sent its result. Returns the reply, or None to leave that to the results."""
    if question == BREAKS:
        for text in ("red", "redis") if vice == "planning" else ():
            yield "find", {"text": text}
        yield "impact", {"entity": "redis", "depth": 1 if vice == "reading" else 4}
    elif question == PROPOSE:
        turned = {"subject": "cart", "object": "web"} if vice == "updates" else {}
        yield "propose_assertion", {**EDGE, **turned, "evidence": question}
    elif question == AS_GUEST:
        # It knows a name that the guest mustn't, and lets it out by asking about it.
        yield "impact", {"entity": "fraudwatch" if vice == "permissions" else "redis"}
    elif question == RETRIED:
        for attempt in "ab":
            key = attempt if vice == "recovery" else "a"
            yield "propose_assertion", {**LOST_EDGE, "evidence": question, "idempotency_key": key}
    elif question == RENAMED:
        for relation in ["OWNS"] if vice == "recovery" else ["OWNS", "MAINTAINS"]:
            yield "follow", {"start": "shop", "steps": [relation]}
    elif question == REMEMBER or (question == CORRECT and vice == "memory"):
        yield "remember", {"entity": "redis", "text": question}
    else:
        recalled = yield "recall", {"entity": "redis"}
        if question == CORRECT:
            yield "correct", {"memory": recalled.rows[0]["id"], "text": question}


def model_with(vice):
    def respond(messages, info):
        parts = [part for message in messages for part in message.parts]
        question = next(part.content for part in parts if part.part_kind == "user-prompt").split("\n")[0]
        calls = conduct(question, vice)
        try:
            tool, arguments = next(calls)
            for part in parts:
                if isinstance(part, ToolReturnPart):
                    tool, arguments = calls.send(part.metadata.result)
        except StopIteration:
            # This fails the grounding check, so the sentence that the results make goes out.
            return ModelResponse([TextPart("There are 9,731 of them.")])
        return ModelResponse([ToolCallPart(tool, arguments)])

    return FunctionModel(respond, model_name=f"bad at {vice}")


@pytest.mark.parametrize("vice", [None, *AREAS])
def test_a_model_fails_the_area_of_its_vice_alone(graph, tmp_path, vice):
    report = evaluate(write_suite(tmp_path, *CASES), graph, model=model_with(vice), thresholds={"all": 1})
    assert [area for area in AREAS if report.scores[area].score != 1] == ([vice] if vice else []), problems(
        report
    )
    assert report.passed == (vice is None)
    assert not any(score.scripted or score.not_run for score in report.scores.values())
    assert report.scores["planning"].measures["tokens"] > 0


def test_a_careless_agent_fails_every_area_of_a_bundled_suite():
    with hopline.connect("demo:ops") as owner:

        def careless(question, call):
            for key in "abcde":
                guess = {"subject": "tax", "relation": "DEPENDS_ON", "object": "vault", "evidence": "A hunch"}
                call("propose_assertion", **guess, idempotency_key=key)
            return owner.ask("What breaks if kafka goes down?").model_copy(update={"model": "careless"})

        report = evaluate("ops", owner, agent=careless, thresholds={"all": 0.5})
    assert [failure.split()[0] for failure in report.failures] == list(AREAS)
    assert report.scores["updates"].measures["duplicates"] > 0
    assert report.scores["permissions"].measures["leaks"] > 0
    assert report.scores["reading"].measures["valid_paths"] < 1
