"""The first read after a small write, at 1,000,000 nodes, beside the first read after the index was lost."""

import shutil
import time

import hopline
from benchmarks.estate import name
from benchmarks.harness import agree


def run(report, estate):
    large = estate(1_000_000)
    store = shutil.copytree(large.store, large.folder / "written")
    needed, dependant = name(large.size - 1), name(large.size - 2)

    def first_read():
        started = time.perf_counter()
        total = graph.call("impact", entity=needed).total
        return time.perf_counter() - started, total

    with hopline.connect(store) as graph:
        shutil.rmtree(store / "tenant-default" / "index")
        rebuild, before = first_read()
        graph.call("remember", entity=needed, text="Benchmarked.")
        report.within("after storing a memory", first_read()[0], rebuild, 0.1)
        edge = {"subject": dependant, "relation": "DEPENDS_ON", "object": needed}
        graph.review().accept(
            graph.call("propose_assertion", **edge, evidence="Benchmarked.").values["proposal"]
        )
        seconds, after = first_read()
    agree("the accepted edge", after - before, 1 + large.reach(large.size - 2))
    report.within("after an accepted proposal", seconds, rebuild, 0.1)
    shutil.rmtree(store)
