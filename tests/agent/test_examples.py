import runpy
from pathlib import Path

import pytest

from tests.support.agent import Script, call

FOLDER = Path(__file__).parents[2] / "examples" / "agents"
PACKS = {
    "ops": (
        call("blast_radius", entity="kafka"),
        "checkout is among the 12 services affected.",
        "> blast_radius",
    ),
    "support": (call("recall_impact", entity="RC-31"), "It affects five customers.", "owner@harbour.example"),
    "compliance": (
        call("open_findings", entity="PCI DSS"),
        "Three are open.",
        "F-201 RAISED_AGAINST access review",
    ),
    "accounts": (
        call("get_account_health", account="Acme"),
        "Acme has 6 open tickets.",
        "T-120 is now resolved",
    ),
    "research": (call("find_dependencies", status="accepted"), "C-1, C-2, C-3 and C-4 do.", "C-4"),
}


def run(name, model):
    runpy.run_path(str(FOLDER / f"{name}.py"))["main"](model)


def test_the_social_graph_agent(capsys):
    query = "MATCH (:Person {name: 'Alice'})-[:KNOWS]->(p)-[:LIVES_IN]->(:City {name: 'Paris'}) RETURN p.name"
    replies = [call("final_result", names=names) for names in (["Bob", "Erin"], ["Bob", "Carol"])]
    run("social", Script(call("schema"), call("cypher", query=query), *replies))
    assert capsys.readouterr().out == f"Bob, Carol\n{query}\n"


@pytest.mark.parametrize("name", PACKS)
def test_each_packs_agent_runs_with_a_model_and_without(name, capsys):
    first, reply, printed = PACKS[name]
    run(name, Script(first, reply))
    shown = capsys.readouterr().out
    assert reply in shown
    assert printed in shown
    run(name, None)
    assert printed in capsys.readouterr().out
