"""`follow` at a million nodes: hop ranges, aggregates and groups, against `impact` over the same nodes."""

from functools import partial

import numpy as np

import hopline
from benchmarks.estate import DEPTH, name
from benchmarks.harness import agree, timed

_DEPENDANTS = {"start": name(0), "steps": [{"relation": "DEPENDS_ON", "direction": "in", "max_hops": DEPTH}]}
_EVERY_EDGE = {"start": {"label": "Service"}, "steps": [{"relation": "DEPENDS_ON", "direction": "out"}]}


def run(report, estate):
    large = estate(1_000_000)
    needed = np.unique(large.targets)
    with hopline.connect(large.store, config={"limits": {"seconds": 120}}) as graph:
        walk, _ = timed(partial(graph.call, "impact", entity=name(0), depth=DEPTH))

        def follow(what, plan, target):
            seconds, result = timed(partial(graph.call, "follow", **plan))
            report.within(f"{what}, against the hub's impact", seconds, walk, target)
            return result

        result = follow("the hub's dependants, with 50 paths", _DEPENDANTS, 10)
        agree("dependants", result.total, large.reach(0))
        result = follow("their count by zone", _DEPENDANTS | {"group_by": "zone"}, 15)
        agree("groups", sum(row["count"] for row in result.rows), large.reach(0))
        result = follow(
            "a sum over every edge's end", _EVERY_EDGE | {"aggregates": [{"op": "sum", "of": "zone"}]}, 15
        )
        agree("sum", result.values["sum_zone"], int(large.zones[needed].sum()))
        unneeded = {
            "start": {"label": "Service"},
            "subtract": [{"steps": [{"relation": "DEPENDS_ON", "direction": "in"}]}],
        }
        agree("unneeded", follow("all that nothing depends on", unneeded, 30).total, large.size - len(needed))
        by_dependants = {
            "group_by": "end",
            "aggregates": [{"of": "start", "name": "users"}],
            "order_by": "-users",
        }
        result = follow("every node by its direct dependants", _EVERY_EDGE | by_dependants, 50)
        agree("most used", result.rows[0]["users"], len(np.unique(large.sources[large.targets == 0])))
