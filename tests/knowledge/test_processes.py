"""Several processes on one graph, and one that is killed."""

import random
import signal
import subprocess
import sys
import time

import pytest

from tests.support.graphs import node, store
from tests.support.knowledge import CONFIG, EDGES, NODES, Racers, done, proposed


def test_eight_processes_make_one_proposal_and_one_owner(engine_url):
    assertion = {"subject": "search", "relation": "DEPENDS_ON", "object": "mail", "evidence": "Seen."}
    with store(engine_url, NODES, EDGES, config=CONFIG) as graph, Racers(engine_url, 8) as racers:
        same = racers.race("propose_assertion", lambda n: assertion | {"idempotency_key": "same"})
        assert [result["outcome"] for result in same] == ["answered"] * 8, same
        assert len({result["values"]["proposal"] for result in same}) == 1
        assert sum(result["message"].startswith("Proposed") for result in same) == 1
        other = racers.race(
            "propose_assertion", lambda n: assertion | {"idempotency_key": "k", "evidence": f"{n}"}
        )
        assert sorted(result["outcome"] for result in other) == ["answered"] + ["refused"] * 7
        assert len(graph.review().proposals()) == 2

        task = graph.call("create_task", title="Upgrade").values["task"]
        claims = racers.race("claim_task", lambda n: {"task": task, "agent": f"agent-{n}"})
        [winner] = [number for number, result in enumerate(claims) if result["outcome"] == "answered"]
        assert graph.call("tasks").rows[0]["agent"] == f"agent-{winner}"

        notes = racers.race("remember", lambda n: {"entity": "kafka", "text": f"Note {n}."})
        recalled = graph.call("recall", entity="kafka").rows
        assert {(row["text"], row["at"]) for row in recalled} == {
            (f"Note {number}.", result["rows"][0]["at"]) for number, result in enumerate(notes)
        }
        assert not graph.call("recall", entity="kafka", principal="ana").rows


def test_another_tenant_has_its_own_memory(tmp_path):
    with store(tmp_path, NODES, EDGES, tenant="a") as one, store(tmp_path, NODES, EDGES, tenant="b") as other:
        done(one.call("remember", entity="kafka", text="Slow.", scope="tenant"))
        proposed(one)
        assert other.call("recall", entity="kafka").outcome == "not_in_graph"
        assert other.review().proposals() == []


_ACCEPTING = """
import sys, hopline
with hopline.connect(sys.argv[1]) as graph:
    for proposal in graph.review().proposals():
        graph.review().accept(proposal.id)
        print(proposal.id, flush=True)
"""
_DIES_AT_COMMIT = """
import os, signal, sqlite3
from functools import partial

class Dying(sqlite3.Connection):
    def execute(self, statement, *parameters):
        if statement != "COMMIT":
            return super().execute(statement, *parameters)
        if {committed}:
            super().execute(statement)
        os.kill(os.getpid(), signal.SIGKILL)

sqlite3.connect = partial(sqlite3.connect, factory=Dying)
"""


def applied(graph):
    """The accepted proposals, each checked against the graph."""
    reports = graph.review().proposals(None)
    for report in reports:
        edges = graph.call("describe", entity=report.object.id).total
        assert edges == (report.status == "accepted"), report
    accepted = {report.id for report in reports if report.status == "accepted"}
    assert graph.call("schema").graph_version == 1 + len(accepted)
    return accepted


@pytest.mark.parametrize("committed", [False, True])
def test_kill_9_on_either_side_of_the_commit(graph, tmp_path, committed):
    proposal = proposed(graph)
    script = _DIES_AT_COMMIT.format(committed=committed) + _ACCEPTING
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "store"]).returncode == -signal.SIGKILL
    assert applied(graph) == ({proposal} if committed else set())
    done(graph.review().accept(proposal))
    assert applied(graph) == {proposal}


def test_kill_9_at_any_moment_leaves_an_acceptance_whole_or_absent(engine_url):
    chance = random.Random(9)
    ends = [node(f"{side}{number}") for number in range(8) for side in "ab"]
    with store(engine_url, [*NODES, *ends], EDGES) as graph:
        waiting = {proposed(graph, f"a{number}", object=f"b{number}") for number in range(8)}
        for _ in range(3):
            command = [sys.executable, "-c", _ACCEPTING, engine_url]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
                acknowledged = [process.stdout.readline()]
                time.sleep(chance.uniform(0, 0.15))
                process.kill()
                acknowledged += process.stdout
            assert applied(graph) >= set("".join(acknowledged).split())
        for proposal in waiting - applied(graph):
            done(graph.review().accept(proposal))
        assert applied(graph) == waiting
