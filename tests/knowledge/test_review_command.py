import json

import pytest

from tests.support.command import hopline, hopline_json
from tests.support.graphs import node
from tests.support.knowledge import CONFIG, dependents, proposed, reload


@pytest.fixture
def where(graph, tmp_path):
    (tmp_path / "hopline.yaml").write_text(json.dumps(CONFIG))
    return "-g", tmp_path / "store", "--config", tmp_path / "hopline.yaml"


def test_from_proposal_to_fact(graph, where):
    assert hopline("review", "list", *where).stdout == "No proposal is waiting.\n"
    edge = ("subject=search", "relation=DEPENDS_ON", "object=mail", "evidence=See [bold]7")
    proposal = hopline_json("call", "propose_assertion", *edge, *where)["values"]["proposal"]
    assert [each["id"] for each in hopline_json("review", "list", *where)] == [proposal]
    shown = hopline("review", "show", proposal, *where).stdout
    assert "“See [bold]7”" in shown
    assert "Adds the edge search -[DEPENDS_ON]-> mail." in shown
    assert "may not review" in hopline("review", "accept", proposal, "--as", "ana", *where, status=2).stderr
    assert "no proposal" in hopline("review", "accept", "p-none", *where, status=2).stderr
    assert hopline_json("review", "accept", proposal, "--as", "reviewer", *where)["status"] == "accepted"
    assert dependents(graph, "mail") == ["search"]
    assert "by reviewer" in hopline("review", "list", "--all", *where).stdout
    events = map(json.loads, (where[1] / "audit.jsonl").read_text().splitlines())
    reviews = [(each["principal"], each["outcome"]) for each in events if each["event"] == "review"]
    assert reviews == [("ana", "refused"), ("reviewer", "answered")]


def test_a_conflict_is_status_1_and_says_how_to_go_on(graph, where):
    proposal = proposed(graph)
    reload(graph, node("mail", tier=1))
    assert "at version 2" in hopline("review", "accept", proposal, *where, status=1).stdout
    hopline("review", "accept", proposal, "--at-version", 2, *where)
    hopline("review", "reject", proposal, *where, status=1)


def test_evidence_cannot_drive_the_terminal_or_forge_a_line(graph, where):
    proposed(graph, evidence="Fine.\n  effect    None.\x1b[2J")
    lines = hopline("review", "list", *where).stdout.splitlines()
    assert [line.split()[0] for line in lines[1:]] == ["proposed", "evidence", "effect"]
    assert "\x1b" not in lines[2]


def test_approving_a_preference(graph, where):
    guess = graph.call("remember", kind="preference", text="Tables.", inferred=True, principal="ana").values[
        "memory"
    ]
    assert guess in hopline("review", "preferences", "--as", "ana", *where).stdout
    assert hopline_json("review", "approve", guess, "--as", "ana", *where)["status"] == "active"
