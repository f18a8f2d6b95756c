import json
import random
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pytest

import hopline
from hopline import HoplineError
from hopline.core.batches import Edge, End, Node, Source, batched
from hopline.core.columns import rows_of
from hopline.core.records import CHANGE_KIND, Record, retraction
from hopline.core.values import encode
from hopline.engines.protocol import Conflict, Contents, Write
from hopline.engines.writes import applied
from hopline.facts.fact_tables import properties_in
from hopline.graph.internals import runtime_of
from tests.support.graphs import edge, end, in_memory, node, source, store, write
from tests.support.random_graphs import id_of, random_graph

AWKWARD_TEXT = [
    "a b",
    "a:b",
    "a`b",
    "a.b",
    "a'b\"",
    "a\\u0060",
    "new\nline",
    "MATCH",
    "Заказ",
    "order",
    "ORDER",
    "*",
    "_id",
    "[1, 2]",
    "{a: 1}",
]
VALUES = {
    "text": '{"looks": "like JSON"}',
    "listlike": "[1,2]",
    "empty": "",
    "from": "here",
    "To": 7,
    "whole": -(2**63),
    "huge": 2**80,
    "real": 0.1,
    "flag": False,
    "day": date(1815, 12, 10),
    "moment": datetime(2026, 3, 1, 12, 30, 15, 250, UTC),
    "clock": time(9, 30),
    "span": timedelta(days=2, seconds=1),
    "money": Decimal("1.10"),
    "blob": b"\x00\xff",
    "tags": ["a,b", ""],
    "none_yet": [],
    "vector": [0.5] * 1536,
    "nested": {"$date": "not a date", "x": [1, {"y": None}]},
}


def facts_of(contents):
    """The facts in a form that compares whatever the order of rows."""
    tables = {**contents.facts.nodes, **contents.facts.edges}
    return {kind: Counter(map(encode, rows_of(table))) for kind, table in tables.items()}


def engine_of(graph):
    return runtime_of(graph).owned_tenant("test").facts


def dependants(graph, entity):
    return [row["name"] for row in graph.call("impact", entity=entity).rows]


def index_files(folder):
    return sorted(path.name for path in folder.rglob("*.index"))


def test_connect_creates_nothing_and_a_read_before_any_load_is_an_error(tmp_path):
    with (
        hopline.connect(tmp_path / "store") as graph,
        pytest.raises(HoplineError, match="Nothing has been loaded"),
    ):
        graph.call("schema")
    assert not (tmp_path / "store").exists()


