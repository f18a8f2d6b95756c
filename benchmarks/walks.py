"""`impact` to depth 4, with the exact total and a page of 50 paths, through `graph.call` with audit on."""

from functools import partial

import hopline
from benchmarks.estate import DEPTH, name
from benchmarks.harness import agree, duration, timed, timed_in_turn

ROWS = 50
_PATTERN = (
    f"MATCH p = (s:Service {{name: $name}})<-[:DEPENDS_ON* SHORTEST 1..{DEPTH}]-(d:Service) "
    "WHERE d.name <> $name"
)
_POLICY = {"principals": {"two-thirds": {"nodes": [{"where": {"zone": [0, 1]}}], "edges": [{}]}}}


def impact(graph, node, **options):
    return graph.call("impact", entity=name(node), depth=DEPTH, **options)


def by_ladybug(connection, node):
    """The same job in one query. Ladybug has no window function to count while it limits, so rows are counted here."""
    query = f"{_PATTERN} RETURN d.name, length(p) AS hops, properties(nodes(p), 'name') ORDER BY hops, d.name"
    result = connection.execute(query, {"name": name(node)})
    result.get_n(ROWS)
    return result.get_num_tuples()


def run(report, estate):
    small, large = estate(100_000), estate(1_000_000)
    with hopline.connect(small.store, config=_POLICY) as graph, small.ladybug() as connection:
        for (probe, node), target in zip(small.probes.items(), (1, 10, 100), strict=True):
            ours, result = timed(partial(impact, graph, node))
            theirs, total = timed(partial(by_ladybug, connection, node))
            agree(probe, result.total, total, small.reach(node))
            report.faster(
                f"{probe} node ({total:,} dependants), against Ladybug's SHORTEST", ours, theirs, target
            )

        for probe, node in (("p95", _visible_like(small, small.probes["p95"])), ("hub", 0)):
            calls = (partial(impact, graph, node, principal=who) for who in ("two-thirds", None))
            report.within(
                f"{probe} node under a policy that hides a third", *timed_in_turn(*calls, rounds=50), 1.5
            )

        with hopline.connect(large.store) as larger:
            seconds, result = timed(partial(impact, larger, 0))
            agree("hub", result.total, large.reach(0))
            figure = f"{duration(seconds)} for {result.total:,} dependants"
            report.line("hub, 1,000,000 nodes", figure, result.total_exact, "exact total")
            for probe in ("median", "p95"):
                node = small.probes[probe]
                twin = _nearest_in_reach(large.sampled_reach, small.reach(node))
                seconds = timed_in_turn(
                    partial(impact, larger, twin), partial(impact, graph, node), rounds=200
                )
                reaches = f"{large.reach(twin):,} and {small.reach(node):,} dependants"
                report.within(f"walks of {reaches}, at 1,000,000 and 100,000 nodes", *seconds, 1.5)


def _visible_like(graph, node):
    return _nearest_in_reach(
        [each for each in graph.sampled_reach if graph.zones[each[1]] < 2], graph.reach(node)
    )


def _nearest_in_reach(sampled, reach):
    return min(sampled, key=lambda each: abs(each[0] - reach))[1]
