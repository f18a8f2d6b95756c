"""Makes one node of what several sources call by different names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import (
    DEFAULT_LABEL,
    KEY,
    UNDECLARED,
    Batch,
    EdgeBatch,
    End,
    NodeBatch,
    Source,
    batched,
)
from hopline.core.phrases import counted
from hopline.sources.already_loaded import has_services, nodes_in
from hopline.sources.disagreements import disagreements
from hopline.sources.file import Load
from hopline.sources.lookalikes import MOST_ROWS_COMPARED, kept_apart
from hopline.sources.name_matches import NameMatches, is_declaring
from hopline.sources.packages.bill import BILL_FORMATS
from hopline.sources.renames import Renames, ends_among, label_ends, rename
from hopline.sources.vocabulary import ALIASES, PERSON, SERVICE, some

_GENERAL_FORMATS = (
    *("nodes", "edges", "triples", "table", "parent-child", "neo4j-csv", "gremlin-csv", "apoc-csv"),
    *("apoc", "graphml", "node-link", "dot"),
)
"""These may be about anything. Their names are matched only in a graph that has services or owners."""
_MOST_GENERAL_FACTS = 40_000
"""Matching so many adds about a second to each load, so only the smallest sources up to this take part."""
_RESPELT = "respelt"


def join(load: Load) -> None:
    reading = load.reading
    rename([*reading.sources, *reading.revised.values()], _aliases(load))
    fresh = [
        one for one in reading.sources if one.format in load.estate_formats or _is_small_and_general(one)
    ]
    stored = load.stored.of(load.estate_formats) if fresh else []
    estate = [*stored, *(source for source in fresh if source.format in load.estate_formats)]
    general = []
    is_wanted = fresh or any(source.format in _GENERAL_FORMATS for source in reading.sources)
    if is_wanted and (estate or any(map(has_services, fresh)) or load.stored.has_services()):
        if fresh:
            general = _general(load, fresh)
            _match_names(load, estate, general)
        _note_too_large(load, general)
    _settle_undeclared(load, stored)
    earlier = [*stored, *(source for source in general if source.name in load.stored.formats)]
    reading.warnings += [*kept_apart(fresh, earlier), *disagreements(fresh, earlier)]


def _size(source: Source) -> int:
    return sum(len(batch.table) for batch in source.batches)


def _is_small_and_general(source: Source) -> bool:
    return source.format in _GENERAL_FORMATS and _size(source) <= MOST_ROWS_COMPARED


def _general(load: Load, fresh: list[Source]) -> list[Source]:
    """The general sources, stored or just read, that are small enough to have been typed."""
    just_read = {source.name: source for source in filter(_is_small_and_general, fresh)}
    sizes = load.stored.small(_GENERAL_FORMATS, MOST_ROWS_COMPARED)
    sizes |= {name: _size(source) for name, source in just_read.items()}
    names = sorted(sizes, key=lambda name: (sizes[name], name))
    totals = accumulate(sizes[name] for name in names)
    taken = [name for name, total in zip(names, totals, strict=True) if total <= _MOST_GENERAL_FACTS]
    earlier = load.stored.named([name for name in taken if name not in just_read])
    return [*earlier, *(just_read[name] for name in taken if name in just_read)]


def _note_too_large(load: Load, taken: list[Source]) -> None:
    formats = {source.name: source.format for source in load.reading.sources}
    if any(format_ in load.estate_formats for format_ in formats.values()):
        formats |= load.stored.formats
    left_out = {name for name, format_ in formats.items() if format_ in _GENERAL_FORMATS}
    if names := sorted(left_out.difference(source.name for source in taken)):
        load.reading.assumed.append(f"Too large to match by name, so only exact ids join: {some(names)}.")


def _match_names(load: Load, estate: list[Source], general: list[Source]) -> None:
    reading, matches = load.reading, NameMatches(estate, general)
    just_read = {source.name for source in reading.sources}
    bills = [source for source in reading.sources if source.format in BILL_FORMATS]
    reading.warnings += _outdated_matches(reading.sources, [*estate, *general])
    renamed: dict[End, End] = {}
    for source in (*estate, *general, *bills):
        is_relabelled = label_ends(source, matches.to_label)
        own = {end: matches.renames[end] for end in ends_among(source, matches.renames)}
        if own:
            _keep_authors_names(source, own)
            rename([source], own)
            _note_respelt(source, own)
            reading.warnings += _lost_labels(source, own)
        if source.name not in just_read and (own or is_relabelled):
            if source.details.get("unlabelled"):
                # The store moves the ends of the sources that it holds, and not of those that it is given.
                rename([source], matches.for_bare_ends)
            reading.revised[source.name] = source
            reading.rekeyed.update(own.items())
        renamed |= own
    if pairs := dict.fromkeys(
        f"{old.key} is {new.key}" for old, new in renamed.items() if old.key != new.key
    ):
        reading.assumed.append(f"Going by name or email, {some(pairs)}.")


def _lost_labels(source: Source, matches: Renames) -> Iterator[str]:
    lost = [old.key for old, new in matches.items() if (old.label, new.label) == (SERVICE, DEFAULT_LABEL)]
    if lost and source.format == "services":
        yield (
            f"{source.name}: the label of {some(lost)} is now {DEFAULT_LABEL}, as in a table that gives the same "
            f"names dependencies or owners. Give that table a label column, with {SERVICE} or whatever else its "
            "rows are, and load both again."
        )


def _note_respelt(source: Source, matches: Renames) -> None:
    """A stored source has only the new spelling, so the old one is kept in case it turns out to be another's."""
    if respelt := {
        old.key: new.key
        for old, new in matches.items()
        if old.label == SERVICE and old.key.casefold() != new.key.casefold()
    }:
        source.details[_RESPELT] = source.details.get(_RESPELT, {}) | respelt


