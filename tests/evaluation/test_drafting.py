import re

import pytest
import yaml

import hopline
from hopline.evaluation import draft, evaluate
from hopline.evaluation.suite import load_suite
from tests.support.evaluation import EDGES, GUEST, NODES
from tests.support.graphs import edge, in_memory, node
from tests.support.suite_oracle import Demo

QUESTION = re.compile(r"(?:Which \w+ (?P<in>.+?)|(?P<out>.+?) which \w+)(?:, at any time)?\?")


def walked(demo, clause, way):
    """The keys that a clause such as "owns any service that cart depends on" leads to."""
    verbs = {relation.lower().replace("_", " "): relation for *_, relation in demo.edges(keys=True)}
    verb = f"(?:is )?(?:directly )?(?P<verb>{'|'.join(verbs)})"
    match = re.fullmatch(f"{verb} (?P<rest>.+)" if way == "in" else f"(?P<rest>.+?) {verb}", clause)
    if not match:
        return None
    keys = [match["rest"]]
    if inner := re.fullmatch(r"[Aa]ny \w+ that (.+)", match["rest"]):
        keys = walked(demo, inner[1], "in") or walked(demo, inner[1], "out")
    return (demo.into if way == "in" else demo.out)(keys, verbs[match["verb"]])


def test_drafted_answers_are_what_the_questions_ask():
    cases = yaml.safe_load(draft(hopline.connect("demo:ops"), cases=60))["cases"]
    questions, demo = [case for case in cases if "name" not in case], Demo.read("ops")
    assert len({case["ask"] for case in questions}) == 60
    assert any(" that " in case["ask"] for case in questions)
    for case in questions:
        match = QUESTION.fullmatch(case["ask"])
        assert sorted(walked(demo, match[match.lastgroup], match.lastgroup)) == case["expect"]["entities"]


def test_a_draft_depends_on_the_seed_and_not_on_the_order_of_loading(graph):
    assert draft(graph, cases=5) == draft(in_memory(NODES[::-1], EDGES[::-1]), cases=5)
    assert draft(graph, cases=5) != draft(graph, cases=5, seed=1)


def test_a_draft_runs_and_covers_every_area(graph, tmp_path):
    (tmp_path / "draft.yaml").write_text(draft(graph, cases=5))
    report = evaluate(tmp_path / "draft.yaml", graph)
    assert report.passed
    assert all(each.score is not None for each in report.scores.values())


def test_odd_and_shared_names_survive_the_file(tmp_path):
    names = ["007", "1e3", "1.50", "null", "true", "a: b", "#x", "naïve ☃", "two\nlines", "twin"]
    facts = [node(f"Service:{at}", name) for at, name in enumerate(names)] + [node("Team:t", "twin")]
    graph = in_memory(facts, [edge("hub", f"Service:{at}") for at in range(len(names))])
    (tmp_path / "draft.yaml").write_text(draft(graph), encoding="utf-8")
    widest = max(
        (case.expect.entities or [] for case in load_suite(tmp_path / "draft.yaml").suite.cases), key=len
    )
    assert widest == sorted([*names[:-1], "Service:9"])


def test_a_principals_draft_holds_nothing_hidden_from_them():
    text = draft(in_memory(NODES, EDGES, config={"principals": {"guest": GUEST}}, principal="guest"))
    assert "cart" in text
    assert "fraudwatch" not in text
    assert "probes" not in text.lower()


def test_a_graph_with_no_edges_gives_no_draft():
    with pytest.raises(hopline.HoplineError, match="no path"):
        draft(in_memory(NODES))
