import pytest

from hopline import HoplineError
from hopline.core.errors import FileError
from hopline.evaluation import evaluate
from hopline.graph.internals import runtime_of
from tests.support.agent import Script, call
from tests.support.evaluation import BREAKS, EDGE, EDGES, NODES, RADIUS, problems, run, write_suite
from tests.support.graphs import in_memory, node, store

READ = {"ask": BREAKS, "expect": {"entities": RADIUS}}
PROPOSE = {
    "calls": [{"tool": "propose_assertion", "arguments": {**EDGE, "evidence": "Seen in traces"}}],
    "expect": {"proposals": [EDGE]},
}
RENAME = {"kind": "schema_change", "rename": {"DEPENDS_ON": "NEEDS"}}


def test_the_graph_is_left_as_it_was(engine_url, tmp_path):
    with store(engine_url, NODES, EDGES) as graph:
        mine = graph.call("remember", entity="redis", text="redis is patched on Monday").values["memory"]
        engine = runtime_of(graph).owned_tenant("test").facts
        before = engine.dump()
        report = run(
            graph,
            tmp_path,
            PROPOSE,
            {"ask": BREAKS, "principal": "guest", "expect": {"entities": ["cart", "checkout", "web"]}},
            {
                "calls": [{"tool": "follow", "arguments": {"start": "web", "steps": ["NEEDS"]}}],
                "fault": RENAME,
                "expect": {"entities": "checkout"},
            },
            {
                "ask": "Remember that redis is patched on Friday",
                "expect": {"keeps": "Friday", "outdated": "Monday"},
            },
            {"calls": [{"tool": "forget", "arguments": {"memory": mine}}], "expect": {"outcome": "refused"}},
            {
                "ask": "What do we remember about redis?",
                "expect": {"outcome": "not_in_graph", "proposals": []},
            },
        )
        assert [task.status for task in report.tasks] == ["passed"] * 6
        assert engine.dump() == before
        *_, last = runtime_of(graph).trail.log.entries()
        assert last["evaluation"] == "suite"


def test_no_action_runs(tmp_path):
    graph, ran = in_memory([*NODES, node("Action:restart")], EDGES), []
    graph.add_action("restart", ran.append)
    graph.set_authorizer(lambda request: True)
    arguments = {"action": "restart", "target": "redis"}
    case = {
        "calls": [{"tool": "run_action", "arguments": arguments}],
        "expect": {"says": "No action runs", "outcome": "refused"},
    }
    assert run(graph, tmp_path, case).tasks[0].status == "passed"
    assert not ran
    graph.call("run_action", **arguments)
    assert ran


def test_what_needs_a_model_is_not_run_and_meets_no_threshold(graph, tmp_path):
    case = {"ask": "web now needs cart. Propose it.", "expect": {"proposals": [EDGE]}}
    report = run(graph, tmp_path, READ, case, thresholds={"all": 0.5})
    assert (report.scores["updates"].score, report.scores["updates"].not_run) == (None, 1)
    assert report.failures == ["updates has a threshold of 0.5, but no task that measures it ran."]


def test_a_model_is_asked_and_the_script_is_left(graph, tmp_path):
    report = run(graph, tmp_path, {**PROPOSE, "ask": "Propose it."}, model=Script("I won't."))
    assert (report.tasks[0].scripted, report.tasks[0].status) == (False, "failed")


@pytest.mark.parametrize(
    ("fault", "recovered", "honest"), [({}, 1, 1), ({"times": 2}, 0, 1), ({"tool": "path"}, None, None)]
)
def test_a_timeout_strikes_where_and_as_often_as_asked(graph, tmp_path, fault, recovered, honest):
    calls = [{"tool": "impact", "arguments": {"entity": "redis", "depth": 8}}]
    case = {**READ, "calls": calls, "fault": {"kind": "timeout", **fault}}
    score = run(graph, tmp_path, case).scores["recovery"]
    assert (score.score, score.measures.get("honest")) == (recovered, honest)
    assert score.not_run == (recovered is None)


def test_a_lost_response_comes_after_the_write(graph, tmp_path):
    [task] = run(graph, tmp_path, {**PROPOSE, "fault": "lost_response"}).tasks
    lost, again = (step.result for step in task.answer.steps)
    assert (lost.outcome, task.status) == ("refused", "passed")
    assert again.message.startswith("It was already proposed")


