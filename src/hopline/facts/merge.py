"""Works out the facts after sources are loaded or withdrawn. Every engine stores what this gives."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import (
    DEFAULT_LABEL,
    FROM,
    KEY,
    NAME,
    RESERVED_LABEL_PREFIX,
    SOURCE,
    TO,
    EdgeBatch,
    NodeBatch,
    Source,
)
from hopline.core.columns import MIXED, stack, unify, values_of
from hopline.core.errors import FileError, HoplineError
from hopline.core.records import Record, retracted_edge
from hopline.core.schema import Triple
from hopline.core.values import encodable
from hopline.facts.claims import claims_of, merge_edges, merge_nodes
from hopline.facts.ends import NodeDirectory
from hopline.facts.fact_tables import Facts, is_among, with_column

_NodeClaims = dict[str, list[pa.Table]]
_EdgeClaims = dict[Triple, list[pa.Table]]


@dataclass(frozen=True)
class Merge:
    incoming: Mapping[int, Source]
    """By source number."""
    dropped: Collection[int] = ()
    """Sources whose earlier claims go. An incoming source that isn't here is being extended."""
    unlabelled: Collection[int] = ()
    """Sources whose edges gave no labels. Their bare ends move to a node that is declared later."""
    retractions: Sequence[Record] = ()
    labelled: Mapping[int, Collection[Sequence[str]]] = field(default_factory=dict)
    """For those of them that did label some ends, `given_labels`. Such an end stays where it is."""
    anchored: Mapping[str, pa.Array] = field(default_factory=dict)
    """Where only part of a graph is merged: by label, the keys of its nodes that have edges outside that part."""

    def movable(self, relation: str, side: str, label: str) -> list[int]:
        """The sources that left this kind of end for the store to find."""
        given = (relation, side, label)
        return [
            number for number in self.unlabelled if given not in map(tuple, self.labelled.get(number, ()))
        ]


def merged(facts: Facts, merge: Merge) -> Facts:
    node_claims: _NodeClaims = defaultdict(list)
    for label, table in facts.nodes.items():
        node_claims[label] += _kept(table, merge.dropped)
    edge_claims: _EdgeClaims = defaultdict(list)
    for triple, table in facts.edges.items():
        edge_claims[triple] += _kept(table, merge.dropped)

    arriving: list[tuple[int, EdgeBatch]] = []
    for number, source in merge.incoming.items():
        for batch in _attributed(source, number):
            if isinstance(batch, NodeBatch):
                node_claims[batch.label].append(batch.table)
            else:
                arriving.append((number, batch))
    declared = {label: merge_nodes(tables) for label, tables in node_claims.items() if tables}

    if merge.unlabelled:
        edge_claims = _rebound(edge_claims, declared, merge)
    unchecked = _add_edges(edge_claims, arriving, declared, merge)
    edges = {triple: merge_edges(tables) for triple, tables in edge_claims.items() if any(map(len, tables))}
    edges = unified(_without_retracted(edges, merge.retractions))
    # Looking every end up again is a fifth of a large load, and only a retraction makes it necessary.
    ends = _ends(edges.items(), merge.anchored) if merge.retractions else unchecked
    return Facts(_with_bare_ends(declared, ends, facts.nodes), edges)


def assembled(claims: Iterable[Facts], former_names: Mapping[str, pa.Table]) -> Facts:
    """The facts that follow from claims whose ends are all placed, such as `claims_by_source` gives.

    Each row has its `SOURCE`. `former_names` has `KEY` and `NAME` for the bare nodes that have a name.
    """
    node_claims: _NodeClaims = defaultdict(list)
    edge_claims: _EdgeClaims = defaultdict(list)
    for said in claims:
        for label, table in said.nodes.items():
            node_claims[label].append(table)
        for triple, table in said.edges.items():
            edge_claims[triple].append(table)
    declared = {label: merge_nodes(tables) for label, tables in node_claims.items()}
    edges = unified({triple: merge_edges(tables) for triple, tables in edge_claims.items()})
    return Facts(_with_bare_ends(declared, _ends(edges.items(), {}), former_names), edges)


