"""Writes typed entities and relations, merged by key, and finds near-duplicates among the new ones."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from pydantic import BaseModel

from hopline.core.batches import NAME, Edge, End, Source, batched
from hopline.core.errors import HoplineError, NothingLoaded
from hopline.core.limits import Limits
from hopline.core.names import NodeRef
from hopline.core.policy import Caller
from hopline.core.records import SOURCE_KIND
from hopline.engines.protocol import Write
from hopline.engines.reader import Reader
from hopline.engines.tenant import Tenant
from hopline.graph.retracted_edges import Link, listed_links, retracted_among, retraction_warnings
from hopline.graph.typed import Entity, Relation, edge_of, end_of, key_fields, node_of
from hopline.traversal import embeddings
from hopline.traversal.embeddings import Embed, Vectors
from hopline.traversal.view import View

Items = Entity | Relation | Iterable[Entity | Relation]

REPORT_ABOVE = 0.85
_FORMAT = "python"
_LIMITS = Limits(seconds=300)


class NearDuplicate(BaseModel):
    """A new entity whose name is much like that of another with its label.

    Example:
        >>> class Host(hopline.Entity):
        ...     name: str
        >>> def letter_counts(names):
        ...     return [[name.count(letter) for letter in "abcdefghijklmnopqrstuvwxyz"] for name in names]
        >>> _ = graph.upsert(Host(name="mail relay"))
        >>> [pair] = graph.upsert(Host(name="mail relays"), embed=letter_counts).duplicates
        >>> pair.id, pair.existing, pair.merged
        ('Host:mail relays', 'Host:mail relay', False)
    """

    id: str
    """The id of the new entity, or the one that it would have had."""
    existing: str
    """The id of the other."""
    similarity: float
    """The cosine similarity of their names."""
    merged: bool
    """Whether the two were made one."""


class UpsertReport(BaseModel):
    """What `upsert` wrote.

    Example:
        >>> class Service(hopline.Entity):
        ...     name: str
        >>> report = graph.upsert(Service(name="stock"), Service(name="reviews"))
        >>> report.created, report.updated
        (1, 1)
    """

    created: int
    """How many entities are new."""
    updated: int
    """How many were there already."""
    edges: int
    """How many relations were written."""
    duplicates: list[NearDuplicate]
    """New entities that look like others, where names are embedded."""
    graph_version: int
    """The graph's version afterwards."""
    warnings: list[str] = []
    """Relations that were left out, as retracted or repeated, and a loaded source that was written to."""


def upsert(
    tenant: Tenant,
    caller: Caller,
    items: Sequence[Items],
    source: str,
    merge_above: float | None,
    embed: Embed | None,
    embedding_model: str | None,
) -> UpsertReport:
    embed = _embedder(embedding_model, embed, merge_above)
    taken_over = _takeover_warnings(tenant, source)
    entities, relations = _sorted_out(items)
    refs = {
        end: NodeRef(str(end.label), end.key, str(getattr(each, NAME, None) or end.key))
        for end, each in entities
    }
    try:
        reader = View(tenant, caller, _LIMITS).reader
    except NothingLoaded:
        reader = None
    stored = _stored(reader, list(refs.values()))
    new = [ref for ref in refs.values() if ref.id not in stored]
    pairs = list(_near_duplicates(reader, new, embed, merge_above)) if embed else []
    moved = {End(ref.label, ref.key): End(twin.label, twin.key) for ref, twin, found in pairs if found.merged}

    nodes, seen = [], {end for end, ref in refs.items() if ref.id in stored}
    for end, entity in entities:
        # What is merged into another entity mustn't rename it.
        without = (NAME, *key_fields(entity)) if end in moved else ()
        nodes.append(
            node_of(
                entity, moved.get(end, end), defaults=end not in seen and end not in moved, without=without
            )
        )
        seen.add(end)
    edges: dict[Link, Edge] = {}
    repeated = set()
    for relation in relations:
        near, far = (moved.get(end, end) for end in map(end_of, (relation.source, relation.target)))
        if near != far or end_of(relation.source) == end_of(relation.target):
            link, edge = (near, relation.__type__, far), edge_of(relation, near, far)
            if edges.get(link, edge) != edge:
                repeated.add(link)
            edges[link] = edge

    version = reader.version if reader else 0
    written = [Source(source, _FORMAT, batched([*nodes, *edges.values()]))]
    if nodes:
        version = tenant.facts.write(Write(written, extend=True))
    retracted = retracted_among(tenant, written)
    return UpsertReport(
        created=len(new) - len(moved),
        updated=len(stored | {twin.id for _, twin, found in pairs if found.merged and twin not in new}),
        edges=len(edges) - len(retracted),
        duplicates=[found for *_, found in pairs],
        graph_version=version,
        warnings=[*taken_over, *retraction_warnings(retracted), *_repeat_warnings(repeated - retracted)],
    )


