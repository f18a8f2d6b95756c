import json

import pytest

from tests.support.command import hopline, hopline_json
from tests.support.evaluation import BREAKS, write_suite


@pytest.fixture
def suite(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\ncart,redis\nweb,cart\n")
    cases = ({"ask": BREAKS, "expect": {"entities": each}} for each in (["cart", "web"], ["cart", "\x1b[2J"]))
    return write_suite(tmp_path, *cases, graph="edges.csv")


def test_the_table_has_each_area_and_each_failure(suite):
    lines = [" ".join(line.split()) for line in hopline("eval", suite).stdout.splitlines()]
    assert "reading 50% 1/2 precision 75%, recall 75%, valid paths 100%" in lines
    assert "updates no tasks" in lines
    assert any(line.startswith("› impact entity=redis") for line in lines)
    assert r"reading: Not expected: web. Missing: \x1b[2J." in lines


@pytest.mark.parametrize(
    ("least", "status"),
    [("0.5", 0), ("0.6", 1), ("reading.recall=0.75", 0), ("reading.recall=0.8", 1), ("memory=0.1", 1)]
    + [(bad, 2) for bad in ("high", "speed=1", "90", "nan")],
)
def test_a_threshold_sets_the_exit_status(suite, least, status):
    assert hopline("eval", suite, "--min", least, status=None).exit_code == status


def test_the_report_is_written_even_when_it_fails(suite, tmp_path):
    printed = hopline_json("eval", suite, "--min", "1", "-o", tmp_path / "out.json", status=1)
    assert printed == json.loads((tmp_path / "out.json").read_text())
    assert printed["failures"] == ["reading is 0.5, below its threshold of 1."]
    assert printed["tasks"][0]["answer"]["steps"][0]["result"]["total"] == 2


def test_the_graph_option_replaces_the_suites(suite):
    assert hopline_json("eval", suite, "-g", "demo:ops")["graph"] == "demo:ops"


def test_a_draft_replaces_no_file(suite, tmp_path):
    graph, text = ("-g", tmp_path / "edges.csv"), suite.read_text()
    assert "already exists" in hopline("eval", suite, "--draft", *graph, status=2).stderr
    assert suite.read_text() == text
    drafted = hopline_json("eval", tmp_path / "new.yaml", "--draft", "--cases", 2, *graph)
    assert (
        len({task["case"] for task in hopline_json("eval", drafted["path"], *graph)["tasks"]})
        == drafted["cases"]
    )


def test_a_draft_names_its_graph_from_its_own_folder(suite, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hopline("eval", "suites/new.yaml", "--draft", "--cases", 1, "-g", "edges.csv")
    assert 'graph: ["../edges.csv"]' in (tmp_path / "suites" / "new.yaml").read_text()
    assert hopline_json("eval", "suites/new.yaml")["scores"]["memory"]["score"] == 1


def test_the_report_is_written_even_when_nobody_reads_the_table(suite, tmp_path, monkeypatch):
    def closed(report):
        raise BrokenPipeError

    monkeypatch.setattr("hopline.interfaces.cli.commands.eval._show", closed)
    hopline("eval", suite, "-o", tmp_path / "out.json", status=141)
    assert json.loads((tmp_path / "out.json").read_text())["scores"]["reading"]["passed"] == 1


def test_a_misspelt_suite_is_named():
    assert "Did you mean support?" in hopline("eval", "suport", status=2).stderr
