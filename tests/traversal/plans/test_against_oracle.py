"""Random plans on random graphs, against an oracle that lists every walk."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from hopline.traversal.plans import pairs
from tests.support.graphs import in_memory, store
from tests.support.plan_oracle import Oracle, random_plan, small_graph
from tests.support.random_graphs import as_networkx, id_of, stops_of

PLANS_A_GRAPH = 50


def approximately(figures):
    def tolerance(name):
        return 0.0501 if name.endswith("_change_pct") else 1e-9

    return {
        name: pytest.approx(value, abs=tolerance(name)) if isinstance(value, float) else value
        for name, value in figures.items()
    }


def check(graph, oracle, plan):
    result = graph.call("follow", **plan)
    rows, figures = oracle.rows(plan)
    assert result.outcome in ("answered", "not_in_graph"), (plan, result.message)
    assert {name: result.values[name] for name in figures} == approximately(figures), plan
    assert (result.total, result.total_exact) == (len(rows), True), plan
    page = rows[plan["offset"] :][: plan["limit"]]
    assert len(result.rows) == len(page), plan
    for found, expected in zip(result.rows, page, strict=True):
        assert {name: found[name] for name in expected} == approximately(expected), plan
    return result


def check_paths(result, oracle, plan):
    """Each path is a chain of real edges, as long as its hops say, from a start to its row."""
    if "union" in plan or not plan["steps"]:
        return
    graph = as_networkx(oracle.nodes.values(), oracle.edges, types=("R", "S"))
    starts = {places["start"] for _, places in oracle.walks(plan | {"steps": []})}
    for row in (row for row in result.rows if "path" in row):
        assert stops_of(row["path"][::-1], row["id"], graph)[-1] in starts, plan


@pytest.mark.parametrize("seed", range(16))
def test_plans_agree_with_the_oracle(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(pairs, "_FEW", 1)  # Small graphs then take the code that is meant for large ones.
    nodes, edges = small_graph(seed)
    chance, oracle, outcomes = random.Random(seed), Oracle(nodes, edges), Counter()
    with in_memory(nodes, edges) as graph:
        for _ in range(PLANS_A_GRAPH):
            plan = random_plan(chance, nodes)
            result = check(graph, oracle, plan)
            check_paths(result, oracle, plan)
            outcomes[bool(result.rows)] += 1
    assert outcomes[True] > PLANS_A_GRAPH // 3


def test_every_engine_gives_the_same_result(engine_url):
    nodes, edges = small_graph(100)
    chance, oracle = random.Random(100), Oracle(nodes, edges)
    with store(engine_url, nodes, edges) as graph, in_memory(nodes[::-1], edges[::-1]) as reference:
        for _ in range(25):
            plan = random_plan(chance, nodes)
            found, expected = check(graph, oracle, plan), reference.call("follow", **plan)
            assert (found.rows, found.values, found.hint) == (
                expected.rows,
                expected.values,
                expected.hint,
            ), plan


@pytest.mark.parametrize("seed", range(6))
def test_a_bound_never_gives_a_wrong_figure_or_row(seed):
    nodes, edges = small_graph(seed)
    chance, oracle, cut = random.Random(seed), Oracle(nodes, edges), 0
    limits = {"nodes": 6} if seed % 2 else {"depth": 2}
    with in_memory(nodes, edges, config={"limits": limits}) as graph:
        for _ in range(PLANS_A_GRAPH):
            plan = random_plan(chance, nodes)
            result = graph.call("follow", **plan)
            if result.total_exact and result.reason != "node_limit" and result.outcome != "refused":
                check(graph, oracle, plan)
                continue
            cut += 1
            assert result.truncated, plan
            rows, figures = oracle.rows(plan)
            assert result.total <= len(rows), plan
            assert {row.get("id") for row in result.rows} <= {row.get("id") for row in rows}, plan
            for name in figures.keys() & result.values.keys():
                if name in result.values.get("lower_bounds", ()):
                    assert result.values[name] <= figures[name], plan
                else:
                    assert result.values[name] in (None, figures[name]), plan
    assert cut > 5


@pytest.mark.parametrize("seed", range(4))
def test_a_principal_gets_what_the_oracle_finds_without_the_hidden_parts(seed):
    nodes, edges = small_graph(seed)
    secret = [
        replace(node, key=f"secret-{node.key}", properties={**node.properties, "secret": True})
        for node in nodes
    ]
    twin = dict(zip((node.end for node in nodes), (node.end for node in secret), strict=True))
    hidden = [replace(edge, source=twin[edge.source]) for edge in edges]
    hidden += [replace(edge, target=twin[edge.target]) for edge in edges]
    hidden += [
        replace(edge, source=edge.target, target=edge.source, properties={"secret": True}) for edge in edges
    ]
    rule = [{"where": {"secret": {"exists": False}}}]
    config = {"principals": {"guest": {"nodes": rule, "edges": rule}}}
    chance, oracle = random.Random(seed), Oracle(nodes, edges)
    with in_memory(nodes + secret, edges + hidden, config=config, principal="guest") as graph:
        assert graph.call("follow", start=id_of(secret[0])).outcome == "unknown_entity"
        for _ in range(PLANS_A_GRAPH):
            check(graph, oracle, random_plan(chance, nodes))