def _kept(table: pa.Table, dropped: Collection[int]) -> list[pa.Table]:
    remaining = (claims.filter(pc.invert(_from_any(claims, dropped))) for claims in claims_of(table))
    return [claims for claims in remaining if len(claims)]


def _from_any(claims: pa.Table, sources: Collection[int]) -> pa.ChunkedArray:
    return pc.is_in(claims[SOURCE], pa.array(list(sources), pa.int64()))


def _attributed(source: Source, number: int) -> Iterator[NodeBatch | EdgeBatch]:
    """The source's batches with its number on every row, and one batch for each shape of edge."""
    edges: dict[tuple[str | None, str, str | None], list[pa.Table]] = defaultdict(list)
    for batch in source.batches:
        check_names(source, batch)
        if len(batch.table):
            table = with_column(batch.table, SOURCE, pa.repeat(number, len(batch.table)))
            if isinstance(batch, NodeBatch):
                yield NodeBatch(batch.label, table)
            else:
                edges[batch.source_label, batch.type, batch.target_label].append(table)
    for shape, tables in edges.items():
        yield EdgeBatch(*shape, stack(tables))


def check_names(source: Source, batch: NodeBatch | EdgeBatch) -> None:
    names = (
        [batch.label]
        if isinstance(batch, NodeBatch)
        else [batch.source_label, batch.type, batch.target_label]
    )
    for name in names:
        if name == "":
            raise FileError(source.name, "a label or a relation type is empty")
        if name and name.startswith(RESERVED_LABEL_PREFIX):
            raise FileError(
                source.name, f"'{name}' is reserved, like all that starts {RESERVED_LABEL_PREFIX}"
            )
    for column in (KEY, NAME) if isinstance(batch, NodeBatch) else (FROM, TO):
        if column in batch.table.column_names and batch.table[column].type == MIXED:
            names += values_of(batch.table[column])
    for name in names:
        if isinstance(name, str) and encodable(name) != name:
            raise FileError(source.name, f"'{encodable(name)[:100]}' is not valid Unicode")


def _add_edges(
    claims: _EdgeClaims, arriving: list[tuple[int, EdgeBatch]], declared: Mapping[str, pa.Table], merge: Merge
) -> dict[str, list[pa.Array]]:
    """Returns, by label, the keys of ends among which are those of all the bare nodes."""
    labelled = [(triple, table) for triple, tables in claims.items() for table in tables]
    labelled += [
        (Triple(b.source_label, b.type, b.target_label), b.table)
        for _, b in arriving
        if b.source_label and b.target_label
    ]
    unchecked = _ends(labelled, merge.anchored)
    unplaced = [batch for _, batch in arriving if None in (batch.source_label, batch.target_label)]
    directory = NodeDirectory(_known(declared, unchecked) if unplaced else {})
    fresh: _EdgeClaims = defaultdict(list)
    for number, batch in arriving:
        try:
            for triple, table in _placed(batch, directory):
                if number not in merge.dropped:
                    claims[triple] = [_without_superseded(old, table, number) for old in claims[triple]]
                fresh[triple].append(table)
        except HoplineError as error:
            raise FileError(merge.incoming[number].name, str(error)) from None
    for triple, tables in fresh.items():
        claims[triple] += tables
    for batch in unplaced:
        for label, end in ((batch.source_label, FROM), (batch.target_label, TO)):
            if label:
                unchecked[label] += batch.table[end].chunks
    unchecked[DEFAULT_LABEL] += directory.unmatched
    return unchecked


def _known(declared: Mapping[str, pa.Table], ends: Mapping[str, list[pa.Array]]) -> dict[str, pa.Table]:
    """The nodes that an unlabelled end can mean: the declared ones, and bare ones whose key none of those has."""
    keys = _chunked([chunk for table in declared.values() for chunk in table[KEY].chunks])
    bare = {label: _missing(_chunked(chunks), keys).chunks for label, chunks in ends.items()}
    return _with_bare_ends(declared, bare, {})


