"""Graphs that another program made, and goes on changing."""

import pytest

import hopline
from tests.support.knowledge import dependents, done, propose, proposed, refused


@pytest.fixture
def url(server, server_url):
    server.run(
        server_url,
        "CREATE (:Service {name: 'cart'})-[:DEPENDS_ON]->(:Service {name: 'kafka'}), "
        "(:Service {name: 'search'}), (:Service {name: 'mail'})",
    )
    return server_url


def test_a_read_only_graph_is_left_as_it_was(server, url, tmp_path):
    config = {"state": str(tmp_path / "state")}
    with hopline.connect(url, config=config) as graph:
        done(graph.call("remember", entity="kafka", text="cart needs it."))
        done(graph.call("create_task", title="Upgrade kafka"))
        with pytest.raises(hopline.HoplineError, match="read-only"):
            graph.review().accept(proposed(graph))
    assert server.run(url, "MATCH (n) RETURN count(n)") == [[4]]
    server.run(url, "MATCH (:Service {name: 'cart'})-[e:DEPENDS_ON]->() DELETE e")
    with hopline.connect(url, config=config) as graph:
        assert graph.call("recall", entity="kafka").rows[0]["stale"]


def test_a_proposal_fits_by_any_label_of_a_node(server, url):
    server.run(url, "CREATE (:Admin:Service {name: 'console'}), (:Admin {name: 'ada'})")
    with hopline.connect(url, config={"writable": True}) as graph:
        assert "not from Admin" in refused(propose(graph, "ada", object="kafka"))
        done(graph.review().accept(proposed(graph, "console", object="kafka")))
        assert dependents(graph, "kafka") == ["cart", "console"]
        assert graph.call("cypher", query="MATCH (n) RETURN count(n) AS nodes").rows == [{"nodes": 6}]


def test_the_state_graph_can_be_loaded_once_the_graph_is_writable(url, tmp_path):
    with hopline.connect(url, config={"state": str(tmp_path / "state")}) as graph:
        proposal = proposed(graph)
    with hopline.connect(tmp_path / "state") as state:
        state.export(tmp_path / "state.jsonl")
    with hopline.connect(url, config={"writable": True}) as graph:
        graph.load(tmp_path / "state.jsonl")
        done(graph.review().accept(proposal))
        assert dependents(graph, "mail") == ["search"]


def test_a_proposal_is_no_conflict_in_a_copy_of_the_graph(url, tmp_path):
    with hopline.connect(url, config={"state": str(tmp_path / "state")}) as graph:
        proposal = proposed(graph)
        graph.export(tmp_path / "all.jsonl")
    with hopline.connect(tmp_path / "copy") as copy:
        copy.load(tmp_path / "all.jsonl")
        done(copy.review().accept(proposal))


def test_another_programs_change_is_a_conflict_too(server, url):
    with hopline.connect(url, config={"writable": True}) as graph:
        overtaken, sound = proposed(graph, "search", object="cart"), proposed(graph, "mail", object="kafka")
        server.run(url, "MATCH (n:Service {name: 'search'}) SET n.tier = 1")
        assert "search changed" in refused(graph.review().accept(overtaken))
        done(graph.review().accept(sound))
        assert dependents(graph, "kafka") == ["cart", "mail"]
        done(graph.review().accept(proposed(graph, "cart", object="kafka", change="retract")))
        assert dependents(graph, "kafka") == ["mail"]
    assert server.run(url, "MATCH (n:Service) RETURN count(n)") == [[4]]
