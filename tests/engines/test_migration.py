"""The upgrade of a store of format 1, when it is cut short, can't write, or lacks Ladybug."""

import shutil
import tarfile
from pathlib import Path

import pytest

import hopline
from hopline import HoplineError
from hopline.engines.embedded import migration
from hopline.engines.embedded.record import batch_rows
from hopline.graph.internals import runtime_of
from tests.support.crashes import TIDY, crash_states, files_in
from tests.support.graphs import names
from tests.support.store_processes import needs_permissions, read_only, running


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "compatibility" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "store"


def all_it_holds(folder):
    with hopline.connect(folder) as graph:
        impact = graph.call("impact", entity="db")
        return (
            impact.rows,
            impact.graph_version,
            runtime_of(graph).owned_tenant("test").facts.contents().records,
        )


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.lbug")}


def test_an_upgrade_that_is_killed_at_any_point_is_finished_by_the_next_command(old, tmp_path):
    expected = all_it_holds(shutil.copytree(old, tmp_path / "uninterrupted"))
    states = crash_states(old, lambda: all_it_holds(old), tmp_path / "crashes")
    assert {("draft.sqlite", "draft.sqlite-journal", "graph.lbug"), ("graph.lbug", "store.sqlite")} <= {
        tuple(name for name in files_in(state / "tenant-default") if "*" not in name) for state in states
    }
    for state in states:
        assert all_it_holds(state) == expected, state
        assert files_in(state / "tenant-default") == TIDY, state


def test_the_old_file_stays_if_the_new_one_does_not_read_back_the_same(old, monkeypatch):
    before, add_batches = contents_of(old), batch_rows.add_batches
    monkeypatch.setattr(
        migration.batch_rows,
        "add_batches",
        lambda database, batches, at: add_batches(database, batches[1:], at),
    )
    with pytest.raises(HoplineError, match="did not read back the same"):
        all_it_holds(old)
    assert contents_of(old) == before
    assert not list(old.rglob("*.sqlite*"))
    assert '"format": 1' in (old / "hopline-store.json").read_text()


def test_an_old_file_put_back_beside_a_newer_graph_is_never_deleted(old, tmp_path):
    path = old / "tenant-default" / "graph.lbug"
    saved = path.read_bytes()
    with hopline.connect(old) as graph:
        graph.unload("services.csv")
        path.write_bytes(saved)
        with pytest.raises(HoplineError, match="holds two graphs"):
            hopline.connect(old).call("schema")
    assert path.read_bytes() == saved


@needs_permissions
def test_a_read_only_store_of_format_1_answers_and_is_left_as_it_is(old):
    before = sorted(old.rglob("*"))
    script = """
print([row["name"] for row in graph.call("impact", entity="db").rows])
print(graph.call("recall", entity="db").rows[0]["text"])
print(graph.call("cypher", query="MATCH (n:Service) RETURN count(n) AS n").rows)
"""
    with read_only(old) as powerless, running(script, old, prefix=powerless) as process:
        said = process.communicate(timeout=120)[0].splitlines()
    assert said == ["['cart', 'mailer', 'web']", "Slow on Mondays", "[{'n': 5}]"]
    assert sorted(old.rglob("*")) == before


def test_without_ladybug_all_works_but_cypher_and_the_upgrade_which_name_the_cure(old, tmp_path):
    broken = tmp_path / "site" / "ladybug.py"
    broken.parent.mkdir()
    broken.write_text("raise ImportError('DLL load failed')")
    before = contents_of(old)
    script = """
sys.path.insert(0, sys.argv[2])
graph.load(sys.argv[3])
graph.call("remember", entity="db", text="Slow")
proposed = graph.call("propose_assertion", subject="web", relation="DEPENDS_ON", object="db", evidence="Seen")
graph.review().accept(proposed.values["proposal"])
past = graph.as_of(1).ask("What needs db?")
print(graph.call("recall", entity="db").total, graph.call("graph_changes").total, past.outcome)
print(graph.call("cypher", query="MATCH (n) RETURN n").message)
try:
    hopline.connect(sys.argv[4]).call("schema")
except hopline.HoplineError as error:
    print(error)
"""
    with running(script, tmp_path / "new", broken.parent, tmp_path / "compose.yaml", old) as process:
        rest, cypher, upgrade = process.communicate(timeout=120)[0].splitlines()
    assert rest == "1 1 answered"
    for message in (cypher, upgrade):
        assert "DLL load failed" in message
        assert "pip install 'ladybug" in message
    assert contents_of(old) == before
    assert names(hopline.connect(old).call("impact", entity="db")) == ["cart", "mailer", "web"]
