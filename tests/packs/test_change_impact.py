"""`change_impact`: from files, or from a commit, to the services at risk."""

import pytest

import hopline
from tests.support.graphs import edge, in_memory, node

NODES = [
    node("cart", paths=["src/cart", "k8s/cart.yaml"]),
    node("cart-worker", paths=["src/cart/worker"]),
    node("web", paths=["src/web"]),
    node("Library:money", paths=["libs/money"]),
    node("Library:maths", paths=["libs/maths"]),
    node(f"Change:{'a1' * 20}", "a1a1a1a1"),
]
EDGES = [
    edge("web", "KubernetesService:svc/cart"),
    edge("KubernetesService:svc/cart", "cart"),
    edge("cart", "Library:money", "BUILT_FROM"),
    edge("Library:money", "Library:maths", "BUILT_FROM"),
    edge(f"Change:{'a1' * 20}", "cart", "TOUCHED"),
]


@pytest.fixture(scope="module")
def graph():
    return in_memory(NODES, EDGES, pack="ops")


def hops(result):
    return {row["name"]: row["hops"] for row in result.rows}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"files": ["src/cart/store.cs"]}, {"cart": 0, "web": 1}),
        ({"files": ".\\src\\cart\\store.cs"}, {"cart": 0, "web": 1}),
        ({"files": ["/home/pat/shop/k8s/cart.yaml"], "depth": 0}, {"cart": 0}),
        ({"files": ["src/cart/worker/main.go"]}, {"cart-worker": 0}),
        ({"files": ["src/"]}, {"cart": 0, "cart-worker": 0, "web": 0}),
        ({"files": ["libs/maths/sum.go"]}, {"cart": 1, "web": 2}),
        ({"files": ["src/cartography/map.go"]}, {}),
        ({"change": "a1a1a1a1"}, {"cart": 0, "web": 1}),
        ({"change": "a1a1a1a1a1a1"}, {"cart": 0, "web": 1}),
    ],
)
def test_what_is_at_risk(graph, arguments, expected):
    assert hops(graph.call("change_impact", **arguments)) == expected


def test_it_says_what_it_could_not_place(graph):
    result = graph.call("change_impact", files=["README.md"])
    assert result.outcome == "not_in_graph"
    assert "1 changed file belongs to no service: README.md." in result.message
    assert "Give 'files'" in graph.call("change_impact").message
    assert graph.call("change_impact", change="b2b2b2b2").outcome == "unknown_entity"
    assert "Load the repository" in hopline.connect("demo:ops").call("change_impact", files=["a.go"]).message


@pytest.mark.parametrize(
    "question", ["What does commit a1a1a1a1 put at risk?", "I changed src/cart/store.cs, what should I test?"]
)
def test_it_is_asked_for_in_words(graph, question):
    assert hops(graph.ask(question).steps[-1].result) == {"cart": 0, "web": 1}


def test_a_commit_to_a_manifest_or_a_folder_touches_the_workload(corpus):
    with hopline.connect(corpus / "cases/inputs/manifest-commit") as graph:
        recent = graph.call("recent_changes", entity="coinvault", at="2026-12-21T11:00Z")
        assert [row["name"] for row in recent.rows] == ["b2b2b2b2"]
        assert hops(graph.ask("What does a1a1a1a1 put at risk?").steps[-1].result) == {"coinvault": 0}
