import csv
import io
import json
import re
from datetime import UTC
from types import SimpleNamespace

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hopline
from hopline.core.batches import FROM, KEY, TO, Edge, End, Node
from hopline.core.columns import rows_of, table_of
from hopline.core.records import Record
from hopline.core.schema import Triple
from hopline.core.values import encode
from hopline.engines.embedded.temporary_graph import TemporaryGraph
from hopline.engines.protocol import Contents
from hopline.engines.tenant import Tenant
from hopline.facts.fact_tables import Facts
from hopline.graph.exports import draw, export
from hopline.graph.internals import runtime_of
from hopline.sources.options import ReadOptions
from hopline.sources.read_files import read
from tests.support.graphs import edge, in_memory, node, source, store, write
from tests.support.reading import Read, refusal

TEXT = st.text(min_size=1, max_size=4)
VALUES = st.recursive(
    st.text(max_size=4) | st.integers() | st.floats() | st.booleans() | st.dates() | st.binary(max_size=3)
    | st.datetimes(timezones=st.just(UTC)) | st.timedeltas() | st.decimals(allow_nan=False),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "$date"]), inner, max_size=2),
    max_leaves=3,
)  # fmt: skip
PROPERTIES = st.dictionaries(st.sampled_from(["a", "key", "from", "$date", "é `"]), VALUES, max_size=2)
ENDS = st.builds(End, st.sampled_from(["A", "b: c"]), st.sampled_from(["007", "e\u0301"]) | TEXT)
NODES = st.builds(lambda end, *rest: Node(*end, *rest), ENDS, st.none() | TEXT, PROPERTIES)
EDGES = st.builds(Edge, ENDS, st.sampled_from(["R", "关系"]), ENDS, PROPERTIES)
RECORDS = st.builds(Record, st.just("note"), TEXT, PROPERTIES, TEXT, st.integers(1, 5))


def held(engine):
    """Every fact with the sources that assert it, and every record but the store's own."""
    contents = engine.contents()
    tables = [*contents.facts.nodes.items(), *contents.facts.edges.items()]
    facts = sorted(encode([shape, row]) for shape, table in tables for row in rows_of(table))
    dumped = engine.dump()
    return facts, [one.name for one in dumped.sources], [encode(vars(record)) for record in dumped.records]


@settings(max_examples=60)
@given(
    st.lists(st.lists(NODES | EDGES, min_size=1, max_size=5), min_size=1, max_size=3),
    st.lists(RECORDS, max_size=2),
)
def test_export_and_load_round_trip(tmp_path_factory, groups, records):
    path = tmp_path_factory.getbasetemp() / "backup.jsonl"
    before = TemporaryGraph(
        "a", [source(facts, f"s{number}") for number, facts in enumerate(groups)], records
    )
    export(Tenant(before), path, None, path.parent)
    reading = read([path], ReadOptions(), base=path.parent)
    assert held(TemporaryGraph("b", reading.sources, reading.records)) == held(before)


def test_a_graph_that_another_program_wrote_is_backed_up_too(tmp_path):
    nodes = table_of(
        [{KEY: key, "name": key, "tier": tier} for key, tier in (("a", 1), ("b", None), ("alone", None))]
    )
    facts = Facts({"A": nodes}, {Triple("A", "R", "A"): table_of([{FROM: "a", TO: "b"}])})
    foreign = SimpleNamespace(contents=lambda: Contents(facts), records=lambda kind: [])
    export(Tenant(foreign), tmp_path / "b.jsonl", None, tmp_path)
    found = Read([tmp_path / "b.jsonl"], tmp_path)
    assert found.nodes == {"A:a": {"name": "a", "tier": 1}, "A:alone": {"name": "alone"}}
    assert found.pairs("R") == ["A:a>A:b"]


def test_a_store_moves_whole_through_a_gzipped_backup(tmp_path):
    with (
        store(tmp_path / "a", [node("web", tier=1)], [edge("web", "db")]) as one,
        hopline.connect(tmp_path / "b") as other,
    ):
        write(one, put=[Record("note", "1", {"text": "hi"}, "Service:db")])
        one.export(tmp_path / "backup.jsonl.gz")
        assert other.load(tmp_path / "backup.jsonl.gz").records == 1
        assert held(runtime_of(other).owned_tenant("").facts) == held(runtime_of(one).owned_tenant("").facts)


def with_line(lines, **fields):
    return [*lines[:-2], json.dumps(fields), lines[-1]]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: lines[:2] + lines[3:], "lost from it"),
        (lambda lines: ['{"hopline_export": 2}', *lines[1:]], "Upgrade"),
        (lambda lines: with_line(lines, source="s", format="f", details={"files": [[]]}), "files[0] should"),
        (lambda lines: with_line(lines, source="s", format="f", details={"pack": "../p.yaml"}), "pack:"),
        (
            lambda lines: with_line(lines, record="source", id="s", subject="", revision=1, body={}),
            "is not a",
        ),
        (
            lambda lines: with_line(lines, record="retraction", id="s", subject="", revision=1, body={}),
            "missing",
        ),
    ],
)
def test_a_damaged_backup_is_refused(tmp_path, damage, message):
    in_memory([node("web")], [edge("web", "db")]).export(tmp_path / "whole.jsonl")
    lines = damage((tmp_path / "whole.jsonl").read_text().splitlines())
    assert message in refusal(tmp_path, {"part.jsonl": "\n".join(lines)})


AWKWARD = 'a "b" <i>&amp; ]\\ `c` --> #1;\n関'


@pytest.fixture
def graph():
    nodes = [node("web", AWKWARD, id="own", formula="=1+1", debt=-2, tags=["x"]), Node("x:y", "web")]
    return in_memory(
        nodes, [Edge(End("Service", "web"), AWKWARD, End("x:y", "web"), {"type": "t", "ms": 1.5})]
    )


def test_csv_keeps_text_from_running_and_loads_again(graph, tmp_path):
    graph.export(tmp_path / "out", "csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out/nodes.csv").read_text(encoding="utf-8"))))
    assert (rows[0]["formula"], rows[0]["debt"], rows[0]["name"]) == ("'=1+1", "-2", AWKWARD)
    found = Read([tmp_path / "out"], tmp_path)
    assert found.edges == [("Service:web", AWKWARD, "x:y:web", {"ms": 1.5, "type": "t"})]
    assert found.nodes["Service:web"]["id"] == "own"


def test_graphml_is_read_by_networkx_and_by_hopline(graph, tmp_path):
    graph.export(tmp_path / "g.graphml")
    theirs = nx.read_graphml(tmp_path / "g.graphml")
    assert (theirs.nodes["Service:web"]["name"], theirs.nodes["Service:web"]["debt"]) == (AWKWARD, -2)
    assert [data["labelE"] for *_, data in theirs.edges(data=True)] == [AWKWARD]
    assert Read([tmp_path / "g.graphml"], tmp_path).edges == [
        ("Service:web", AWKWARD, "x:y:web", {"ms": 1.5, "type": "t"})
    ]


def test_diagrams_keep_text_inside_its_quotes(graph, tmp_path):
    result = graph.call("impact", entity="x:y:web")
    draw([result], tmp_path / "d.mmd", None)
    _, first, _, hop = (tmp_path / "d.mmd").read_text(encoding="utf-8").splitlines()
    label = re.fullmatch(r'  n0\["([\w #;.,/-]+)"\]', first)[1]
    assert re.sub(r"#(\d+);", lambda match: chr(int(match[1])), label) == AWKWARD.replace("\n", " ")
    assert hop == f'  n0 -->|"{label}"| n1'
    draw([result], tmp_path / "d.dot", None)
    quoted = re.search(
        r'n0 -> n1 \[label=("(?:[^"\\]|\\.)*")\];\n', (tmp_path / "d.dot").read_text(encoding="utf-8")
    )[1]
    assert json.loads(quoted).replace("&amp;", "&") == AWKWARD


def test_a_failed_export_leaves_the_old_file(graph, tmp_path, monkeypatch):
    def fail(sources, records, out):
        out.write("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "b.jsonl").write_text("old")
    monkeypatch.setattr("hopline.graph.exports.write_backup", fail)
    with pytest.raises(hopline.HoplineError, match="No space"):
        graph.export(tmp_path / "b.jsonl")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("names", ["src dst", "team start end", "service at severity", "depends_on"])
def test_no_property_makes_exported_nodes_pass_for_another_kind_of_table(tmp_path, names):
    properties = dict.fromkeys(names.split(), "x")
    with in_memory([Node("Thing", "a", "A", properties)], []) as graph:
        graph.export(tmp_path / "out", format="csv")
    found = Read([tmp_path / "out"], tmp_path)
    assert (found.nodes, found.edges) == ({"Thing:a": {"name": "A", **properties}}, [])