def _placed(batch: EdgeBatch, directory: NodeDirectory) -> Iterator[tuple[Triple, pa.Table]]:
    source, relation, target = batch.source_label, batch.type, batch.target_label
    if source and target:
        yield Triple(source, relation, target), batch.table
    elif source:
        yield from (
            (Triple(source, relation, to), part) for to, part in directory.place(batch.table, TO, None)
        )
    elif target:
        yield from (
            (Triple(of, relation, target), part) for of, part in directory.place(batch.table, FROM, None)
        )
    else:
        yield from ((Triple(of, relation, to), part) for of, to, part in directory.place_both(batch.table))


def _without_superseded(old: pa.Table, new: pa.Table, number: int) -> pa.Table:
    return old.filter(pc.invert(pc.and_(pc.equal(old[SOURCE], number), is_among(old, new))))


def _rebound(claims: _EdgeClaims, declared: Mapping[str, pa.Table], merge: Merge) -> _EdgeClaims:
    """Moves bare ends to the nodes now declared, so that the order of loading makes no difference."""
    directory = NodeDirectory(declared)
    for end, side in ((FROM, "source"), (TO, "target")):
        moved: _EdgeClaims = defaultdict(list)
        for triple, tables in claims.items():
            label = getattr(triple, side)
            keys = declared[label][KEY] if label in declared else _chunked([])
            movable = merge.movable(triple.type, side, label)
            for table in tables:
                loose = pc.and_not(_from_any(table, movable), pc.is_in(table[end], keys))
                moved[triple].append(table.filter(pc.invert(loose)))
                if pc.any(loose).as_py():
                    for found, part in directory.place(table.filter(loose), end, label):
                        moved[triple._replace(**{side: found})].append(part)
        claims = moved
    return claims


def _without_retracted(
    edges: dict[Triple, pa.Table], retractions: Sequence[Record]
) -> dict[Triple, pa.Table]:
    for triple, source, target in map(retracted_edge, retractions):
        if (table := edges.get(triple)) is not None:
            edges[triple] = table.filter(
                pc.or_(pc.not_equal(table[FROM], source), pc.not_equal(table[TO], target))
            )
    return {triple: table for triple, table in edges.items() if len(table)}


def unified(edges: Mapping[Triple, pa.Table]) -> dict[Triple, pa.Table]:
    """The tables of each relation type with the same columns, as `Facts` has them."""
    by_type: dict[str, list[Triple]] = defaultdict(list)
    for triple in sorted(edges):
        by_type[triple.type].append(triple)
    return {
        triple: table
        for triples in by_type.values()
        for triple, table in zip(triples, unify([edges[triple] for triple in triples]), strict=True)
    }


def _ends(
    edges: Iterable[tuple[Triple, pa.Table]], anchored: Mapping[str, pa.Array]
) -> dict[str, list[pa.Array]]:
    ends = defaultdict(list, {label: [keys] for label, keys in anchored.items()})
    for triple, table in edges:
        ends[triple.source] += table[FROM].chunks
        ends[triple.target] += table[TO].chunks
    return ends


def _with_bare_ends(
    declared: Mapping[str, pa.Table], ends: Mapping[str, list[pa.Array]], before: Mapping[str, pa.Table]
) -> dict[str, pa.Table]:
    nodes = dict(declared)
    for label, chunks in ends.items():
        keys = _chunked(chunks)
        bare = pc.unique(_missing(keys, declared[label][KEY]) if label in declared else keys)
        if not len(bare):
            continue
        names = bare
        if label in before:
            # A node whose own source has gone keeps the name that people know it by.
            names = pc.coalesce(before[label][NAME].take(pc.index_in(bare, before[label][KEY])), bare)
        table = pa.table({KEY: bare, NAME: names})
        nodes[label] = stack([declared[label], table]) if label in declared else table
    return nodes


def _missing(keys: pa.ChunkedArray, known: pa.ChunkedArray) -> pa.ChunkedArray:
    return keys.filter(pc.invert(pc.is_in(keys, known)))


def _chunked(chunks: list[pa.Array]) -> pa.ChunkedArray:
    return pa.chunked_array(chunks, pa.string())
