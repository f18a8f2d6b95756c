import pytest

from hopline.graph.internals import runtime_of
from hopline.traversal.algorithms import centrality
from tests.support.graphs import edge, in_memory, store

TWO_STARS = [edge(f"{hub}{n}", hub) for hub, spokes in (("big", 8), ("small", 3)) for n in range(spokes)]
EVERYTHING = {"nodes": [{}], "edges": [{}]}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("rank", {}), ("clusters", {}), ("backbone", {}), ("capacity", {"source": "big1", "target": "big"})],
)
def test_a_graph_over_the_node_bound_is_refused_even_after_the_owner_has_asked(tool, arguments):
    principals = {"small": EVERYTHING | {"limits": {"nodes": 5}}}
    graph = in_memory(edges=TWO_STARS, config={"principals": principals})
    assert graph.call(tool, **arguments).outcome == "answered"
    refused = graph.call(tool, principal="small", **arguments)
    assert (refused.outcome, refused.rows) == ("refused", [])
    assert "bound of 5 nodes" in refused.message


def test_past_the_bound_only_falkordb_answers_and_only_for_who_sees_everything(server_url):
    partial = {"nodes": [{"where": {"name": {"ne": "big0"}}}], "edges": [{}]}
    config = {"limits": {"nodes": 5}, "principals": {"guest": partial}}
    with store(server_url, edges=TWO_STARS, config=config) as graph:
        ranked, islands = graph.call("rank", limit=2), graph.call("clusters", method="weak")
        members = graph.call("clusters", method="weak", entity="small1")
        assert graph.call("rank", principal="guest").outcome == "refused"
        assert graph.call("rank", method="harmonic").outcome == "refused"
        sentences = [runtime_of(graph).toolbox().sentence(each) for each in (ranked, islands, members)]
    if not server_url.startswith("falkor"):
        assert (ranked.outcome, islands.outcome) == ("refused", "refused")
        return
    assert [row["name"] for row in ranked.rows] == ["big", "small"]
    assert [row["size"] for row in islands.rows] == [9, 4]
    assert [row["name"] for row in members.rows] == ["small", "small0", "small1", "small2"]
    assert all("FalkorDB's own" in each for each in sentences)


def test_a_sample_that_time_cut_short_says_so_and_is_not_kept(monkeypatch):
    graph = in_memory(edges=TWO_STARS)
    with monkeypatch.context() as patch:
        patch.setattr(centrality, "_TIME_TO_FINISH", 1)
        hurried = graph.call("rank", method="harmonic")
    assert (hurried.outcome, hurried.reason, hurried.values["approximate"]) == ("answered", "timeout", True)
    exact = graph.call("rank", method="harmonic")
    assert (exact.values["approximate"], exact.rows[0]["score"]) == (False, 8)
