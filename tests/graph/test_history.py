"""`as_of`, `graph_changes`, retention and purging, through the public interface."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

import hopline
from hopline import HoplineError, Principal
from hopline.engines.embedded.record.parquet_bytes import from_parquet
from hopline.graph.internals import runtime_of
from tests.support import command
from tests.support.graphs import edge, in_memory, names, node, source, store, write

START = datetime(2026, 3, 1, 9, tzinfo=UTC)
LOADS = (
    "source,target,weight\nweb,cart,1\ncart,db,1\nold,db,1\n",
    "source,target,weight\nweb,cart,1\ncart,db,2\nmailer,db,1\n",
    "source,target,weight\nmailer,db,1\ncart,db,2\nweb,cart,1\nweb,mailer,1\n",
)


@pytest.fixture
def graph(tmp_path, clock, monkeypatch):
    """Versions 1, 2 and 3, ten days apart. It is now a day after the last."""
    monkeypatch.chdir(tmp_path)
    with hopline.connect(".hopline") as opened:
        for at, text in enumerate(LOADS):
            clock.move_to(START + timedelta(days=10 * at))
            (tmp_path / "calls.csv").write_text(text)
            opened.load("calls.csv")
        clock.shift(timedelta(days=1))
        yield opened


def changes(result):
    assert result.outcome in ("answered", "not_in_graph"), result.message
    return [(row["change"], row.get("name") or f"{row['source']}>{row['target']}") for row in result.rows]


@pytest.mark.parametrize(
    ("when", "version"),
    [
        (1, 1),
        ("2", 2),
        ("7d", 2),
        ("2 weeks ago", 1),
        (timedelta(hours=1), 3),
        ("now", 3),
        ("2026-03-01T09:00Z", 1),
        ("2026-03-11T09:59:59+01:00", 1),
        ("2026-03-12", 2),
        (START + timedelta(days=10), 2),
    ],
)
def test_a_version_is_named_by_its_number_a_moment_or_how_long_ago(graph, when, version):
    result = graph.as_of(when).call("impact", entity="db")
    assert result.graph_version == version
    assert set(names(result)) == {"web", "cart", "old" if version == 1 else "mailer"}


@pytest.mark.parametrize(
    ("when", "complaint"),
    [
        (4, "no version 4. The newest is 3"),
        (0, "oldest version that is kept is 1, of 2026-03-01T09:00:00Z"),
        ("2026-02-01", "doesn't go back to 2026-02-01"),
        ("last tuesday", "no point in the graph's history"),
        (-1, "no point"),
        (True, "no point"),
        (None, "no point"),
        ("9" * 5_000, "no point"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_past_that_is_not_there_is_a_clear_error(graph, when, complaint):
    with pytest.raises(HoplineError, match=complaint):
        graph.as_of(when)


def test_the_past_is_read_by_every_way_in_and_changed_by_none(graph, tmp_path):
    past = graph.as_of(1)
    assert "old" in past.ask("What depends on db?").text
    assert past.call("cypher", query="MATCH (n {name: 'old'}) RETURN count(n) AS n").rows == [{"n": 1}]
    assert [(each.name, each.loaded_at) for each in past.sources()] == [("calls.csv", START)]
    past.export("then.jsonl")
    assert "old" in names(hopline.connect("then.jsonl").call("impact", entity="db"))

    assert "past can't be changed" in past.call("remember", entity="db", text="Slow").message
    for attempt in (
        lambda: past.load("then.jsonl"),
        lambda: past.unload("calls.csv"),
        lambda: past.purge("calls.csv"),
    ):
        with pytest.raises(HoplineError, match="past can't be changed"):
            attempt()
    assert [each.number for each in graph.versions()] == [1, 2, 3]


def test_changes_are_rows_of_nodes_and_edges_with_their_evidence(graph):
    result = graph.call("graph_changes", since=1, until=2)
    assert changes(result) == [
        ("added", "mailer"),
        ("added", "mailer>db"),
        ("removed", "old"),
        ("removed", "old>db"),
        ("changed", "cart>db"),
    ]
    added, *_, changed = result.rows
    assert (added["kind"], added["id"].partition(":")[2]) == ("node", "mailer")
    assert (changed["kind"], changed["type"]) == ("edge", "DEPENDS_ON")
    assert (changed["before"], changed["after"]) == ({"weight": 1}, {"weight": 2})
    assert {(each.source_id.partition(":")[2], each.line) for each in result.citations} == {
        ("mailer", 4),
        ("cart", 3),
        ("old", 4),
    }
    assert "Removed 1 node and 1 edge: old and old -[DEPENDS_ON]-> db." in runtime_of(
        graph
    ).toolbox().sentence(result)


def test_an_edge_that_only_moved_to_another_line_is_no_change(graph):
    for arguments in ({}, {"since": "7d"}, {"since": 2, "until": 3}):
        assert changes(graph.call("graph_changes", **arguments)) == [("added", "web>mailer")]


def test_changes_are_narrowed_and_paged(graph):
    def narrowed(**arguments):
        return changes(graph.call("graph_changes", since=1, **arguments))

    assert narrowed(entity="old") == [("removed", "old"), ("removed", "old>db")]
    assert narrowed(entity="web") == [("added", "web>mailer")]
    assert narrowed(change="added", kind="node") == [("added", "mailer")]
    assert narrowed(change="removed", relation="depends on") == [("removed", "old>db")]
    assert [row for offset in (0, 2, 4) for row in narrowed(limit=2, offset=offset)] == narrowed()
    assert graph.call("graph_changes", since=1, limit=2).reason == "row_limit"
    assert graph.call("graph_changes", entity="nobody").outcome == "unknown_entity"
    assert graph.call("graph_changes", since=3).outcome == "not_in_graph"
    assert "comes after" in graph.call("graph_changes", since=3, until=1).message
    assert changes(graph.as_of(2).call("graph_changes", kind="node")) == [
        ("added", "mailer"),
        ("removed", "old"),
    ]


@pytest.mark.parametrize("since", ["1y", 0])
def test_a_time_before_the_first_load_means_that_load_and_version_0_the_empty_graph(graph, since):
    result = graph.call("graph_changes", since=since, kind="node")
    everything = [("added", name) for name in ("cart", "db", "mailer", "web")]
    assert changes(result) == (everything if since == 0 else [("added", "mailer"), ("removed", "old")])
    assert "first loaded at 2026-03-01T09:00:00Z" in result.message


def test_the_commands(graph):
    assert len(command.hopline_json("diff", "--since", "15d")["rows"]) == 6
    assert "old" in command.hopline("diff", "db", "--since", "1", "--until", "2").stdout
    assert command.hopline_json("call", "impact", "entity=old", "--as-of", "1")["graph_version"] == 1
    assert [each["version"] for each in command.hopline_json("versions")] == [1, 2, 3]
    assert command.hopline_json("purge", "calls.csv") == {
        "source": "calls.csv",
        "versions": 3,
        "graph_version": 4,
        "warnings": [],
    }


def test_a_principal_needs_the_permission(graph):
    sees_all = {"name": "pat", "nodes": [{}], "edges": [{}]}
    without, allowed = (
        Principal(**sees_all, tools=["graph_changes", "schema"]),
        Principal(**sees_all, history=True),
    )
    assert "history: true" in graph.call("graph_changes", principal=without).message
    for attempt in (
        lambda: graph.as_of(1).call("schema", principal=without),
        lambda: hopline.connect(".hopline", principal=without).as_of(1),
        lambda: hopline.connect(".hopline", principal=without).versions(),
    ):
        with pytest.raises(HoplineError, match="history: true"):
            attempt()
    assert graph.call("graph_changes", principal=allowed).total == 1
    assert graph.as_of(1).call("describe", entity="old", principal=allowed).outcome == "answered"


def check_it_has_no_history(graph):
    assert "Only a store keeps history" in graph.call("graph_changes", since="7d").message
    for attempt in (lambda: graph.as_of(1), lambda: graph.purge("test")):
        with pytest.raises(HoplineError, match="Only a store keeps history"):
            attempt()
    assert names(graph.call("impact", entity="b")) == ["a"]


def test_files_read_on_the_spot_have_no_history():
    check_it_has_no_history(in_memory(edges=[edge("a", "b")]))


def test_a_server_has_no_history(server_url):
    with store(server_url, edges=[edge("a", "b")]) as graph:
        check_it_has_no_history(graph)


@pytest.mark.parametrize(
    ("bounds", "kept"),
    [({}, [1, 2, 3, 4]), ({"versions": 2}, [3, 4]), ({"days": 5}, [2, 3, 4]), ({"megabytes": 0}, [4])],
)
def test_versions_past_any_bound_go_at_the_next_write(graph, tmp_path, bounds, kept):
    held = graph.as_of(1)
    (tmp_path / "calls.csv").write_text("source,target\nweb,db\n")
    with hopline.connect(".hopline", config={"history": bounds}) as bounded:
        bounded.load("calls.csv")
    assert [each.number for each in graph.versions()] == kept
    for version, total in zip(kept, [3, 3, 3, 1][-len(kept) :], strict=True):
        assert graph.as_of(version).call("impact", entity="db").total == total
    if kept[0] > 1:
        assert "Earlier changes aren't known" in graph.call("graph_changes", since="1y").message
        assert "isn't kept" in graph.call("graph_changes", since=1).message
        with pytest.raises(HoplineError, match="no longer kept"):
            held.call("schema")


def test_purging_leaves_nothing_of_a_source_in_any_version_or_file(tmp_path):
    secret = [node("db", "Zqsecret name", owner="Zqsecret"), node("Zqsecret-key"), edge("Zqsecret-key", "db")]
    with hopline.connect(tmp_path) as graph:
        write(graph, source([edge("web", "db")], "public"))
        write(graph, source(secret, "private"))
        write(graph, source([edge("job", "db")], "more"))
        write(graph, withdraw=["private"])
        held = graph.as_of(3)
        assert held.call("cypher", query="MATCH (n) RETURN count(n) AS n").rows == [{"n": 4}]

        assert graph.purge("private").versions == 2
        for past in (held, *map(graph.as_of, (1, 2, 3, 4))):
            assert "Zqsecret" not in past.call("describe", entity="db").model_dump_json()
            assert "private" not in [each.name for each in past.sources()]
        assert names(held.call("impact", entity="db")) == ["job", "web"]
        assert changes(graph.call("graph_changes", since=1)) == [("added", "job"), ("added", "job>db")]
        with pytest.raises(HoplineError, match="No version that is kept has a source called private"):
            graph.purge("private")

    folder = tmp_path / "tenant-default"
    assert not [path for path in folder.rglob("*") if path.is_file() and b"Zqsecret" in path.read_bytes()]
    with closing(sqlite3.connect(folder / "store.sqlite")) as database:
        blobs = [
            blob for row in database.execute("SELECT withdrawn, claims FROM batch_contents") for blob in row
        ]
    assert "Zqsecret" not in json.dumps([from_parquet(blob).to_pylist() for blob in blobs if blob])
