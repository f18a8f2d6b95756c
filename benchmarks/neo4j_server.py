"""`impact` on a real Neo4j at 100,000 nodes, against the quickest query of its own that does the same job."""

import time
from functools import partial
from tempfile import TemporaryDirectory

import neo4j

import hopline
from benchmarks.estate import DEPTH, name
from benchmarks.harness import agree, duration, timed, timed_in_turn
from benchmarks.walks import ROWS, impact
from hopline.core.limits import DEFAULT_SECONDS
from tests.support.neo4j_servers import JARS, Neo4jServer
from tests.support.server_processes import HOST, PASSWORD

_START = "MATCH (s:Service {name: $name})"
_HOPS = f"<-[:DEPENDS_ON*1..{DEPTH}]-"
_PAGE = (
    f"ORDER BY hops, d.name WITH s, count(*) AS total, collect(found)[..{ROWS}] AS page UNWIND page AS found"
)
_NAMES = "RETURN total, [n IN nodes(p) | n.name]"
# Each gives the exact total, and the nearest dependants by name with a shortest path to each.
_QUERIES = {
    "SHORTEST": f"{_START} MATCH p = ANY SHORTEST (s)<-[:DEPENDS_ON]-{{1,{DEPTH}}}(d) WHERE d <> s "
    f"WITH s, d, p AS found, length(p) AS hops {_PAGE} WITH total, found AS p {_NAMES}",
    "a pruned expansion": f"{_START} MATCH way = (s){_HOPS}(d) WITH s, d, min(length(way)) AS hops WHERE d <> s "
    f"WITH s, d, d AS found, hops {_PAGE} MATCH p = shortestPath((s){_HOPS}(found)) {_NAMES}",
}


def _total(session, query, node):
    """None if it runs out of the default time, or of memory."""
    try:
        return session.run(neo4j.Query(query, timeout=DEFAULT_SECONDS), name=name(node)).values()[0][0]
    except neo4j.exceptions.Neo4jError as error:
        if "TimedOut" not in error.code and "Memory" not in error.code:
            raise
        return None


def run(report, estate):
    if not JARS:
        raise SystemExit("Run make test-neo4j once, and set HOPLINE_TEST_NEO4J_JARS to a folder in .neo4j.")
    small = estate(100_000)
    with (
        TemporaryDirectory() as folder,
        Neo4jServer(folder, tuned_for_speed=True) as server,
        hopline.connect(server.fresh()) as graph,
        neo4j.GraphDatabase.driver(f"bolt://{HOST}:{server.port}", auth=("neo4j", PASSWORD)) as driver,
        driver.session() as session,
    ):
        started = time.perf_counter()
        graph.load(small.folder / "nodes.csv", small.folder / "edges.csv")
        report.line("load of 100,000 nodes and 500,000 edges", duration(time.perf_counter() - started))
        session.run("CREATE INDEX FOR (n:Service) ON (n.name)").consume()
        session.run("CALL db.awaitIndexes()").consume()

        node = small.probes["p95"]
        calls = [partial(_total, session, query, node) for query in _QUERIES.values()]
        agree("p95", impact(graph, node).total, *(call() for call in calls), small.reach(node))
        timed_in_turn(partial(impact, graph, node), *calls, rounds=100)  # Java compiles what it runs often.
        ours, *theirs = timed_in_turn(partial(impact, graph, node), *calls, rounds=50)
        for how, seconds in zip(_QUERIES, theirs, strict=True):
            report.line(f"p95 node, by {how}", duration(seconds))
        report.within(
            f"p95 node ({small.reach(node):,} dependants), against the quicker", ours, min(theirs), 2
        )

        seconds, hub = timed(partial(impact, graph, 0))
        is_honest = not hub.total_exact and hub.reason == "node_limit" and hub.total <= small.reach(0)
        figure = f"at least {hub.total:,} dependants and {len(hub.rows)} paths in {duration(seconds)}"
        met = is_honest and len(hub.rows) == ROWS and seconds < DEFAULT_SECONDS
        report.line("hub", figure, met, "a lower bound within the default timeout")
        for how, query in _QUERIES.items():
            seconds, total = timed(partial(_total, session, query, 0))
            report.line(
                f"hub, by {how}", f"{total:,} dependants in {duration(seconds)}" if total else "gave up"
            )
