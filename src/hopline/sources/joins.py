"""Makes one node of what several sources call by different names."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import (
    KEY,
    UNDECLARED,
    Batch,
    EdgeBatch,
    End,
    Node,
    NodeBatch,
    Source,
    batched,
)
from hopline.core.phrases import counted
from hopline.sources.already_loaded import nodes_in
from hopline.sources.disagreements import disagreements
from hopline.sources.file import Load
from hopline.sources.lookalikes import kept_apart
from hopline.sources.renames import Renames, rename
from hopline.sources.vocabulary import ALIASES, PERSON, TEAM, some

_MENTIONING_FORMATS = ("git", "rota", "icalendar", "incidents")
"""These name people, teams and services as a person would type them, and define none."""


def join(load: Load) -> None:
    reading = load.reading
    rename([*reading.sources, *reading.revised.values()], _aliases(load))
    fresh = [source for source in reading.sources if source.format in load.estate_formats]
    stored = load.stored.of(load.estate_formats) if fresh else []
    if matches := _matches([*stored, *fresh]):
        changed = [source for source in stored if any(node.end in matches for node in nodes_in(source))]
        reading.revised |= {source.name: source for source in changed}
        for source in (*changed, *reading.sources):
            _keep_authors_names(source, matches)
        rename([*changed, *reading.sources], matches)
        pairs = some(f"{old.key} is {new.key}" for old, new in matches.items())
        reading.assumed.append(f"Going by name or email, {pairs}.")
    _settle_undeclared(load, stored)
    reading.warnings += [*kept_apart(fresh, stored), *disagreements(fresh, stored)]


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


def _spellings(node: Node) -> list[End]:
    email, title = map(node.properties.get, ("email", "title"))
    names = [email, node.key, title] if node.label in (PERSON, TEAM) else [node.key]
    return [End(node.label, str(name).casefold()) for name in names if name]


def _matches(sources: list[Source]) -> Renames:
    """For each mention, the one declared thing with its name in another case, its full name or its email."""
    known: dict[End, set[End]] = defaultdict(set)
    declared: set[End] = set()
    mentions = []
    for source in sources:
        for node in nodes_in(source):
            if node.properties.get(UNDECLARED) or source.format in _MENTIONING_FORMATS:
                mentions.append((node.end, _spellings(node)))
            else:
                declared.add(node.end)
                for spelling in _spellings(node):
                    known[spelling].add(node.end)
    matches: dict[End, End] = {}
    # Whoever has both a name and an email goes first, to tie together those that have only one.
    for end, spellings in sorted(mentions, key=lambda mention: -len(set(mention[1]))):
        found = next((known[spelling] for spelling in spellings if known[spelling]), {end})
        if end not in declared and len(found) == 1:
            match = matches.setdefault(end, next(iter(found)))
            for spelling in spellings:
                known[spelling] = known[spelling] or {match}
    return {old: new for old, new in matches.items() if old != new}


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
