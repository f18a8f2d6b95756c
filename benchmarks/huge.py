"""10,000,000 nodes and 50,000,000 edges, beside a tenth of that."""

import hopline
from benchmarks.estate import name
from benchmarks.harness import agree, timed


def run(report, estate):
    tenth, whole = estate(1_000_000), estate(10_000_000)
    report.within("load", whole.load_cost[0], tenth.load_cost[0], 12)
    peak = whole.load_cost[1]
    report.line("peak memory of that load", f"{peak / 1e9:.2f} GB", peak < 12e9, "< 12 GB")
    report.within("hub impact", _hub(whole), _hub(tenth), 12)


def _hub(graph):
    with hopline.connect(graph.store, config={"limits": {"nodes": graph.size, "seconds": 60}}) as opened:
        seconds, result = timed(lambda: opened.call("impact", entity=name(0)))
    agree("hub impact", result.total, graph.reach(0))
    return seconds
