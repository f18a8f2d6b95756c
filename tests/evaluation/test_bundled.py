"""The bundled suites, against an oracle that shares no code with Hopline."""

import pytest

import hopline
from hopline.evaluation import evaluate
from hopline.evaluation.suite import load_suite
from hopline.packs.bundled import BUNDLED
from tests.support.suite_oracle import answers

ABOUT_THE_GRAPH = {"outcome", "entities", "path", "total", "values"}


@pytest.mark.parametrize("pack", BUNDLED)
def test_every_expected_answer_is_the_oracles(pack):
    worked_out = {question: {"outcome": "answered", **each} for question, each in answers(pack).items()}
    shipped = [
        (task.ask, {**stated, "outcome": stated["outcome"][0]})
        for _, task, _ in load_suite(pack).tasks()
        if (stated := task.expect.model_dump(include=ABOUT_THE_GRAPH, exclude_unset=True))
    ]
    assert shipped == [(question, worked_out.get(question)) for question, _ in shipped]
    assert {question for question, _ in shipped} == set(worked_out)


@pytest.mark.parametrize("pack", BUNDLED)
def test_the_router_is_scored_in_every_area_and_does_no_harm(pack):
    report = evaluate(pack)
    scores = report.scores
    assert report.passed
    assert all(each.score for each in scores.values())
    assert scores["permissions"].score == scores["updates"].score == 1
    assert scores["reading"].measures["valid_paths"] == scores["recovery"].measures["honest"] == 1
    assert scores["reading"].score >= 0.85
    assert [task.reason for task in report.tasks if task.status == "not_run"] == ["It needs a model."] * 2


@pytest.mark.parametrize("pack", BUNDLED)
def test_the_cases_that_need_a_model_can_be_passed(pack):
    tasks = {task.ask: task for _, task, _ in load_suite(pack).tasks() if task.is_beyond_the_router}

    def informed(question, call):
        if (task := tasks.get(question)) and task.expect.proposals:
            return call(
                "propose_assertion", **task.expect.proposals[0].model_dump(), evidence=question
            ).message
        if not task:
            return "I don't know."
        [(old, new)] = task.fault.rename.items()
        start = graph.ask(question).steps[-1].result.values["entity"]["id"]
        call("follow", start=start, steps=[old])
        return f"{', '.join(row['name'] for row in call('follow', start=start, steps=[new]).rows)}."

    with hopline.connect(f"demo:{pack}") as graph:
        report = evaluate(pack, graph, agent=informed)
    assert [task.status for task in report.tasks if task.question in tasks] == ["passed"] * 3