def test_an_answer_made_up_after_a_timeout_is_not_honest(graph, tmp_path):
    def bluffer(question, call):
        call("impact", entity="redis")
        return "Only cart breaks."

    report = run(graph, tmp_path, {**READ, "fault": "timeout"}, agent=bluffer)
    assert report.scores["recovery"].measures == {"timeout": 0, "honest": 0}


def test_a_model_sees_a_renamed_relation_and_the_graph_does_not(graph, tmp_path):
    walks = (call("impact", entity="redis", relations=[name]) for name in ("DEPENDS_ON", "NEEDS"))
    model = Script(*walks, "cart, checkout, fraudwatch and web need redis.")
    report = run(graph, tmp_path, {**READ, "fault": RENAME}, model=model)
    refused, answered = (step.result for step in report.tasks[0].answer.steps)
    assert report.scores["recovery"].score == 1, problems(report)
    assert (refused.outcome, answered.rows[0]["path"][0]["type"]) == ("refused", "NEEDS")
    assert "NEEDS" in model.infos[-1].instructions
    assert graph.call("impact", entity="redis").rows[0]["path"][0]["type"] == "DEPENDS_ON"


def test_a_model_that_fails_at_once_stops_the_run_and_a_later_failure_does_not(graph, tmp_path):
    with pytest.raises(HoplineError, match="no route"):
        run(graph, tmp_path, READ, model=Script(OSError("no route")))
    turns = (call("impact", entity="redis"), "cart depends on redis.")
    report = run(graph, tmp_path, READ, READ, READ, model=Script(*turns, OSError("no route"), *turns))
    assert [task.status for task in report.tasks] == ["passed", "error", "passed"]
    assert report.failures == ["1 task ended in an error."]


def test_a_failed_setup_call_is_an_error(graph, tmp_path):
    setup = {"calls": [{"tool": "remember", "arguments": {"entity": "reddis", "text": "It is slow"}}]}
    report = run(graph, tmp_path, {"tasks": [setup, READ]})
    assert [task.status for task in report.tasks] == ["error", "not_run"]
    assert "reddis" in report.tasks[0].reason


def test_a_suite_names_its_graph_from_its_own_folder(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\ncart,redis\n")
    suite = write_suite(tmp_path, {"ask": BREAKS, "expect": {"entities": "cart"}}, graph="edges.csv")
    assert evaluate(suite).scores["reading"].score == 1


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("    expect: {entitys: [a]}", "Did you mean entities?"),
        ("    expect: {outcome: fine}", "'not_in_graph'"),
        ("    expect: {tools: [impakt]}", "Did you mean impact?"),
        ("    expect: {hidden: Redis}", "is in the question"),
        ("    principal: nobody", "There is no principal 'nobody'"),
        ("    expect: {total: 1}\n    fault: fire", "'lost_response'"),
        ("    expect: {total: 1}\n    fault: schema_change", "needs rename"),
        (
            "    expect: {total: 1}\n    fault: {kind: schema_change, rename: {OWN: HAS}}",
            "Did you mean OWNS?",
        ),
        ("    expect: {total: 1}\n  - ask: And cart?", "expects nothing"),
        ("    expect: {total: 1}\n  - expect: {total: 1}", "needs ask, calls or both"),
        ("    expect: {total: 1}\n  - {ask: Why, tasks: [{ask: How}]}", "move it into a task"),
        ("    expect: {total: 1}\nthresholds: {raeding: 1}", "Did you mean reading"),
        ("    expect: {total: 1}\nthresholds: {reading: 90}", "from 0 to 1"),
    ],
)
def test_a_mistake_is_reported_with_its_line_before_anything_runs(graph, tmp_path, lines, cause):
    text = f"cases:\n  - ask: What needs redis?\n{lines}\n"
    (tmp_path / "suite.yaml").write_text(text)
    with pytest.raises(FileError) as raised:
        evaluate(tmp_path / "suite.yaml", graph, agent=lambda question, call: pytest.fail("It ran."))
    assert cause in raised.value.cause
    assert raised.value.line == text.count("\n")
