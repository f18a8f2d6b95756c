"""Shortest paths, names and PageRank at 1,000,000 nodes, beside what Ladybug and FalkorDB do themselves."""

import time
from functools import partial
from statistics import median

import numpy as np

import hopline
from benchmarks.estate import DEPTH, name
from benchmarks.harness import agree, timed
from benchmarks.servers import falkor_copy

_PAIRS = 9
_PATIENCE_MS = 120_000
_ENDS = "MATCH (a:Service {name: $a}), (b:Service {name: $b})"
_LADYBUG_PATH = (
    "MATCH p = (a:Service {name: $a})-[:DEPENDS_ON* SHORTEST 1..30]-(b:Service {name: $b}) "
    "RETURN length(p), properties(nodes(p), 'name')"
)
_FALKOR_ANY_WAY = (
    f"{_ENDS} WITH a, b MATCH p = allShortestPaths((a)-[:DEPENDS_ON*]-(b)) "
    "RETURN length(p), [n IN nodes(p) | n.name] LIMIT 1"
)
_LADYBUG_ALONG = _LADYBUG_PATH.replace("]-(", "]->(")
_FALKOR_ALONG = (
    f"{_ENDS} WITH shortestPath((a)-[:DEPENDS_ON*]->(b)) AS p RETURN length(p), [n IN nodes(p) | n.name]"
)
_CONTAINS = "MATCH (n:Service) WHERE n.name CONTAINS $text RETURN n.name"
_PAGERANK = (
    "CALL algo.pageRank('Service', 'DEPENDS_ON') YIELD node, score "
    "RETURN node.name ORDER BY score DESC LIMIT 50"
)


def run(report, estate):
    large = estate(1_000_000)
    with hopline.connect(large.store) as graph, large.ladybug() as connection, falkor_copy(large) as falkor:

        def on_ladybug(query, **parameters):
            return connection.execute(query, parameters).get_all()

        def on_falkor(query, **parameters):
            return falkor.ro_query(query, parameters, timeout=_PATIENCE_MS).result_set

        chance = np.random.default_rng(3)
        pairs = chance.integers(large.size, size=(_PAIRS, 2)).tolist()
        engines = partial(on_ladybug, _LADYBUG_PATH), partial(on_falkor, _FALKOR_ANY_WAY)
        _paths(report, graph, "both", pairs, engines)
        pairs = [(start, _needed_by(large, start, chance)) for start, _ in pairs]
        _paths(
            report,
            graph,
            "out",
            pairs,
            (partial(on_ladybug, _LADYBUG_ALONG), partial(on_falkor, _FALKOR_ALONG)),
        )

        wanted = name(987_654)
        scan = min(timed(partial(engine, _CONTAINS, text=wanted))[0] for engine in (on_ladybug, on_falkor))
        seconds, result = timed(partial(graph.call, "path", source=wanted, target=wanted))
        agree("name", result.rows[0]["name"], wanted)
        report.faster(
            "a whole call that only resolves names, against the faster CONTAINS scan", seconds, scan, 100
        )
        seconds, result = timed(partial(graph.call, "impact", entity=wanted.replace("svc", "scv")))
        agree("misspelt name", result.candidates[0].name, wanted)
        report.faster("candidates for a misspelt name, against that scan", seconds, scan, 5)

        theirs, top = timed(partial(on_falkor, _PAGERANK))
    runs = [_first_pagerank(large) for _ in range(3)]
    agree("PageRank", runs[0][1], top[0][0])
    report.faster("PageRank, against FalkorDB's", median(seconds for seconds, _ in runs), theirs, 1)


def _needed_by(large, node, chance):
    """Where a few random hops along the arrows end."""
    for _ in range(DEPTH):
        needs = large.targets[large.sources == node]
        node = int(chance.choice(needs)) if len(needs) else node
    return node


def _paths(report, graph, direction, pairs, engines):
    ours, theirs = [], [[] for _ in engines]
    for a, b in pairs:
        route = partial(graph.call, "path", source=name(a), target=name(b), direction=direction)
        seconds, result = timed(route, budget=0.1)
        ours.append(seconds)
        for engine, taken in zip(engines, theirs, strict=True):
            seconds, rows = timed(partial(engine, a=name(a), b=name(b)), budget=0.1)
            agree("shortest path", result.rows[0]["hops"], rows[0][0])
            taken.append(seconds)
    way = "either way" if direction == "both" else "along the arrows"
    report.faster(
        f"shortest path {way}, against the faster engine's", median(ours), min(map(median, theirs)), 20
    )


def _first_pagerank(large):
    """Scores are cached, so each run opens the store again."""
    with hopline.connect(large.store) as graph:
        started = time.perf_counter()
        result = graph.call("rank", method="pagerank")
        return time.perf_counter() - started, result.rows[0]["name"]
