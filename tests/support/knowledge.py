"""A small fictional estate with principals, for tests of memory, proposals and tasks."""

import json
import subprocess
import sys
from datetime import date

from tests.support.graphs import edge, node, source, write

WRITES = ["remember", "correct", "forget", "propose_assertion", "create_task", "claim_task", "update_task"]
TOOLS = [*WRITES, "recall", "tasks", "impact", "describe", "run_action"]
EVERYTHING = {"tools": TOOLS, "nodes": [{}], "edges": [{}]}
PUBLIC = {
    "tools": TOOLS,
    "nodes": [{"where": {"secret": {"exists": False}}}],
    "edges": [{"type": "OWNS"}, {"type": "DEPENDS_ON", "where": {"secret": {"exists": False}}}],
    "hide_properties": ["pager"],
}
CONFIG = {
    "principals": {
        "ana": EVERYTHING,
        "bo": EVERYTHING,
        "reviewer": EVERYTHING | {"review": True},
        "guest": PUBLIC,
        "warden": PUBLIC | {"review": True},
        "reader": {"nodes": [{}], "edges": [{}]},
    }
}
NODES = [
    node("kafka", tier=1, pager="555-0100"),
    node("checkout", status="healthy"),
    node("cart"),
    node("search"),
    node("mail"),
    node("ledger"),
    node("vault", secret=True),
    node("Team:core"),
    node("Team:shop"),
]
EDGES = [
    edge("cart", "kafka", weight=1, since=date(2025, 1, 1)),
    edge("checkout", "cart"),
    edge("vault", "kafka"),
    edge("ledger", "kafka", secret=True),
    edge("Team:core", "kafka", "OWNS"),
    edge("Team:core", "cart", "OWNS"),
]


def reload(graph, *more, without=()):
    """Loads the estate again. `without` holds the keys of nodes, and pairs of keys for edges."""
    nodes = [each for each in NODES if each.key not in without]
    edges = [
        e for e in EDGES if {e.source.key, e.target.key, (e.source.key, e.target.key)}.isdisjoint(without)
    ]
    return write(graph, source([*nodes, *edges, *more]))


def done(result):
    assert result.outcome == "answered", result.message
    return result


def refused(result):
    assert result.outcome == "refused", result
    return result.message


def texts(result):
    return [row["text"] for row in result.rows]


def dependents(graph, entity):
    return sorted(row["name"] for row in graph.call("impact", entity=entity, depth=1).rows)


def propose(graph, subject="search", relation="DEPENDS_ON", object="mail", **more):
    arguments = {"subject": subject, "relation": relation, "object": object, "evidence": "Seen in traces."}
    return graph.call("propose_assertion", **arguments | more)


def proposed(graph, *edge, **more):
    return done(propose(graph, *edge, **more)).values["proposal"]


_RACER = """
import json, sys, hopline
# Eight processes and a server may be sharing one core.
with hopline.connect(sys.argv[1], config={"limits": {"seconds": 120}}) as graph:
    graph.call("tasks")
    for line in sys.stdin:
        tool, arguments = json.loads(line)
        print(graph.call(tool, **arguments).model_dump_json(), flush=True)
"""


class Racers:
    """Processes that have the graph open already, and make their calls at the same moment."""

    def __init__(self, where, count):
        command = [sys.executable, "-c", _RACER, str(where)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.processes = [subprocess.Popen(command, **pipes) for _ in range(count)]

    def race(self, tool, arguments):
        """`arguments` gives each process's own, from its number."""
        for number, process in enumerate(self.processes):
            print(json.dumps([tool, arguments(number)]), file=process.stdin, flush=True)
        return [json.loads(process.stdout.readline()) for process in self.processes]

    def __enter__(self):
        self.race("tasks", lambda number: {})
        return self

    def __exit__(self, *exception):
        for process in self.processes:
            process.communicate(timeout=60)
