"""Random histories of writes. The oracle is the merge of the whole graph in memory, with an index built afresh."""

import os
import random
import shutil
from collections import Counter

import numpy as np
import pytest

from hopline.core import side_by_side
from hopline.core.batches import Edge, End, Node, Origin
from hopline.core.columns import rows_of
from hopline.core.errors import FileError
from hopline.core.limits import Deadline
from hopline.core.policy import EVERYTHING, Principal
from hopline.core.records import CHANGE_KIND, SOURCE_KIND, retraction
from hopline.core.values import encode
from hopline.engines.embedded.index import index_reader
from hopline.engines.embedded.index.delta import Delta
from hopline.engines.embedded.index.index import build_index
from hopline.engines.embedded.record import batch_plan, batch_rows
from hopline.engines.embedded.store import EmbeddedStore
from hopline.engines.protocol import Contents, Write
from hopline.engines.reader import Marks, Move
from hopline.engines.writes import applied
from tests.support.graphs import source

SEEDS = int(os.environ.get("HOPLINE_HISTORY_SEEDS", "8"))
KEYS = "abcdefghijkl"
LABELS = ("Service", "Team", "Service-Old")
TYPES = ("CALLS", "OWNS")
RESTRICTED = Principal(
    name="some", nodes=[{"where": {"tier": {"ne": 2}}}, {"label": "Team"}], edges=[{"type": "CALLS"}]
).access()


def random_write(chance, contents, step):
    """A load, an unload, an upsert, or the acceptance of an addition or a retraction."""
    name, roll = chance.choice("vwxyz"), chance.random()

    def end():
        return End(None if name in "yz" else chance.choice(LABELS), chance.choice(KEYS))

    def some(**values):
        return {key: value for key, value in values.items() if chance.random() < 0.4}

    def a_node(key):
        properties = some(tier=chance.choice([1, 2, "high"]), note=name, aliases=[chance.choice("pqa")])
        return Node(chance.choice(LABELS), key, chance.choice((None, None, "Z", *KEYS[:3])), properties)

    def an_edge():
        origin = chance.choice([None, Origin("file", chance.randint(1, 2))])
        return Edge(end(), chance.choice(TYPES), end(), some(weight=chance.randint(1, 2)), origin)

    known = [(triple, row) for triple, table in contents.facts.edges.items() for row in rows_of(table)]
    if roll < 0.12:
        return Write(withdraw=[name])
    if roll < 0.22 and known:
        triple, row = chance.choice(known)
        ends = End(triple.source, row["__from"]), End(triple.target, row["__to"])
        return Write(restore=[retraction(ends[0], triple.type, ends[1])])
    if roll < 0.32:
        return Write([source([an_edge()], f"proposal:{step}")])
    nodes = [a_node(key) for key in chance.sample(KEYS, chance.randint(0, 4))]
    edges = [an_edge() for _ in range(chance.randint(0, 6))]
    return Write([source([*nodes, *edges, *edges[:1]], name)], extend=roll > 0.7)


def rows(facts):
    return Counter((str(kind), encode(row)) for kind, table in facts.tables.items() for row in rows_of(table))


def all_it_says(reader):
    """What every operation of a reader gives, with ids in place of its numbers."""

    def ids(nodes):
        return [ref.id for ref in reader.identify(nodes)]

    nodes = reader.scan(None).nodes
    nodes = nodes[reader.ranks(nodes, "id").argsort()]
    both_ways = Move(frozenset(TYPES), frozenset(TYPES))
    links = reader.expand(nodes, both_ways)
    edges = zip(
        ids(links.origin),
        reader.types(links.edge),
        ids(links.reached),
        links.forward.tolist(),
        map(encode, reader.edge_properties(links.edge)),
        map(encode, reader.edge_claims(links.edge, ["weight"])),
        strict=True,
    )
    seen = Marks(reader.size)
    seen[nodes[::2]] = 1
    return {
        "schema": reader.schema(),
        "nodes": list(
            zip(
                reader.identify(nodes), reader.node_properties(nodes), reader.node_sources(nodes), strict=True
            )
        ),
        "edges": sorted(edges),
        "by name": ids(nodes[reader.ranks(nodes, "name").argsort()]),
        "a few by name": ids(nodes[:1][reader.ranks(nodes[:1], "name").argsort()]),
        "found": [sorted(ids(found)) for found in reader.lookup([*KEYS, "z", "p", "q", "Team:a"])],
        "searched": sorted(ids(reader.search("z", None).nodes)),
        "degrees": [reader.degrees(node) for node in nodes[:3].tolist()],
        "a level": sorted(ids(reader.advance(np.sort(nodes[::2]), both_ways, seen).nodes)),
        "facts": rows(reader.facts()),
    }


def views(read):
    return [all_it_says(read(access)) for access in (EVERYTHING, RESTRICTED)]


def views_of(engine):
    return views(lambda access: engine.read(access, Deadline(60), 1_000))


def logged(records):
    return {record.id: record.body for record in records if record.kind == CHANGE_KIND}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_delta_equals_a_rebuild_and_each_past_version_answers_as_it_did(tmp_path, monkeypatch, seed):
    chance, compacting = random.Random(seed), random.Random(-seed)
    monkeypatch.setattr(
        Delta, "can_take", lambda delta, rows, built: built.nodes.size and compacting.random() < 0.85
    )
    monkeypatch.setattr(index_reader, "_FEW_EDGES", seed % 2 * 1_000)
    monkeypatch.setattr(side_by_side, "_MANY_ROWS", seed % 4 * 1_000)
    monkeypatch.setattr(batch_plan, "_LONGEST_RUN", 3)
    monkeypatch.setattr(batch_rows, "_MOST_ROWS", 2 + seed % 3 * 100)
    store, expected, history = EmbeddedStore(tmp_path, "default"), Contents(), {}

    for step in range(16):
        write = random_write(chance, expected, step)
        try:
            expected, _ = applied(expected, write)
        except FileError:
            with pytest.raises(FileError):
                store.write(write)
            continue
        assert store.write(write) == expected.version, step
        stored = store.contents()
        assert (rows(stored.facts), logged(stored.records)) == (
            rows(expected.facts),
            logged(expected.records),
        ), step
        rebuilt = views(index_reader.Readers(build_index(expected)).under)
        assert views_of(store if step % 2 else EmbeddedStore(tmp_path, "default")) == rebuilt, step
        history[expected.version] = (
            rebuilt,
            [each.id for each in expected.records if each.kind == SOURCE_KIND],
        )

    shutil.rmtree(tmp_path / "tenant-default" / "index")
    assert [version.number for version in store.versions()] == [0, *history]
    for version, (answers, sources) in history.items():
        past = store.at_version(version)
        assert views_of(past) == answers, version
        assert [each.id for each in past.records(SOURCE_KIND)] == sources, version