def _takeover_warnings(tenant: Tenant, source: str) -> list[str]:
    """Writing to a loaded source loses where it came from, and loading it again loses what was written."""
    records = tenant.facts.records(SOURCE_KIND)
    if not any(record.id == source and record.body["format"] != _FORMAT for record in records):
        return []
    return [
        f"{source} was loaded, and now that upsert has added to it, sync will leave it alone. "
        "Loading it again will drop these additions. To keep both, give source= another name."
    ]


def _repeat_warnings(links: set[Link]) -> list[str]:
    if not links:
        return []
    return [
        f"Given more than once with different values, of which only the last were kept: {listed_links(links)}. "
        "To keep each, make it an Entity."
    ]


def _embedder(model: str | None, given: Embed | None, merge_above: float | None) -> Embed | None:
    embed = given or (partial(embeddings.embed, model=model) if model else None)
    if merge_above is not None and not 0 < merge_above <= 1:
        raise HoplineError(f"merge_above is a cosine similarity above 0 and up to 1, not {merge_above}.")
    if merge_above is not None and embed is None:
        raise HoplineError(
            "merge_above needs embeddings. Name a model in the embeddings setting, or pass embed=."
        )
    return embed


def _sorted_out(items: Sequence[Items]) -> tuple[list[tuple[End, Entity]], list[Relation]]:
    """Every entity, the ends of relations among them, in the order given."""
    entities: list[Entity] = []
    relations = []
    for group in items:
        is_many = isinstance(group, Iterable) and not isinstance(group, BaseModel | str | Mapping)
        each: Any
        for each in group if is_many else [group]:
            if type(each) in (Entity, Relation) or not isinstance(each, Entity | Relation):
                raise HoplineError(
                    f"upsert takes instances of your Entity and Relation subclasses, not {type(each).__name__}."
                )
            entities += [each.source, each.target] if isinstance(each, Relation) else [each]
            relations += [each] if isinstance(each, Relation) else []
    return [(end_of(entity), entity) for entity in entities], relations


def _stored(reader: Reader | None, refs: list[NodeRef]) -> set[str]:
    if reader is None or not refs:
        return set()
    ids = [ref.id for ref in refs]
    return {ref.id for ref in reader.identify(np.concatenate(reader.lookup(ids)))} & set(ids)


def _near_duplicates(
    reader: Reader | None, new: list[NodeRef], embed: Embed, merge_above: float | None
) -> Iterator[tuple[NodeRef, NodeRef, NearDuplicate]]:
    """Each new entity is compared by name with those of its label that are stored, or new and kept."""
    by_label = defaultdict(list)
    for ref in new:
        by_label[ref.label].append(ref)
    for label, arriving in by_label.items():
        old = (
            sorted(reader.identify(reader.scan(label).nodes))
            if reader and label in reader.schema().labels
            else []
        )
        refs = [*old, *arriving]
        vectors = _vectors(embed, [ref.name for ref in refs])
        for at in range(max(1, len(old)), len(refs)):
            scores = vectors[:at] @ vectors[at]
            best = int(scores.argmax())
            similarity = round(float(scores[best]), 4)
            merged = merge_above is not None and similarity > merge_above
            if merged:
                vectors[at] = 0
            if merged or similarity > REPORT_ABOVE:
                found = NearDuplicate(
                    id=refs[at].id, existing=refs[best].id, similarity=similarity, merged=merged
                )
                yield refs[at], refs[best], found


def _vectors(embed: Embed, names: list[str]) -> Vectors:
    vectors = np.asarray(embed(names), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(names):
        raise HoplineError(
            f"embed must give one vector for each of the {len(names):,} texts that it is given."
        )
    return embeddings.unit(vectors)
