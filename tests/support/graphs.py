"""Graphs made from values, for tests that need no source file."""

import os

import hopline
from hopline.core.batches import Edge, End, Node, Source, batched
from hopline.engines.embedded.temporary_graph import TemporaryGraph
from hopline.engines.protocol import Write
from hopline.files.places import state_folder
from hopline.graph.internals import runtime_of
from hopline.graph.location import Location


def end(text):
    """`"Team:core"`, or `"cart"` for a Service."""
    label, _, key = text.rpartition(":")
    return End(label or "Service", key)


def node(text, /, name=None, **properties):
    return Node(*end(text), name, properties)


def edge(source, target, /, type="DEPENDS_ON", **properties):
    return Edge(end(source), type, end(target), properties)


def names(result):
    """The names in the rows of a call that wasn't stopped."""
    assert result.outcome in ("answered", "not_in_graph"), result.message
    return [row["name"] for row in result.rows]


def source(facts, name="test"):
    return Source(name, "test", batched(facts))


def write(graph, *sources, **changes):
    return runtime_of(graph).owned_tenant("write").facts.write(Write(sources, **changes))


def store(where, nodes=(), edges=(), **options):
    """A real store, or a server's graph, that holds these facts. `options` go to `connect`."""
    with hopline.connect(where, config=options.get("config"), tenant=options.get("tenant")) as owner:
        write(owner, source([*nodes, *edges]))
    return hopline.connect(where, **options)


def in_memory(nodes=(), edges=(), **options):
    """The same index with no store behind it, as for `-g FILE`. It is much quicker to make."""
    graph = hopline.connect(state_folder("nothing"), **options)
    engine = TemporaryGraph("test", [source([*nodes, *edges])])
    runtime_of(graph).location = Location(f"test-{os.urandom(8).hex()}", lambda tenant: engine)
    return graph
