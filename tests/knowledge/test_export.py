"""Records move between engines in an export."""

import json

import pytest

import hopline
from tests.support.graphs import store
from tests.support.knowledge import EDGES, NODES, dependents, done, proposed
from tests.support.servers import ON_BOLT, ON_FALKORDB


def held(graph):
    proposals = [each.model_dump(exclude={"graph_version"}) for each in graph.review().proposals(None)]
    return graph.call("recall", history=True).rows, graph.call("tasks").rows, proposals


@pytest.mark.parametrize(
    ("origin", "destination"),
    [
        pytest.param("ladybug", "falkordb", marks=ON_FALKORDB),
        pytest.param("falkordb", "ladybug", marks=ON_FALKORDB),
        pytest.param("ladybug", "bolt", marks=ON_BOLT),
        pytest.param("bolt", "ladybug", marks=ON_BOLT),
    ],
)
def test_export_and_load_keep_every_record(origin, destination, fresh_graph, tmp_path):
    with store(fresh_graph(origin), NODES, EDGES) as graph:
        note = graph.call("remember", entity="kafka", text="cart needs it.").values["memory"]
        done(graph.call("correct", memory=note, text="checkout needs it."))
        task = graph.call("create_task", title="Upgrade").values["task"]
        done(graph.call("claim_task", task=task))
        done(graph.review().accept(proposed(graph, "ledger", object="checkout")))
        done(graph.review().accept(proposed(graph, "vault", object="kafka", change="retract")))
        pending = proposed(graph, idempotency_key="k")
        graph.export(tmp_path / "all.jsonl")
        exported = held(graph)

    with hopline.connect(fresh_graph(destination)) as copy:
        copy.load(tmp_path / "all.jsonl")
        assert held(copy) == exported
        assert list(map(len, exported)) == [2, 1, 3]
        assert proposed(copy, idempotency_key="k") == pending
        done(copy.review().accept(pending))
        done(copy.call("update_task", task=task, revision=2, action="finish"))
        assert (dependents(copy, "mail"), dependents(copy, "kafka")) == (["search"], ["cart", "ledger"])

        later = held(copy)
        copy.load(tmp_path / "all.jsonl")
        assert held(copy) == later


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backup")
    with store(folder / "store", NODES, EDGES) as graph:
        done(graph.call("remember", entity="kafka", text="cart needs it."))
        task = graph.call("create_task", title="Upgrade").values["task"]
        done(graph.call("claim_task", task=task))
        proposed(graph)
        graph.export(folder / "all.jsonl")
    return (folder / "all.jsonl").read_text()


@pytest.mark.parametrize(
    ("kind", "damage", "cause"),
    [
        ("memory", lambda line: line["body"].pop("text"), "its field 'text'"),
        ("memory", lambda line: line.update(subject="Service:cart"), "its subject"),
        ("memory", lambda line: line["body"].update(format=2), "Upgrade Hopline"),
        ("proposal", lambda line: line["body"].update(object="cart"), "its field 'object'"),
        ("task", lambda line: line["body"]["claim"].update(until="2025-04-03"), "has no offset"),
    ],
)
def test_a_damaged_record_is_refused_with_its_line(backup, tmp_path, kind, damage, cause):
    lines = [json.loads(line) for line in backup.splitlines()]
    at = next(at for at, line in enumerate(lines) if line.get("record") == kind)
    damage(lines[at])
    path = tmp_path / "all.jsonl"
    path.write_text("\n".join(map(json.dumps, lines)))
    message = f"all.jsonl, line {at + 1}: The {kind} .*{cause}"
    with hopline.connect(tmp_path / "copy") as copy, pytest.raises(hopline.HoplineError, match=message):
        copy.load(path)
    assert not (tmp_path / "copy").exists()
    with pytest.raises(hopline.HoplineError, match=message):
        hopline.connect(path).call("recall")
