import json
import subprocess
import sys

import pytest

from tests.support.command import hopline, hopline_json

COMPOSE = """
services:
  web: {depends_on: [cart]}
  cart: {depends_on: [cache, "007"]}
  cache: {}
  "007": {}
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "compose.yaml").write_text(COMPOSE)
    return tmp_path


def test_a_question_on_a_file_shows_each_service_by_distance_with_its_chain(project):
    shown = hopline("ask", "What breaks if cache goes down?", "-g", "compose.yaml").stdout
    assert "entity=cache" in shown
    assert (
        shown.index("1 hop ")
        < shown.index("cart → cache")
        < shown.index("2 hops ")
        < shown.index("web → cart → cache")
    )
    assert [path.name for path in project.iterdir()] == ["compose.yaml"]


def test_a_question_needs_no_quotes(project):
    shown = hopline("ask", "what", "breaks", "if", "cache", "goes", "down", "-g", "compose.yaml").stdout
    assert "web → cart → cache" in shown


@pytest.mark.parametrize(
    ("arguments", "outcome", "status"),
    [
        (["entity=007", "depth=1", 'relations=["DEPENDS_ON"]'], "answered", 0),
        (["entity=web"], "not_in_graph", 0),
        (["entity=[cahce"], "unknown_entity", 1),
        (["entity=web", "depth=x"], "refused", 1),
    ],
)
def test_the_outcome_sets_the_exit_status(arguments, outcome, status):
    assert (
        hopline_json("call", "impact", *arguments, "-g", "compose.yaml", status=status)["outcome"] == outcome
    )


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["call", "schema"], "Nothing has been loaded"),
        (["call", "schema", "-g", "path/to/shop"], "there is no such file or folder"),
        (["call", "schema", "-g", "missing.yaml"], "missing.yaml"),
        (["call", "schema", "-g", "demo:nope"], "nope"),
        (["call", "schema", "-g", "compose.yaml", "--as", "pat"], "no principal 'pat'"),
        (["call", "schema", "-g", "compose.yaml", "--config", "gone.yaml"], "gone.yaml"),
        (["call", "impact", "cache", "-g", "compose.yaml"], "not NAME=VALUE"),
        (["call", "impact", "entity=a", "relations=[OWNS]", "-g", "compose.yaml"], "not valid JSON"),
        (["tools", "impcat", "-g", "compose.yaml"], "Did you mean impact?"),
        (["load", "compose.yaml", "-g", "demo:ops"], "wouldn't be kept"),
    ],
)
def test_bad_usage_is_one_message_and_status_2(arguments, complaint):
    result = hopline(*arguments, "--json", status=2)
    assert result.stdout == ""
    [message] = result.stderr.splitlines()
    assert complaint in message


def test_the_graph_comes_from_the_option_then_the_environment_then_the_configuration(project, monkeypatch):
    (project / "settings").mkdir()
    (project / "settings" / "hopline.yaml").write_text("graph: ../compose.yaml")
    (project / "one.csv").write_text("source,target\na,b\n")

    def labels(*options):
        result = hopline_json("schema", "--config", "settings/hopline.yaml", *options)
        return [each["label"] for each in result["values"]["labels"]]

    assert labels() == ["Service"]
    monkeypatch.setenv("HOPLINE_GRAPH", "one.csv")
    assert (labels(), labels("-g", "compose.yaml")) == (["Entity"], ["Service"])


def test_graph_text_is_neither_markup_nor_terminal_control(project):
    (project / "odd.json").write_text(
        json.dumps({"services": {"[bold]x[/bold]\x1b[2J": {"depends_on": ["db"]}, "db": {}}})
    )
    shown = hopline("call", "impact", "entity=db", "-g", "odd.json").stdout
    assert "[bold]x[/bold]\\x1b[2J" in shown
    assert "\x1b" not in shown


def test_tools_lists_each_tool_with_its_arguments():
    tools = {tool["name"]: tool for tool in hopline_json("tools", "-g", "compose.yaml")}
    assert tools["impact"]["arguments"]["required"] == ["entity"]
    assert "path source target [relations]" in hopline("tools", "-g", "compose.yaml").stdout


def test_tools_explains_one_tools_arguments():
    shown = hopline("tools", "impact", "-g", "compose.yaml").stdout.splitlines()
    assert shown[shown.index("depth (1 to 16; default 4)") + 1].strip() == "The most hops to follow."
    assert "relations[].type (text; required)" in shown
    assert [tool["name"] for tool in hopline_json("tools", "impact", "-g", "compose.yaml")] == ["impact"]


@pytest.mark.parametrize("group", [[], ["review"]])
def test_no_commands_summary_is_cut_off(group):
    assert "..." not in hopline(*group, "-h").stdout.partition("Commands:")[2]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "pyarrow", "pydantic"}),
        (
            ["ask", "What needs kafka?", "-g", "demo:ops"],
            {"ladybug", "pydantic_ai", "fastapi", "mcp", "scipy"},
        ),
    ],
)
def test_heavy_libraries_load_only_when_needed(arguments, unwanted):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "hopline", *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted
