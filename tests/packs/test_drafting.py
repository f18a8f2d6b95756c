import pytest

import hopline
from hopline.graph.internals import runtime_of
from hopline.packs.draft import draft_pack
from tests.support.command import hopline as command
from tests.support.command import hopline_json
from tests.support.graphs import edge, in_memory, node


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edges.csv").write_text("source,type,target\nana,REPORTS_TO,bo\nbo,REPORTS_TO,cy\n")
    return tmp_path


def test_init_writes_a_pack_that_works_as_it_is(folder):
    assert "hopline tools -g edges.csv --pack pack.yaml" in command("init", "-g", "edges.csv").stdout
    found = hopline_json(
        "call", "entity_reports_to_entity", "entity=ana", "-g", "edges.csv", "--pack", "pack.yaml"
    )
    assert [row["name"] for row in found["rows"]] == ["bo", "cy"]


def test_init_replaces_a_file_only_by_force(folder):
    (folder / "pack.yaml").write_text("mine")
    assert "--force" in command("init", "-g", "edges.csv", status=2).stderr
    assert "REPORTS_TO" in command("init", "-", "-g", "edges.csv").stdout
    assert (folder / "pack.yaml").read_text() == "mine"
    assert hopline_json("init", "--force", "-g", "edges.csv")["pack"] == (folder / "pack.yaml").read_text()


def test_init_can_write_the_pack_that_the_configuration_already_names(folder):
    (folder / "hopline.yaml").write_text("graph: edges.csv\npack: mine.yaml\n")
    command("init", "--pack", "mine.yaml")
    assert "entity_reports_to_entity" in {tool["name"] for tool in hopline_json("tools")}


def test_init_says_why_it_wrote_nothing(folder):
    assert "can't be written" in command("init", "no/such/pack.yaml", "-g", "edges.csv", status=2).stderr
    command("init", status=2)
    assert not (folder / "pack.yaml").exists()


def drafted(path, nodes, edges):
    with in_memory(nodes, edges) as graph:
        toolbox = runtime_of(graph).toolbox()
        path.write_text(draft_pack("draft", toolbox.view().schema, toolbox.catalogue).text, encoding="utf-8")
    return in_memory(nodes, edges, pack=path)


@pytest.mark.parametrize(
    "odd", ["true", "1e3", "$entity", 'a {b} "c" # d', "顧客", "x\ny", "- ]", "edge", "name as id"]
)
def test_any_name_survives_the_draft(tmp_path, odd):
    nodes = [node(f"{odd}:a", **{odd: 1}), node(f"{odd}:b", **{odd: 2})]
    with drafted(tmp_path / "pack.yaml", nodes, [edge(f"{odd}:a", f"{odd}:b", odd)]) as graph:
        onward, back = (tool.name for tool in runtime_of(graph).toolbox().pack.tools)
        assert [(row["name"], row[odd]) for row in graph.call(onward, entity="a").rows] == [("b", 2)]
        assert graph.call(back, entity="b").rows[0]["name"] == "a"


def test_a_draft_covers_chains_and_each_type_before_the_commonest_again(tmp_path):
    edges = [edge(f"{label}:{label}{n}", "Tag:x", "HAS_TOPIC") for label in "ABCDEFG" for n in range(2)]
    with drafted(tmp_path / "pack.yaml", [], [*edges, edge("A:A0", "A:A1", "route")]) as graph:
        assert [tool.description for tool in runtime_of(graph).toolbox().pack.tools[:2]] == [
            "Each a that the given a is linked to by route, directly or through others.",
            "Each tag that the given a has as topic.",
        ]
        assert graph.ask("List each tag that B1 has as topic").text == "Each tag that B1 has as topic: x."
        assert "within 4 hops: A1" in graph.ask("List each a that A0 is linked to by route").text


def test_a_graph_with_no_edges_gives_a_pack_with_no_tools(tmp_path):
    with drafted(tmp_path / "pack.yaml", [node("a")], []) as graph:
        assert runtime_of(graph).toolbox().pack.tools == []


@pytest.mark.parametrize("demo", ["ops", "accounts"])
def test_every_drafted_tool_is_offered_on_its_graph(folder, demo):
    tools = hopline_json("init", "-g", f"demo:{demo}")["tools"]
    with hopline.connect(f"demo:{demo}", pack="pack.yaml") as graph:
        offered = [tool.name for tool in runtime_of(graph).toolbox().offered()]
    assert (offered[:6], len(offered)) == (tools, 10)
