"""Folders, bad files and aliases."""

import copy
import gzip
import json
import random
from pathlib import Path

import pytest
import yaml

import hopline
from hopline.core.errors import FileError
from tests.support.reading import Read, in_folder, named, refusal, write
from tests.support.repositories import GitRepository

EDGES = "source,target\na,b\n"
ESTATE = Path(__file__).parents[2] / "examples" / "estate"


def test_gitignore_hides_no_file_that_git_tracks(tmp_path):
    repository = GitRepository(tmp_path, {"forced.csv": EDGES, "data/forced.csv": EDGES})
    repository.write({".gitignore": "/*.csv\ndata/\n", "local.csv": EDGES, "data/local.csv": EDGES})
    found = in_folder(tmp_path, {}, git={"history": False})
    assert sorted(found.sources) == ["data/forced.csv", "forced.csv"]


def test_a_folder_skips_strangers_and_honours_gitignore(tmp_path):
    files = {
        ".gitignore": "build/\n*.csv\n!keep.csv\n",
        "keep.csv": EDGES,
        "drop.csv": EDGES,
        "build/keep.csv": EDGES,
        "sub/.gitignore": "!more.csv",
        "sub/more.csv": EDGES,
        "store/hopline-store.json": "{}",
        "store/keep.csv": EDGES,
        "hopline.yaml": "sources: {infer: true}",
        "package.json": '{"name": "x"}',
        "tsconfig.json": "// a comment\n{}",
        "ci.yml": "services: {db: {image: x}}\njobs: {}",
        "notes.txt": "name, rank\nand then some prose\n",
        "main.py": "name",
        "empty.yaml": "",
    }
    found = in_folder(tmp_path, files)
    assert list(found.sources) == ["keep.csv", "sub/more.csv"]
    assert len(found.reading.skipped) == 6


def test_a_link_out_of_the_folder_is_not_followed(tmp_path):
    write(tmp_path, {"outside/e.csv": EDGES, "inside/e.csv": EDGES})
    (tmp_path / "inside/file.csv").symlink_to(tmp_path / "outside/e.csv")
    (tmp_path / "inside/folder").symlink_to(tmp_path / "outside")
    assert list(Read([tmp_path / "inside"], tmp_path).sources) == ["inside/e.csv"]


def test_a_broken_source_in_a_folder_stops_the_load(tmp_path):
    files = {"e.csv": EDGES, "compose.yaml": "services:\n  a: [\n"}
    assert refusal(tmp_path, files, in_folder).startswith("compose.yaml, line 3: This is not valid YAML")


def test_a_folder_of_no_sources_is_an_error_that_leads_with_advice(tmp_path):
    message = refusal(tmp_path, {"A.md": "x", "Chart.yaml": "appVersion: 1"}, in_folder)
    assert "holds no sources. Skipped 2 files: Chart.yaml: It describes a Helm chart" in message


def test_fixtures_in_a_repository_are_no_part_of_its_graph(tmp_path):
    files = {
        "compose.yaml": "services: {web: {depends_on: [db]}, db: {}}",
        "seeds/orders.csv": "id,placed\n1,01/02/2020",
        "ui/flow.json": '{"nodes": [{"x": 1}], "edges": []}',
        "values.yaml": "a: 1\na: 2",
    }
    found = in_folder(tmp_path, files)
    assert (list(found.sources), found.warnings) == (["compose.yaml"], "")
    assert "seeds/orders.csv" in in_folder(tmp_path, {"e.csv": EDGES}, date_order="dmy").sources


def test_what_is_excluded_is_passed_over_and_leaves_the_store(tmp_path):
    write(tmp_path, {"repo/e.csv": EDGES, "repo/tests/e.csv": "source,target\nc,d"})
    with hopline.connect(tmp_path / "store") as graph:
        graph.load(tmp_path / "repo")
        write(tmp_path, {"repo/tests/bad.csv": "source,target\nc"})
        with pytest.raises(FileError, match=r"list it under sources\.exclude"):
            graph.load(tmp_path / "repo")
    with hopline.connect(tmp_path / "store", config={"sources": {"exclude": ["tests/"]}}) as graph:
        report = graph.load(tmp_path / "repo")
    assert (report.edges, report.removed) == (1, ["repo/tests/e.csv"])


