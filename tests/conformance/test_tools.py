"""Every tool gives the same result on every engine, and keeps the authorization promise there."""

import os

import pytest

import hopline
from hopline.core.batches import Source
from hopline.core.limits import Deadline
from hopline.graph.internals import runtime_of
from hopline.packs.bundled import BUNDLED, demo_sources
from hopline.traversal import view
from tests.support.authorization import check_promise
from tests.support.graphs import edge, in_memory, node, store, write
from tests.support.neo4j_servers import IS_NEO4J
from tests.support.random_graphs import id_of, random_graph
from tests.support.servers import ENGINES, timeless


@pytest.fixture(scope="module", params=ENGINES)
def url(request, fresh_module_graph):
    """One graph for the module. Each test replaces its one source."""
    return fresh_module_graph(request.param)


def skip_on_neo4j_in_ci(url):
    """Planning these statements is a third of Neo4j's time. FalkorDB runs them in CI, and so does `make test-neo4j`."""
    if IS_NEO4J and url.startswith("bolt") and os.environ.get("CI") == "true":
        pytest.skip("left to make test-neo4j")


def same(graph, reference, tool, **arguments):
    result = graph.call(tool, **arguments)
    assert timeless(result) == timeless(reference.call(tool, **arguments)), (tool, arguments)
    return result


@pytest.mark.parametrize("seed", range(3))
def test_a_principal_gets_what_the_owner_gets_on_a_pruned_copy(url, seed):
    if seed:
        skip_on_neo4j_in_ci(url)
    outcomes = check_promise(
        seed, lambda nodes, edges, **options: store(url, nodes, edges, **options), calls=2
    )
    assert any(outcome == "answered" for _, outcome in outcomes)


def test_the_built_in_tools_agree(url):
    nodes, edges = random_graph(11, size=40, density=2.5)
    first, second = id_of(nodes[0]), id_of(nodes[7])
    with store(url, nodes, edges) as graph, in_memory(nodes, edges) as reference:
        for tool, arguments in [
            ("schema", {}),
            ("sample", {"limit": 20}),
            ("find", {"text": "ÉDITION"}),
            ("describe", {"entity": first, "depth": 2}),
            ("impact", {"entity": second, "depth": 2, "limit": 3}),
            ("impact", {"entity": nodes[7].key.upper(), "direction": "dependencies", "label": "Team"}),
            ("path", {"source": first, "target": second, "count": 4}),
            ("path", {"source": first, "target": second, "weight": "weight", "count": 2}),
            (
                "follow",
                {"start": {"label": "Order"}, "aggregates": [{"name": "n", "op": "sum", "of": "tier"}]},
            ),
            ("explore", {"entity": first, "question": "who owns it"}),
            *(("rank", {"method": method}) for method in ("pagerank", "betweenness", "harmonic", "degree")),
            ("clusters", {}),
            ("backbone", {}),
        ]:
            assert same(graph, reference, tool, **arguments).outcome == "answered", tool
        assert same(graph, reference, "describe", entity="chekout-1").candidates


def test_a_small_node_budget_cuts_at_the_same_place(url):
    edges = [edge(f"s{number}", f"s{number // 4}") for number in range(1, 60)]
    config = {"limits": {"nodes": 12}}
    with store(url, (), edges, config=config) as graph, in_memory((), edges, config=config) as reference:
        result = same(graph, reference, "impact", entity="s0")
    assert (result.total, result.total_exact, result.reason) == (11, False, "node_limit")


def test_totals_agree_for_whole_numbers_fractions_and_huge_numbers(url):
    nodes = [node(f"s{n}", whole=n, part=n / 7, huge=2**60 + n, text=str(n)) for n in range(9)] + [
        node("bare")
    ]
    edges = [edge(f"s{n}", "bare", calls=n) for n in range(9)] * 2
    with store(url, nodes, edges) as graph, in_memory(nodes, edges) as reference:
        for of, total in [("whole", 36), ("part", 36 / 7), ("huge", 9 * 2**60 + 36), ("edge.calls", 72)]:
            aggregates = [{"name": op, "op": op, "of": of} for op in ("sum", "min", "max", "mean")]
            plan = {"start": "bare", "steps": [{"direction": "in"}], "aggregates": aggregates}
            assert same(graph, reference, "follow", **plan).values["sum"] == pytest.approx(total)


@pytest.mark.parametrize("other", [0.5, 1])
def test_a_number_past_the_largest_float_counts_as_infinite(other):
    aggregates = [{"name": op, "op": op, "of": "size"} for op in ("sum", "mean")]
    with in_memory([node("a", size=10**400), node("b", size=other)]) as graph:
        values = graph.call("follow", start={"label": "Service"}, aggregates=aggregates).values
    assert values["sum"] == values["mean"] == "Infinity"


@pytest.mark.parametrize("pack", BUNDLED)
def test_a_pack_answers_its_example_questions_alike(url, pack, tmp_path, clock, monkeypatch):
    if pack != "ops":
        skip_on_neo4j_in_ci(url)
    monkeypatch.setattr(view, "Deadline", lambda seconds: Deadline(120))  # A pack may give a tool only 2 s.
    batches = [batch for source in demo_sources(pack) for batch in source.batches]
    with hopline.connect(url, pack=pack) as graph, hopline.connect(tmp_path, pack=pack) as reference:
        for each in (graph, reference):
            write(each, Source("test", "test", batches))
        questions = runtime_of(graph).toolbox().pack.examples
        assert questions
        for question in questions:
            answers = [each.ask(question) for each in (graph, reference)]
            assert answers[0].steps, question
            assert [timeless(step.result) for step in answers[0].steps] == [
                timeless(step.result) for step in answers[1].steps
            ]
