"""Loads of files into a server's graph: what a small one reads, and what an interrupted one leaves."""

import pytest

import hopline
from hopline.core.errors import EngineError
from hopline.engines.servers import server_writer
from tests.support.servers import spy_on_reads

SPOKES = 400


@pytest.fixture
def table(tmp_path):
    def written(name, header, rows):
        (path := tmp_path / name).write_text("\n".join([header, *rows]))
        return path

    return written


def spokes(table):
    return table("spokes.csv", "source,target", (f"s{number},hub" for number in range(SPOKES)))


@pytest.mark.parametrize(
    ("header", "rows"),
    [("source,target", ["new,hub", "hub,s1"]), ("id,name,label", ["t1,One,Team", "x,X,Team"])],
)
def test_a_small_load_reads_little_of_the_graph(server_url, table, monkeypatch, header, rows):
    teams = table("teams.csv", "id,name,label", (f"t{number},Team {number},Team" for number in range(SPOKES)))
    with hopline.connect(server_url) as graph:
        graph.load(teams, spokes(table))
        sent = spy_on_reads(graph, monkeypatch)
        first = graph.load(table("small.csv", header, rows))
        graph.load(table("small.csv", header, rows[:1]))
        assert max(len(read.rows) for read in sent) < 10
        assert graph.call("impact", entity="hub").total == SPOKES + (header == "source,target")
    assert any("t1 (Team 1 and One)" in each for each in first.warnings) == (header != "source,target")


@pytest.fixture
def interrupted(server_url, table, monkeypatch):
    """A graph that has a table of teams, and part of the spokes."""
    monkeypatch.setattr(server_writer, "BATCH", SPOKES // 2)
    monkeypatch.setattr(server_writer, "_QUIET_SECONDS", 0)

    def stop_among_the_edges(stage):
        if stage.endswith("%") and int(stage[-3:-1]) > 60:
            raise KeyboardInterrupt

    with hopline.connect(server_url) as graph:
        graph.load(
            table("teams.csv", "id,name,label", ["t1,One,Team"]), table("calls.csv", "source,target", ["a,b"])
        )
        with pytest.raises(KeyboardInterrupt):
            graph.load(path := spokes(table), progress=stop_among_the_edges)
        partly = graph.call("impact", entity="hub")
        assert (0 < partly.total < SPOKES, partly.total_exact) == (True, False)
        yield graph, path


def test_an_interrupted_load_can_be_run_again_and_holds_up_no_other(interrupted, table, tmp_path):
    graph, path = interrupted
    graph.load(table("more.csv", "id,name,label", ["t2,Two,Team"]))
    with pytest.raises(EngineError, match=r"spokes\.csv.*run it again.*hopline unload"):
        graph.export(tmp_path / "all.jsonl")
    assert not graph.load(path).unchanged
    result = graph.call("impact", entity="hub")
    assert (result.total, result.total_exact) == (SPOKES, True)
    assert graph.load(path).unchanged
    graph.export(tmp_path / "all.jsonl")


def test_an_interrupted_load_can_be_taken_out(interrupted):
    graph, path = interrupted
    assert graph.unload(str(path)).nodes == 3
    assert graph.call("sample").total_exact
