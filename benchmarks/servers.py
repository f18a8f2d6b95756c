"""`impact` on a real FalkorDB at 100,000 nodes, against the plain query that a person would write."""

import time
from contextlib import contextmanager
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
from falkordb import FalkorDB
from redis import ResponseError

import hopline
from benchmarks.estate import DEPTH, name
from benchmarks.harness import agree, duration, timed, timed_in_turn
from benchmarks.walks import ROWS, impact
from hopline.core.limits import DEFAULT_SECONDS
from tests.support.server_processes import HOST, FalkorServer

_PLAIN = (
    f"MATCH p = (s:Service {{name: $name}})<-[:DEPENDS_ON*1..{DEPTH}]-(d:Service) WHERE d <> s "
    "RETURN d.name, length(p) AS hops, [n IN nodes(p) | n.name] ORDER BY hops, d.name"
)
_BFS = (
    f"MATCH (s:Service {{name: $name}}) CALL algo.BFS(s, {DEPTH}, 'NEEDED_BY') YIELD nodes "
    f"RETURN size(nodes), [n IN nodes[..{ROWS}] | n.name]"
)
_AT_ONCE = 50_000


@contextmanager
def _server():
    with TemporaryDirectory() as folder, FalkorServer(folder) as server:
        yield server


@contextmanager
def falkor_copy(estate, *, mirrored=False):
    """The bare graph, with an index on `name`. `mirrored` turns each edge into a NEEDED_BY the other way."""
    with _server() as server, FalkorDB(HOST, server.port) as client:
        yield _fill(client.select_graph("bare"), estate, mirrored)


def _fill(graph, estate, mirrored):
    graph.query("CREATE INDEX FOR (n:Service) ON (n.name)")
    # In an empty graph, ids follow the order of creation.
    nodes = [[name(node), zone] for node, zone in enumerate(estate.zones.tolist())]
    for start in range(0, len(nodes), _AT_ONCE):
        graph.query(
            "UNWIND $rows AS row CREATE (:Service {name: row[0], zone: row[1]})",
            {"rows": nodes[start : start + _AT_ONCE]},
        )
    edges = np.column_stack([estate.sources, estate.targets])
    edge = "<-[:NEEDED_BY]-" if mirrored else "-[:DEPENDS_ON]->"
    for start in range(0, len(edges), _AT_ONCE):
        graph.query(
            "UNWIND $rows AS row WITH row[0] AS source, row[1] AS target MATCH (a) WHERE id(a) = source "
            f"WITH a, target MATCH (b) WHERE id(b) = target CREATE (a){edge}(b)",
            {"rows": edges[start : start + _AT_ONCE].tolist()},
        )
    return graph


def plainly(graph, node):
    """How many dependants the plain query finds, or None if it runs out of the default time."""
    try:
        rows = graph.ro_query(_PLAIN, {"name": name(node)}, timeout=int(DEFAULT_SECONDS * 1000)).result_set
    except ResponseError as error:
        if "timed out" not in str(error):
            raise
        return None
    return len({row[0] for row in rows})


def run(report, estate):
    small = estate(100_000)
    with falkor_copy(small) as bare, _server() as server, hopline.connect(server.url()) as graph:
        started = time.perf_counter()
        graph.load(small.folder / "nodes.csv", small.folder / "edges.csv")
        report.line("load of 100,000 nodes and 500,000 edges", duration(time.perf_counter() - started))

        seconds, hub = timed(partial(impact, graph, 0))
        is_honest = not hub.total_exact and hub.reason == "node_limit" and hub.total <= small.reach(0)
        figure = f"at least {hub.total:,} dependants and {len(hub.rows)} paths in {duration(seconds)}"
        met = is_honest and len(hub.rows) == ROWS and seconds < DEFAULT_SECONDS
        report.line("hub", figure, met, "a lower bound within the default timeout")
        timed_out = plainly(bare, 0) is None
        report.line(
            "hub, by the plain query", "timed out" if timed_out else "answered", timed_out, "times out"
        )

        node = small.probes["p95"]
        agree("p95", impact(graph, node).total, plainly(bare, node), small.reach(node))
        seconds = timed_in_turn(partial(impact, graph, node), partial(plainly, bare, node), rounds=50)
        report.within(f"p95 node ({small.reach(node):,} dependants), against the plain query", *seconds, 2)

    with falkor_copy(small, mirrored=True) as mirror, hopline.connect(small.store) as embedded:
        by_bfs = partial(mirror.ro_query, _BFS, {"name": name(0)}, timeout=60_000)
        agree("hub", impact(embedded, 0).total, by_bfs().result_set[0][0])
        seconds = timed_in_turn(partial(impact, embedded, 0), by_bfs, rounds=20)
        report.faster("hub on the embedded store, against FalkorDB's algo.BFS", *seconds, 10)