def test_a_name_that_moves_to_another_id_is_reported(tmp_path):
    nodes, edges = write(tmp_path, {"n.csv": "id,name\n1,Ana", "e.csv": "source,target\nAna,db"})
    with hopline.connect(tmp_path / "store") as graph:
        graph.load(nodes, edges)
        assert "has changed" not in str(graph.load(nodes).warnings)
        nodes.write_text("id,name\n1,Bo\n2,Ana")
        assert "the id of Ana has changed" in str(graph.load(nodes).warnings)
        graph.load(edges)
        assert [row["name"] for row in graph.call("impact", entity="db").rows] == ["Ana"]
        nodes.write_text("id,name\n1,Ana\n2,Bo")
        graph.load(nodes, edges)
        assert [row["name"] for row in graph.call("impact", entity="db").rows] == ["Ana"]


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileError, match=r"^gone\.csv: There is no such file"):
        Read([tmp_path / "gone.csv"], tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "a.csv: The file is empty"),
        ("a.csv", "source,target\n", "a header and no rows"),
        ("a.yaml", "# nothing", "holds no data"),
        ("a.yaml", "colour: red", "not recognised"),
        ("a.json", "[]", "holds no data"),
        ("a.json", '{"nodes": [],\n "links": [', "line 2: This is not valid JSON: it ends early"),
        ("a.jsonl", '{"resourceSpans": []}\n{"resourceSpans": [}\n', "line 2: This is not valid JSON"),
        ("a.json", lambda: b"[" * 100_000, "nested too deeply"),
        ("a.json", '{"nodes": ["\\ud800"], "links": []}', "half of a Unicode character"),
        ("a.graphml", "<graphml>\n<graph>\n</graphml>", "line 3: This is not valid XML"),
        ("a.graphml", lambda: b"<graphml>" + b"<a>" * 500, "nested more than"),
        ("a.csv.gz", lambda: gzip.compress(EDGES.encode())[:-9], "damaged or cut short"),
        ("a.csv.gz", lambda: gzip.compress(EDGES.encode() + b"\n" * 70_000_000), "times its size"),
        ("a.parquet", "PAR1 and no more", "not valid Parquet"),
        ("a.xlsx", b"PK\x03\x04", "not a valid workbook"),
        ("a.png", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x81", "binary file"),
    ],
)
def test_a_bad_file_gets_one_message(tmp_path, name, content, message):
    assert message in refusal(tmp_path, {name: content() if callable(content) else content})


def test_aliases_rename_keys_and_labels(tmp_path):
    files = {
        "compose.yaml": "services: {web: {depends_on: [db]}, db: {}}",
        "calls.json": '[{"parent": "web-svc", "child": "db", "callCount": 1}]',
        "n.csv": "id,label\ndb,Resource\ndb,Team\n",
    }
    found = named(tmp_path, files, aliases={"web-svc": "web", "Resource:db": "Service:db"})
    assert found.nodes == {"Service:web": {"name": "web"}, "Service:db": {"name": "db"}, "Team:db": {}}
    assert found.pairs() == ["web>db", "web>db"]


SAMPLES = [
    [yaml.safe_load((ESTATE / "compose.yaml").read_text())],
    list(yaml.safe_load_all((ESTATE / "catalog-info.yaml").read_text(encoding="utf-8")))[2:4],
    [json.loads(line) for line in (ESTATE / "traces.jsonl").read_text().splitlines()[:2]],
    [
        {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": "a", "labels": {"x": "y"}},
            "spec": {"containers": [{"env": [{"name": "URL", "value": "b:80"}]}]},
        },
        {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "b"}, "spec": {"selector": {"x": "y"}}},
    ],
    [
        {
            "bomFormat": "CycloneDX",
            "components": [{"bom-ref": "a", "name": "a"}],
            "dependencies": [{"ref": "a", "dependsOn": ["b"]}],
        }
    ],
    [
        {
            "spdxVersion": "SPDX-2.3",
            "packages": [{"SPDXID": "a", "name": "a", "hasFiles": ["f"]}],
            "files": [{"SPDXID": "f"}],
        }
    ],
    [
        {
            "macros": {},
            "nodes": {"model.a": {"name": "a", "meta": {"owner": "x"}, "depends_on": {"nodes": ["b"]}}},
        }
    ],
    [
        {
            "nodes": [{"id": "a", "label": "A", "name": "n", "labels": ["B"]}],
            "links": [{"source": "a", "target": "b", "type": "T"}],
        }
    ],
    [{"nodes": {"0": {"id": "0", "labels": ["A"], "properties": {"name": "x"}}}, "rels": []}],
    [
        {"hopline_export": 1},
        {"source": "s", "format": "f", "details": {"files": ["s"]}},
        {"node": "A", "key": "k", "properties": {"d": {"$date": "2020-01-01"}}},
        {"end": 2},
    ],
]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("sample", range(len(SAMPLES)))
def test_a_value_of_the_wrong_kind_is_read_or_refused_and_never_crashes(tmp_path, sample):
    chance, outcomes = random.Random(sample), set()
    for _ in range(120):
        documents = copy.deepcopy(SAMPLES[sample])
        holder, key = chance.choice(list(places(documents)))
        holder[key] = chance.choice(
            [None, "", "x", 7, 1.5, True, [], {}, [None], [[]], {"a": None}, [{"a": 1}]]
        )
        try:
            found = named(tmp_path, {"compose.json": "\n".join(map(json.dumps, documents))}, infer=True)
        except FileError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert not [id_ for id_ in found.nodes if id_.endswith(":")]
    assert outcomes == {"read", "refused"}
