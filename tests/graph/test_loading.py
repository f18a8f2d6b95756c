import json
import re
import shutil
from pathlib import Path

import pytest

import hopline
from hopline.graph.internals import runtime_of
from hopline.graph.loads.stored_sources import drift
from tests.support import command
from tests.support.reading import write

ESTATE = Path(__file__).parents[2] / "examples" / "estate"
BASE = "services: {web: {depends_on: [db]}, db: {}}"


@pytest.fixture
def graph(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with hopline.connect() as opened:
        yield opened


def names(graph):
    return [source.name for source in graph.sources()]


def test_overlays_replace_their_parts_and_themselves(graph, tmp_path):
    write(tmp_path, {"compose.yaml": BASE, "prod.yaml": "services: {web: {depends_on: [mq]}}"})
    graph.load("prod.yaml")
    assert graph.load("compose.yaml", "prod.yaml").removed == ["prod.yaml"]
    assert graph.load("compose.yaml", "prod.yaml").edges == 2
    with pytest.raises(hopline.HoplineError, match=r"overlay of compose\.yaml"):
        graph.unload("prod.yaml")
    assert graph.load("compose.yaml").edges == 1


def test_loading_a_folder_again_drops_files_that_are_gone_or_empty(graph, tmp_path):
    write(
        tmp_path, {f"{name}.csv": f"source,target\n{name},x\n" for name in ("d/a", "d/b", "d/c", "elsewhere")}
    )
    graph.load("d", "elsewhere.csv")
    (tmp_path / "d/b.csv").unlink()
    (tmp_path / "elsewhere.csv").unlink()
    write(tmp_path, {"d/c.csv": "source,target\n"})
    assert graph.load("d").removed == ["d/b.csv", "d/c.csv"]
    assert names(graph) == ["d/a.csv", "elsewhere.csv"]


def test_unload_keeps_what_others_assert_and_is_all_or_nothing(graph, tmp_path):
    write(tmp_path, {"a/compose.yaml": BASE, "b/compose.yaml": BASE})
    assert graph.load("a", "b").edges == 1
    with pytest.raises(hopline.HoplineError, match="Did you mean"):
        graph.unload("a", "b/compose.yml")
    assert graph.unload("a").edges == 1
    assert graph.unload(tmp_path / "b/compose.yaml").nodes == 0


@pytest.mark.parametrize(
    ("declared", "note"),
    [
        (["web", "db"], None),
        (["web"], "Edges name 1 node that no source declares, which got the label Entity: db."),
        ([], "No source declares nodes, so the ends of the edges get the label Entity."),
    ],
)
@pytest.mark.parametrize("label", ["Service", "Entity"])
def test_a_report_names_the_ends_that_matched_no_node(graph, declared, label, note):
    if declared:
        Path("nodes.csv").write_text("id,label\n" + "".join(f"{name},{label}\n" for name in declared))
        graph.load("nodes.csv")
    Path("edges.csv").write_text("source,type,target\nweb,CALLS,db\n")
    assert graph.load("edges.csv").assumed == ([note] if note else [])


def test_a_bad_file_changes_nothing(graph, tmp_path):
    write(tmp_path, {"compose.yaml": BASE, "good.csv": "source,target\na,b", "bad.csv": "source,target\na"})
    graph.load("compose.yaml")
    with pytest.raises(hopline.HoplineError, match=r"bad\.csv, line 2"):
        graph.load("good.csv", "bad.csv")
    assert names(graph) == ["compose.yaml"]


def test_the_example_estate_joins_into_one_graph(graph):
    report = graph.load(ESTATE)
    assert report.labels == {"Service": 8, "Change": 6, "Person": 4, "Team": 3, "Incident": 2, "Api": 1}
    found = drift(runtime_of(graph).owned_tenant(""))
    assert [(one.source, one.target, one.calls, one.kind) for one in found.undeclared] == [
        ("checkout", "stock", 2, "sync"),
        ("mailer", "checkout", 1, "async"),
    ]
    assert found.unobserved == []
    assert {one.target for one in found.untraced} == {"orders-db", "stock-db"}


def test_the_example_estate_says_whom_to_wake_and_what_changed(graph):
    graph.load(ESTATE)
    at = "2026-12-25T07:00Z"
    assert [row["name"] for row in graph.call("who_to_wake", entity="stock-db", at=at).rows] == [
        "ravi",
        "ines",
        "tomas",
    ]
    changes = graph.call("recent_changes", entity="checkout", at=at).rows
    assert [row["summary"] for row in changes] == [
        "Shrink the connection pool",
        "Reserve stock before charging",
    ]


@pytest.mark.parametrize("in_git", ["Ravi Lindqvist", "rlindq"])
@pytest.mark.parametrize("history_first", [False, True])
def test_a_persons_changes_are_found_by_any_of_their_names(graph, in_git, history_first):
    shutil.copytree(ESTATE, "estate")
    log = Path("estate/history.gitlog")
    log.write_text(log.read_text().replace("Ravi Lindqvist", in_git))
    if history_first:
        graph.load("estate/compose.yaml", log)
        graph.load("estate/catalog-info.yaml")
    else:
        graph.load("estate")
    for name in ("ravi", in_git):
        assert graph.call("recent_changes", entity=name, since="2020-01-01", at="2030-01-01").total == 2


def test_what_a_catalog_and_a_repository_name_differently_is_pointed_out_with_its_cure(graph):
    entity = "{{apiVersion: backstage.io/v1alpha1, kind: {}, metadata: {{name: {}}}, spec: {{}}}}"
    Path("compose.yaml").write_text(BASE)
    Path("catalog.yaml").write_text(
        f"{entity.format('Component', 'Web')}\n---\n{entity.format('Resource', 'db')}"
    )
    graph.load("compose.yaml")
    [warning] = (each for each in graph.load("catalog.yaml").warnings if "look alike" in each)
    aliases = dict(pair.split(": ") for pair in re.findall("'(.*?)'", warning))
    assert aliases == {"Service:Web": "Service:web", "Resource:db": "Service:db"}
    report = graph.load("catalog.yaml", aliases=aliases)
    assert report.labels == {"Service": 2}
    assert not any("look alike" in each for each in report.warnings)


def test_a_tier_that_two_sources_dispute_is_reported_and_the_later_source_wins(graph):
    Path("compose.yaml").write_text("services: {web: {labels: {tier: '1'}}, db: {labels: {tier: '2'}}}")
    entity = "{{apiVersion: backstage.io/v1alpha1, kind: Component, metadata: {{name: {}, labels: {{tier: '2'}}}}}}"
    Path("catalog.yaml").write_text(f"{entity.format('web')}\n---\n{entity.format('db')}")
    graph.load("compose.yaml")
    for name in ("catalog.yaml", "compose.yaml"):
        [warning] = (each for each in graph.load(name).warnings if "disagree" in each)
        assert all(part in warning for part in ("web (", "1 in compose.yaml", "2 in catalog.yaml"))
        assert "db" not in warning
        assert graph.call("follow", start={"label": "Service", "where": {"tier": 2}}).total == 2


def test_a_list_of_paths_and_a_misspelt_option_are_explained(graph):
    with pytest.raises(hopline.HoplineError, match=r"load\(\*paths\)"):
        graph.load([ESTATE])
    with pytest.raises(hopline.HoplineError, match="Did you mean timezone"):
        graph.load(ESTATE, timzone="UTC")


def test_drift_lists_a_declared_call_that_was_never_seen(graph, tmp_path):
    write(
        tmp_path, {"compose.yaml": BASE, "calls.json": '[{"parent": "db", "child": "web", "callCount": 1}]'}
    )
    assert "miss 1 declared dependency" in graph.load(".").warnings[0]
    [unseen] = drift(runtime_of(graph).owned_tenant("")).unobserved
    assert (unseen.source, unseen.target, unseen.sources) == ("web", "db", ["compose.yaml"])


def run(line, status=0, **options):
    done = command.hopline(*line.split(), status=status, **options)
    return done.stdout if status == 0 else done.stderr


def test_the_commands(graph, tmp_path):
    shutil.copytree(ESTATE, tmp_path / "estate")
    assert "8 Service" in run("load estate")
    assert len(json.loads(run("sources --json"))) == 6
    assert "checkout  stock" in run("sources --drift")
    assert "n0 -->" in run("export --result -", input=run("call impact entity=stock-db --json"))
    assert "won't be overwritten" in run("export estate/traces.jsonl", 2)
    (tmp_path / "backup").write_text(run("export"))
    assert json.loads(run("unload estate --json"))["nodes"] == 0
    assert json.loads(run("load backup --json"))["nodes"] == 24


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("load gone.yaml", "gone.yaml: There is no such file"),
        ("load . --date-order ymd", "'dmy' or 'mdy'"),
        ("load . --timezone Mars/Base", "not a time zone"),
        ("export out.xlsx", "Choose from: jsonl, csv"),
        ("export", "load"),
        ("sources", "load"),
    ],
)
def test_bad_usage_exits_2_and_makes_no_store(graph, tmp_path, line, message):
    assert message in run(line, 2)
    assert not (tmp_path / ".hopline").exists()
