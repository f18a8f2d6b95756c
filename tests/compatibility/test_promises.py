"""Programs keep working, and stored data keeps opening. Add to these; a change that needs one edited is a break."""

import asyncio
import json
import shutil
import tarfile
from pathlib import Path

import pytest
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

import hopline
from tests.compatibility.surface import RECORD, surface
from tests.support import command

POLICY = {"principals": {"shop": {"nodes": [{"where": {"tier": 1}}], "edges": [{}]}}}


def unpack(store_format, folder, monkeypatch):
    """A store and an export as a release wrote them, with the fictional files that they came from."""
    with tarfile.open(Path(__file__).with_name(f"format-{store_format}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def format_1(tmp_path, monkeypatch):
    return unpack(1, tmp_path, monkeypatch)


def names(result):
    return [row["name"] for row in result.rows]


def test_sync_leaves_the_sources_of_format_1_until_they_are_loaded_once(format_1):
    Path("compose.yaml").write_text("services: {other: {image: other}}")
    assert "load them once more" in " ".join(command.hopline("sync", "-g", "store").stdout.split())
    with hopline.connect("store") as graph:
        assert graph.call("describe", entity="other").outcome == "unknown_entity"
        graph.load(*graph.sync().left)
        report = graph.sync()
        assert (report.left, report.warnings, report.stale) == ([], [], {})


def test_nothing_public_has_gone_and_all_that_is_public_is_recorded():
    recorded, current = set(RECORD.read_text().splitlines()), surface()
    assert recorded - current == set(), "these were promised"
    assert current - recorded == set(), (
        "if these are meant to stay, run: python -m tests.compatibility.surface"
    )


@pytest.mark.parametrize("opened_as", ["it is", "it is without its index", "a restored export"])
@pytest.mark.parametrize("store_format", [1, 2])
def test_a_store_of_each_format_opens_whole(tmp_path, monkeypatch, store_format, opened_as):
    tenant = unpack(store_format, tmp_path, monkeypatch) / "store" / "tenant-default"
    if opened_as == "a restored export":
        shutil.rmtree(tenant)
        command.hopline("load", "backup.jsonl", "-g", "store")
    elif opened_as == "it is without its index":
        shutil.rmtree(tenant / "index")

    with hopline.connect("store") as graph:
        # mailer's edge was an accepted proposal, and legacy's was retracted by one.
        assert names(graph.call("impact", entity="db")) == ["cart", "mailer", "web"]
        cart = graph.call("describe", entity="cart").values
        assert cart["properties"] == {"image": "cart:1", "tier": 1, "since": "2020-02-29", "Owner": "Zoë"}
        assert cart["sources"] == ["compose.yaml", "services.csv"]
        assert graph.call("describe", entity="db").values["properties"]["tier"] == 2
        assert graph.call("cypher", query="MATCH (:Service)-[e]->() RETURN count(e) AS n").rows == [{"n": 3}]
        history = graph.call("recall", entity="db", history=True).rows
        assert [(row["text"], row["status"]) for row in history] == [
            ("Slow on Mondays", "active"),
            ("Slow", "superseded"),
        ]
        assert [row["title"] for row in graph.call("tasks").rows] == ["Check the backups"]
        assert sorted(each.status for each in graph.review().proposals(None)) == [
            "accepted",
            "accepted",
            "pending",
        ]

        graph.load("compose.yaml")
        graph.review().accept(graph.review().proposals()[0].id)
        graph.unload("services.csv")
        assert names(graph.call("impact", entity="db")) == ["cart", "mailer", "web", "legacy"]
        assert graph.call("describe", entity="cart").values["properties"] == {"image": "cart:1"}
    with hopline.connect("store", tenant="North") as graph:
        assert names(graph.call("impact", entity="db")) == ["cart", "legacy", "web"]


def test_a_store_of_format_2_keeps_its_history(tmp_path, monkeypatch):
    unpack(2, tmp_path, monkeypatch)
    with hopline.connect("store") as graph:
        dependants = [names(graph.as_of(version).call("impact", entity="db")) for version in (1, 2, 3)]
        changes = graph.call("graph_changes", since=1).rows
    assert dependants == [
        ["cart", "legacy", "web"],
        ["cart", "legacy", "mailer", "web"],
        ["cart", "mailer", "web"],
    ]
    assert [(row["change"], row["source"]) for row in changes] == [("added", "mailer"), ("removed", "legacy")]


def test_a_program_written_for_the_first_release(format_1):
    def reply(messages, info):
        return ModelResponse(
            [TextPart("cart depends on db.") if messages[1:] else ToolCallPart("impact", {"entity": "db"})]
        )

    with hopline.connect("new", config=POLICY, pack="ops", tenant=None, principal=None) as graph:
        graph.load("compose.yaml", "services.csv")
        assert [each.name for each in graph.sources()] == ["compose.yaml", "services.csv"]

        result = graph.call("impact", entity="db", direction="dependents", depth=4, limit=1, offset=0)
        hop = {
            "source": "cart",
            "type": "DEPENDS_ON",
            "target": "db",
            "source_id": "Service:cart",
            "target_id": "Service:db",
        }
        expected = {
            "tool": "impact",
            "outcome": "answered",
            "rows": [{"id": "Service:cart", "name": "cart", "label": "Service", "hops": 1, "path": [hop]}],
            "total": 3,
            "total_exact": True,
            "truncated": True,
            "reason": "row_limit",
            "message": None,
            "candidates": [],
            "graph_version": 1,
        }
        assert expected.items() <= json.loads(result.model_dump_json()).items()
        assert asyncio.run(graph.acall("describe", entity="db", principal="shop")).outcome == "unknown_entity"
        assert graph.call("impact", entity="crat").candidates[0].id == "Service:cart"
        assert graph.call("path", source="web", target="db", direction="out", count=2).rows[0]["hops"] == 2
        step = {
            "relation": "DEPENDS_ON",
            "direction": "in",
            "label": "Service",
            "where": {"tier": 1},
            "max_hops": 2,
        }
        assert names(graph.call("follow", start="db", steps=[step])) == ["cart"]
        assert names(graph.call("rank", method="pagerank", label="Service"))[0] == "db"
        for tool, arguments in {
            "schema": {"label": "Service"},
            "find": {"text": "car"},
            "sample": {"label": "Service"},
            "explore": {"entity": "db", "question": "what depends on it", "depth": 2},
            "clusters": {},
            "capacity": {"source": "web", "target": "db"},
            "backbone": {},
            "cypher": {"query": "MATCH (s:Service {name: $name}) RETURN s", "parameters": {"name": "db"}},
            "remember": {"entity": "db", "text": "Slow", "kind": "finding"},
        }.items():
            assert graph.call(tool, **arguments).outcome == "answered", tool
        assert graph.call("recall", entity="db").rows[0]["text"] == "Slow"

        assert asyncio.run(graph.aask("What does web need?")).steps[-1].result.total == 2
        answer = graph.ask("What needs db?", model=FunctionModel(reply), tools=["impact"], output_type=None)
        assert (answer.outcome, answer.grounded, answer.steps[-1].tool) == ("answered", True, "impact")

        edge = {"subject": "mailer", "relation": "DEPENDS_ON", "object": "db", "evidence": ["Seen"]}
        proposal = graph.call("propose_assertion", **edge, expected_version=1, idempotency_key="k").values[
            "proposal"
        ]
        command.hopline("review", "accept", proposal, "-g", "new")
        assert command.hopline_json("call", "impact", "entity=db", "-g", "new")["total"] == 4
        with pytest.raises(hopline.HoplineError):
            graph.load("missing.csv")

    verdict = hopline.check_cypher(
        "MATCH (t:Team)<-[:OWNS]-(s:Service) RETURN s", schema=[("Team", "OWNS", "Service")]
    )
    assert (verdict.allowed, verdict.query) == (True, "MATCH (t:Team)-[:OWNS]->(s:Service) RETURN s")
    assert hopline.check_cypher("MATCH (n) DELETE n").reason
