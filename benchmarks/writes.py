"""A small change and then a read, beside the first load and beside the same change in a graph a tenth as large."""

import itertools
import shutil
import statistics
import time
from contextlib import contextmanager

import numpy as np

import hopline
from benchmarks.estate import HOPLINE, name
from benchmarks.harness import agree, duration, run_process, timed_in_turn

ROWS = 1_000


class Service(hopline.Entity):
    name: str
    zone: int = 0


class DependsOn(hopline.Relation):
    source: Service
    target: Service


@contextmanager
def _copy_of(estate):
    """Beside the original, so that its sources keep their names."""
    store = shutil.copytree(estate.store, estate.folder / "written")
    with hopline.connect(store) as graph:
        yield graph
    shutil.rmtree(store)


def _source_changer(graph, estate):
    """Each call gives every one of 1,000 jobs another dependency, which is often a hub, and reads one back."""
    chance, file = np.random.default_rng(3), estate.folder / "jobs.csv"

    def change():
        targets = (estate.size * chance.random(ROWS) ** 3).astype(int)
        file.write_text(
            "source,target\n" + "".join(f"job-{job},{name(to)}\n" for job, to in enumerate(targets))
        )
        graph.load(file)
        [row] = graph.call("impact", entity="job-0", direction="dependencies", depth=1).rows
        agree("the changed source", row["name"], name(targets[0]))

    return change


def _upserter(graph):
    """Each call changes the hub, gives it a new dependant, and reads that back."""
    turns = itertools.count(1)

    def upsert():
        turn = next(turns)
        graph.upsert(DependsOn(source=Service(name=f"new-{turn}"), target=Service(name=name(0), zone=turn)))
        [row] = graph.call("impact", entity=f"new-{turn}", direction="dependencies", depth=1).rows
        agree("the upsert", row["name"], name(0))

    return upsert


def run(report, estate):
    small, large = estate(100_000), estate(1_000_000)
    first_load = large.load_cost[0]
    with _copy_of(small) as tenth, _copy_of(large) as whole:
        for what, works in (
            (
                "changing a source of 1,000 rows",
                (_source_changer(whole, large), _source_changer(tenth, small)),
            ),
            ("one upsert", (_upserter(whole), _upserter(tenth))),
        ):
            seconds, in_a_tenth = timed_in_turn(*works)
            report.within(f"{what}, then a read, against the first load", seconds, first_load, 1 / 50)
            report.within(f"{what}, at 1,000,000 and 100,000 nodes", seconds, in_a_tenth, 2)

        with hopline.connect(large.store) as built:
            hubs = (lambda graph=graph: graph.call("impact", entity=name(0)) for graph in (whole, built))
            report.within(
                "the hub's impact over those changes, against a new index", *timed_in_turn(*hubs), 1.5
            )

        files = (large.folder / "nodes.csv", large.folder / "edges.csv")
        reloads = [_seconds(lambda: whole.load(*files)) for _ in range(3)]
        report.within("reloading unchanged files", statistics.median(reloads), first_load, 1 / 20)
        command = run_process(HOPLINE, "load", *files, "-g", large.folder / "written", "--json")[0]
        report.line(
            "the same as a command, with its start-up", f"{duration(command)}: {command / first_load:.3g}x"
        )
        past = _seconds(lambda: whole.as_of(1).call("impact", entity=name(0)))
        changes = _seconds(lambda: whole.call("graph_changes", since=1))
        report.line(
            "the first read of version 1, then the changes since", f"{duration(past)}, {duration(changes)}"
        )


def _seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