def test_git_ignores_a_new_store(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    store(tmp_path / ".hopline", edges=[edge("a", "b")]).close()
    assert subprocess.check_output(["git", "-C", tmp_path, "status", "--porcelain"]) == b""


def test_a_newer_format_is_refused_by_name(tmp_path):
    store(tmp_path, edges=[edge("a", "b")]).close()
    (tmp_path / "hopline-store.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(HoplineError, match="format 99"):
        hopline.connect(tmp_path).call("schema")


@pytest.mark.parametrize("in_place", [False, True])
def test_every_kind_of_value_and_name_comes_back_unchanged(tmp_path, in_place, deltas_always):
    nodes = [Node(text, text, f" {text}", {text: text, text.upper(): 1}) for text in AWKWARD_TEXT]
    edges = [Edge(each.end, each.label, nodes[0].end, {each.label: 1.5}) for each in nodes]
    facts = source([*nodes, *edges, node("all", **VALUES), edge("all", "all", **VALUES)], "awkward")
    first = source([node("Team:first")], "first")
    with hopline.connect(tmp_path) as graph:
        if in_place:
            write(graph, first)
            built = index_files(tmp_path)
            write(graph, facts)
            assert index_files(tmp_path) == built
        else:
            write(graph, first, facts)
        stored = engine_of(graph).contents()
        assert facts_of(stored) == facts_of(applied(Contents(), Write([first, facts]))[0])
        assert properties_in(rows_of(stored.facts.nodes["Service"])[0]) == {"name": "all", **VALUES}
        for each in nodes:
            assert graph.call("describe", entity=id_of(each)).values["properties"] == each.properties


def test_cypher_reads_every_kind_of_column_once_it_has_been_through_the_store(tmp_path):
    kinds = {
        "text": "a",
        "whole": 1,
        "real": 0.5,
        "flag": True,
        "texts": ["a"],
        "wholes": [1],
        "reals": [0.5],
    }
    store(tmp_path, [node("all", **kinds)], [edge("all", "all", **kinds)]).close()
    shutil.rmtree(tmp_path / "tenant-default" / "index")
    columns = ", ".join(f"e.{name} = n.{name} AS same_{name}, n.{name} AS {name}" for name in kinds)
    with hopline.connect(tmp_path, config={"limits": {"seconds": 60}}) as graph:
        [row] = graph.call("cypher", query=f"MATCH (n)-[e]->() RETURN {columns}").rows
    assert row == kinds | {f"same_{name}": True for name in kinds}


def test_a_property_of_several_kinds_keeps_each_value(tmp_path):
    values = [1, "1", "high", '"quoted"', "null", True, 2.5, [1], float("inf")]
    with store(tmp_path, [node(f"s{at}", tier=value) for at, value in enumerate(values)]) as graph:
        rows = rows_of(engine_of(graph).contents().facts.nodes["Service"].sort_by("name"))
    assert [encode(row["tier"]) for row in rows] == list(map(encode, values))


def test_reloading_a_source_replaces_what_it_asserted_and_nothing_else(tmp_path):
    with hopline.connect(tmp_path) as graph:
        write(
            graph, source([node("db", tier=1, image="pg"), edge("web", "db"), edge("old", "db")], "compose")
        )
        write(
            graph,
            source([node("db", "Main DB", tier=2), edge("web", "db", calls=7), edge("job", "db")], "traces"),
        )
        described = graph.call("describe", entity="db")
        assert described.values["properties"] == {"image": "pg", "tier": 2}
        assert [(row["name"], row["sources"]) for row in described.rows] == [
            ("job", ["traces"]),
            ("old", ["compose"]),
            ("web", ["compose", "traces"]),
        ]

        write(graph, source([node("db", tier=1), edge("new", "db")], "compose"))
        assert dependants(graph, "Main DB") == ["job", "new", "web"]
        assert graph.call("describe", entity="db").values["properties"] == {"tier": 2}
        assert graph.call("describe", entity="old").outcome == "unknown_entity"

        write(graph, withdraw=["traces"])
        assert dependants(graph, "db") == ["new"]
        assert graph.call("describe", entity="db").values["properties"] == {"tier": 1}


def test_the_version_moves_only_when_facts_do_and_the_log_says_where(tmp_path):
    facts = [edge("a", "b"), edge("c", "d")]
    with hopline.connect(tmp_path) as graph:
        assert [write(graph, source(facts)), write(graph, source(facts[::-1]))] == [1, 1]
        assert write(graph, put=[Record("note", "n", {})]) == 1
        assert write(graph, source([*facts, edge("a", "e")])) == 2
        [change] = engine_of(graph).records(CHANGE_KIND, ids=["2"])
        assert change.body["nodes"] == ["Service:a", "Service:e"]
        assert [record.id for record in engine_of(graph).records("note")] == ["n"]


@pytest.mark.parametrize("order", [1, -1])
def test_edges_with_no_labels_find_their_nodes_whichever_is_loaded_first(tmp_path, order):
    nodes = source([node("web"), Node("Database", "d1", "orders db")], "nodes")
    loose = [Edge(End(None, "web"), "DEPENDS_ON", End(None, target)) for target in ("orders db", "elsewhere")]
    with hopline.connect(tmp_path) as graph:
        for each in [nodes, source(loose, "edges")][::order]:
            write(graph, each)
        rows = graph.call("impact", entity="web", direction="dependencies").rows
    assert [row["id"] for row in rows] == ["Entity:elsewhere", "Database:d1"]


def test_a_load_that_fails_changes_nothing(tmp_path):
    with store(tmp_path, [node("x"), node("Team:x")], [edge("a", "b")]) as graph:
        unclear = source([edge("c", "b"), Edge(End(None, "a"), "DEPENDS_ON", End(None, "x"))], "more.csv")
        with pytest.raises(HoplineError, match=r"more\.csv: .*Service:x or Team:x"):
            write(graph, unclear)
        with pytest.raises(HoplineError, match="reserved"):
            write(graph, source([node("_HoplineRecord:x")], "sneaky"))
        assert (dependants(graph, "b"), graph.call("schema").graph_version) == (["a"], 1)


@pytest.mark.parametrize("seed", range(12))
def test_any_history_of_loads_gives_what_loading_the_last_of_each_would(seed):
    chance = random.Random(seed)
    nodes, edges = random_graph(seed, size=10)
    contents, latest = Contents(), {}
    for _ in range(8):
        name = chance.choice("abc")
        if name in latest and chance.random() < 0.3:
            change = Write(withdraw=[latest.pop(name).name])
        else:
            varied = [Node(n.label, n.key, None, {"tier": chance.choice([1, "one"]), name: 1}) for n in nodes]
            latest[name] = source(chance.sample([*varied, *edges], 15), name)
            change = Write([latest[name]])
        contents, _ = applied(contents, change)

    def said(contents):
        return {
            each.name: Counter(encode(row) for batch in each.batches for row in rows_of(batch.table))
            for each in contents.dump().sources
        }

    fresh, _ = applied(Contents(), Write(list(latest.values())))
    assert (
        said(contents)
        == said(fresh)
        == {
            name: Counter(encode(row) for batch in each.batches for row in rows_of(batch.table))
            for name, each in latest.items()
        }
    )
    sizes = [{kind: rows.total() for kind, rows in facts_of(each).items()} for each in (contents, fresh)]
    assert sizes[0] == sizes[1]


def test_small_writes_go_into_a_delta_that_reads_like_a_rebuilt_index(tmp_path, deltas_always):
    chance = random.Random(3)
    nodes, edges = random_graph(3, size=20)
    with store(tmp_path, nodes, edges) as graph:
        built = index_files(tmp_path)
        for turn in range(8):
            newcomer = Node(chance.choice(["Service", "Vendor"]), f"a{turn}", f"aaa-{turn}", {"tier": turn})
            added = [
                Edge(newcomer.end, "DEPENDS_ON", chance.choice(nodes).end, {"why": "seen"}),
                Edge(chance.choice(nodes).end, chance.choice(["DEPENDS_ON", "NEW"]), newcomer.end),
            ]
            gone = chance.choice(edges[-6:])
            write(
                graph,
                source([newcomer, *added], "test" * (turn + 2)),
                put=[retraction(gone.source, gone.type, gone.target)],
            )
            nodes.append(newcomer)
            edges = [
                e for e in edges if (e.source, e.type, e.target) != (gone.source, gone.type, gone.target)
            ] + added
        assert index_files(tmp_path) == built

        def answers(graph):
            calls = [("schema", {}), ("find", {"text": "a"})]
            for each in map(id_of, nodes):
                calls += [
                    ("impact", {"entity": each}),
                    ("path", {"source": each, "target": "aaa-0", "count": 2}),
                ]
            return [
                graph.call(tool, **args).model_dump(exclude={"elapsed_ms", "graph_version", "loaded_at"})
                for tool, args in calls
            ]

        expected = answers(in_memory(nodes, edges))
        assert answers(graph) == answers(hopline.connect(tmp_path)) == expected
        shutil.rmtree(tmp_path / "tenant-default" / "index")
        assert answers(graph) == expected


def test_a_retracted_edge_stays_out_when_its_source_is_loaded_again(tmp_path):
    facts = source([node("a"), node("b"), edge("a", "b"), edge("c", "b")])
    with hopline.connect(tmp_path) as graph:
        write(graph, facts)
        write(graph, put=[retraction(end("a"), "DEPENDS_ON", end("b"))])
        write(graph, facts)
        assert dependants(graph, "b") == ["c"]


def test_records_are_written_by_compare_and_set_together_with_facts(tmp_path):
    with store(tmp_path, edges=[edge("a", "b")]) as graph:
        write(graph, put=[Record("task", "[1]", {"at": VALUES["moment"]}, subject="{s}")])
        [task] = engine_of(graph).records("task", subjects=["{s}", "other"])
        assert task == Record("task", "[1]", {"at": VALUES["moment"]}, "{s}", revision=1)
        more = source([node("c"), edge("c", "b")], "more")
        for stale in ({"put": [Record("task", "[1]", {})]}, {"put": [task], "expected_version": 7}):
            with pytest.raises(Conflict):
                write(graph, more, **stale)
        assert dependants(graph, "b") == ["a"]
        write(graph, more, delete=[task], expected_version=1)
        assert (dependants(graph, "b"), engine_of(graph).records("task")) == (["a", "c"], [])


def test_extending_a_source_upserts(tmp_path):
    with hopline.connect(tmp_path) as graph:
        write(graph, source([node("a", tier=1, team="x"), edge("a", "b", weight=1)]), extend=True)
        write(graph, source([node("a", tier=2), edge("a", "b", weight=2), edge("a", "c")]), extend=True)
        described = graph.call("describe", entity="a")
    assert described.values["properties"] == {"team": "x", "tier": 2}
    assert [(row["name"], row.get("edge")) for row in described.rows] == [("b", {"weight": 2}), ("c", None)]


def test_restoring_an_older_record_keeps_the_newer_one(tmp_path):
    with store(tmp_path, [node("a")]) as graph:
        engine = runtime_of(graph).owned_tenant("test").facts
        write(graph, put=[Record("note", "1", {"text": "old"})])
        [old] = engine.records("note")
        write(graph, put=[replace(old, body={"text": "new"})])
        write(graph, restore=[old])
        assert [record.body for record in engine.records("note")] == [{"text": "new"}]


def test_stored_data_cannot_name_a_file_as_its_pack(tmp_path):
    (tmp_path / "pack.yaml").write_text("name: planted\n")
    with hopline.connect(tmp_path / "store") as graph:
        write(graph, Source("test", "test", batched([node("a")]), {"pack": str(tmp_path / "pack.yaml")}))
        assert runtime_of(graph).toolbox().pack is None


def test_what_some_sources_assert_is_read_without_the_rest(tmp_path):
    def said(sources):
        return {
            each.name: [row for batch in each.batches for row in rows_of(batch.table)] for each in sources
        }

    with hopline.connect(tmp_path) as graph:
        write(
            graph,
            source([node("a", tier=1), node("b"), edge("a", "b")], "one"),
            source([node("a", tier=2)], "two"),
        )
        engine = engine_of(graph)
        assert said(engine.sources(["one", "unknown"])) == {"one": said(engine.dump().sources)["one"]}
        assert said(engine.sources(["one", "two"], about=[end("a")])) == {
            "one": [{"__key": "a", "tier": 1}],
            "two": [{"__key": "a", "tier": 2}],
        }