def _outdated_matches(fresh: list[Source], sources: list[Source]) -> Iterator[str]:
    for source in sources:
        respelt = source.details.get(_RESPELT, {})
        for other in fresh if respelt else ():
            keys = {node.key for node in nodes_in(other, [SERVICE])}
            if is_declaring(other) and (
                wrong := [f"{old} for {respelt[old]}" for old in respelt if old in keys]
            ):
                yield (
                    f"{source.name} was loaded before {other.name}, and so mistook {some(wrong)}. "
                    f"Load {source.name} again."
                )


def _keep_authors_names(source: Source, matches: Renames) -> None:
    """A commit names its author as git does, so the person whom that turns out to be must go by that name too."""
    if source.format != "git":
        return
    people = list(nodes_in(source, [PERSON]))
    names = defaultdict(list)
    for person in people:
        names[matches.get(person.end)].append(person.key)
    with_names = (
        replace(person, properties={**person.properties, ALIASES: names[matches[person.end]]})
        if person.end in matches
        else person
        for person in people
    )
    others = (one for one in source.batches if not (isinstance(one, NodeBatch) and one.label == PERSON))
    source.batches = [*batched(with_names), *others]


def _aliases(load: Load) -> Renames:
    labels = {batch.label for batch in _node_batches(load.reading.sources)}
    aliases = {}
    for alias, name in load.options.aliases.items():
        old = _end(alias, labels)
        aliases[old] = _end(name, labels, is_label=old.label is not None)
    return aliases


def _node_batches(sources: list[Source]) -> list[NodeBatch]:
    return [batch for source in sources for batch in source.batches if isinstance(batch, NodeBatch)]


def _end(text: str, labels: set[str], is_label: bool = False) -> End:
    label, colon, key = text.partition(":")
    is_label = label in labels or (is_label and label[:1].isupper())
    return End(label, key) if colon and key and is_label else End(None, text)


def _settle_undeclared(load: Load, stored: list[Source]) -> None:
    """Takes the mark off whatever another file of the load declares, and reports what nothing does."""
    sources = load.reading.sources
    marked = _ends(_node_batches(sources), marked=True)
    labels = {end.label for end in marked}
    declared, earlier = (
        set(_ends([batch for batch in _node_batches(group) if batch.label in labels], marked=False))
        for group in (sources, stored)
    )
    missing = [end for end in dict.fromkeys(marked) if end not in declared and end not in earlier]
    for source in sources:
        kept = (_without_placeholders(batch, declared) for batch in source.batches)
        source.batches = [batch for batch in kept if len(batch.table)]
    if missing:
        references = sum(max(load.references[end], 1) for end in missing)
        load.reading.warnings.append(
            f"{counted(references, 'reference')} to {counted(len(missing), 'thing')} that these files don't "
            f"define, kept and marked as undeclared: {some(f'{end.label}:{end.key}' for end in missing)}."
        )


def _is_marked(batch: NodeBatch) -> pa.Array | pa.ChunkedArray:
    table = batch.table
    if UNDECLARED in table.column_names and table[UNDECLARED].type == pa.bool_():
        return table[UNDECLARED].fill_null(False)
    return pa.repeat(False, len(table))


def _ends(batches: list[NodeBatch], *, marked: bool) -> list[End]:
    return [
        End(batch.label, key)
        for batch in batches
        for key in batch.table[KEY].filter(pc.equal(_is_marked(batch), marked)).to_pylist()
    ]


def _without_placeholders(batch: Batch, declared: set[End]) -> Batch:
    if isinstance(batch, EdgeBatch) or UNDECLARED not in batch.table.column_names:
        return batch
    is_declared = pa.array([End(batch.label, key) in declared for key in batch.table[KEY].to_pylist()])
    return replace(batch, table=batch.table.filter(pc.invert(pc.and_(_is_marked(batch), is_declared))))
