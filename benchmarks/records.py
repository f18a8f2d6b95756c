"""Memory and proposals, which are found by index: many of them beside few or none."""

from dataclasses import replace
from datetime import timedelta
from functools import partial

import hopline
from benchmarks.estate import HOPLINE, name
from benchmarks.harness import agree, run_process, timed_in_turn
from hopline.engines.protocol import Write
from hopline.graph.internals import runtime_of

QUESTION = f"What does {name(7)} depend on?"


def _chain(folder, labels, size):
    """A store of so many nodes in a chain, spread over so many labels."""
    folder.mkdir(parents=True)
    nodes = "".join(f"{name(node)},Kind{node % labels},{node % 3}\n" for node in range(size))
    (folder / "nodes.csv").write_text(f"name,label,zone\n{nodes}")
    edges = "".join(f"{name(node)},{name(node - 1)}\n" for node in range(1, size))
    (folder / "edges.csv").write_text(f"source,target\n{edges}")
    with hopline.connect(folder / "store") as graph:
        graph.load(folder / "nodes.csv", folder / "edges.csv")
    return folder / "store"


def _multiply(graph, kind, count, vary):
    """Copies the one record of a kind in a single write, since so many calls would take minutes."""
    engine = runtime_of(graph).owned_tenant("benchmark").facts
    [model] = engine.records(kind)
    copies = [vary(replace(model, id=f"{model.id}-{number}"), number) for number in range(1, count)]
    engine.write(Write(restore=copies))


def _with_memories(store, count):
    def about_another(memory, number):
        entity = f"Kind0:{name(100 + number)}"
        return replace(memory, subject=entity, body=memory.body | {"entity": entity})

    with hopline.connect(store) as graph:
        graph.call("remember", entity=name(100), text="It is slow on Mondays.")
        _multiply(graph, "memory", count, about_another)
    return store


def _with_proposals(store, count):
    """They all point to one entity, as many would to a hub."""

    def from_another(proposal, number):
        subject = proposal.body["subject"] | {"key": name(100 + number), "name": name(100 + number)}
        seen = {
            **proposal.body,
            "subject": subject,
            "seen": None,
            "at": proposal.body["at"] + timedelta(seconds=number),
        }
        return replace(proposal, subject=f"Kind0:{subject['key']}", body=seen)

    graph = hopline.connect(store)
    for subject in (2, 3):  # Two such edges, so that the proposals aren't each other's rivals.
        (store.parent / f"{subject}.csv").write_text(f"source,target\n{name(subject)},{name(0)}\n")
        graph.load(store.parent / f"{subject}.csv")
    edge = {"subject": name(100), "relation": "DEPENDS_ON", "object": name(0)}
    first = graph.call("propose_assertion", **edge, evidence="Seen.").values["proposal"]
    _multiply(graph, "proposal", count, from_another)
    return graph, first


def run(report, estate):
    folder = estate(100_000).folder / "records"
    for labels, size in ((1, 11_000), (500, 11_000)):
        stores = (
            _with_memories(_chain(folder / f"{labels}-remembering", labels, size), 10_000),
            _chain(folder / f"{labels}-plain", labels, size),
        )
        what = f"ask with 10,000 memories on other entities, on {labels} label{'s' * (labels > 1)}"
        with hopline.connect(stores[0]) as remembering, hopline.connect(stores[1]) as plain:
            agree(what, *(graph.ask(QUESTION).text for graph in (remembering, plain)))
            asks = (partial(graph.ask, QUESTION) for graph in (remembering, plain))
            report.within(f"{what}, against none", *timed_in_turn(*asks, rounds=30), 1.5)
        more, less = (run_process(HOPLINE, "ask", QUESTION, "-g", store)[1] for store in stores)
        report.line(
            "peak memory of that command",
            f"{more / 1e6:.0f} MB against {less / 1e6:.0f} MB",
            more < 1.1 * less,
            "flat",
        )

    queues = [
        _with_proposals(_chain(folder / f"{count}-proposals", 1, 11_000), count) for count in (10_000, 1_000)
    ]
    shows = (partial(graph.review().show, first) for graph, first in queues)
    report.within(
        "showing one of 10,000 proposals, against one of 1,000", *timed_in_turn(*shows, rounds=30), 2
    )
    pages = (partial(graph.review().proposals, limit=50) for graph, _ in queues)
    report.within("a page of 50 of them", *timed_in_turn(*pages), 2)
    for graph, _ in queues:
        graph.close()
