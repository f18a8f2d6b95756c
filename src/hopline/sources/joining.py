"""Makes one node of what several sources call by different names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import FROM, KEY, NAME, TO, UNDECLARED, Batch, EdgeBatch, End, NodeBatch, Source
from hopline.core.columns import rows_of
from hopline.core.wording import counted
from hopline.sources.file import Load
from hopline.sources.vocabulary import PERSON, TEAM, some

Renames = Mapping[End, End]
"""An end with no label, on the left, matches any label; on the right, it keeps the one it had."""

_MENTIONING_FORMATS = ("git", "rota", "incidents")
"""These name people, teams and services as a person would type them, and define none."""


def join(load: Load) -> None:
    sources = load.reading.sources
    labels = {batch.label for source in sources for batch in source.batches if isinstance(batch, NodeBatch)}
    aliases = {}
    for alias, name in load.options.aliases.items():
        old = _end(alias, labels)
        aliases[old] = _end(name, labels, is_label=old.label is not None)
    _rename(sources, aliases)
    matches = _matches([source for source in sources if source.details.get("pack") == "ops"])
    _rename(sources, matches)
    if matches:
        pairs = some(f"{old.key} is {new.key}" for old, new in matches.items())
        load.reading.assumed.append(f"Going by name or email, {pairs}.")
    _settle_undeclared(load)


def _end(text: str, labels: set[str], is_label: bool = False) -> End:
    label, colon, key = text.partition(":")
    is_label = label in labels or (is_label and label[:1].isupper())
    return End(label, key) if colon and key and is_label else End(None, text)


def _rename(sources: list[Source], renames: Renames) -> None:
    if renames:
        for source in sources:
            source.batches = [new for batch in source.batches for new in _renamed(batch, renames)]


def _renamed(batch: Batch, renames: Renames) -> Iterator[Batch]:
    if isinstance(batch, NodeBatch):
        for label, table in _rekeyed(batch.table, KEY, batch.label, renames):
            yield NodeBatch(label or batch.label, table)
        return
    for source_label, half in _rekeyed(batch.table, FROM, batch.source_label, renames):
        for target_label, table in _rekeyed(half, TO, batch.target_label, renames):
            yield EdgeBatch(source_label, batch.type, target_label, table)


def _rekeyed(
    table: pa.Table, column: str, label: str | None, renames: Renames
) -> Iterator[tuple[str | None, pa.Table]]:
    """The rows with new keys in a column, by the label that they then have."""
    by_label: dict[str | None, dict[str, str]] = defaultdict(dict)
    for old, new in sorted(renames.items(), key=lambda pair: pair[0].label is None):
        if old.label in (None, label):
            by_label[new.label or label][old.key] = new.key
    for new_label, keys in by_label.items():
        positions = pc.index_in(table[column], pa.array(keys, pa.string()))
        if positions.null_count == len(table):
            continue
        moved, table = table.filter(positions.is_valid()), table.filter(positions.is_null())
        new_keys = pc.take(pa.array(keys.values(), pa.string()), positions.drop_null())
        if column == KEY and NAME in moved.column_names:
            names = pc.if_else(pc.equal(moved[NAME], moved[KEY]), new_keys, moved[NAME])
            moved = moved.set_column(moved.column_names.index(NAME), NAME, names)
        yield new_label, moved.set_column(moved.column_names.index(column), column, new_keys)
    if len(table):
        yield label, table


def _nodes(source: Source) -> Iterator[tuple[End, dict[str, Any]]]:
    for batch in source.batches:
        if isinstance(batch, NodeBatch):
            wanted = [
                name for name in (KEY, "title", "email", UNDECLARED) if name in batch.table.column_names
            ]
            yield from ((End(batch.label, row[KEY]), row) for row in rows_of(batch.table.select(wanted)))


def _spellings(end: End, row: dict[str, Any]) -> list[End]:
    names = [row.get("email"), end.key, row.get("title")] if end.label in (PERSON, TEAM) else [end.key]
    return [End(end.label, str(name).casefold()) for name in names if name]


def _matches(sources: list[Source]) -> Renames:
    """For each mention, the one declared thing with its name in another case, its full name or its email."""
    known: dict[End, set[End]] = defaultdict(set)
    declared: set[End] = set()
    mentions = []
    for source in sources:
        for end, row in _nodes(source):
            if row.get(UNDECLARED) or source.format in _MENTIONING_FORMATS:
                mentions.append((end, _spellings(end, row)))
            else:
                declared.add(end)
                for spelling in _spellings(end, row):
                    known[spelling].add(end)
    matches: dict[End, End] = {}
    # Whoever has both a name and an email goes first, to tie together those that have only one.
    for end, spellings in sorted(mentions, key=lambda mention: -len(set(mention[1]))):
        found = next((known[spelling] for spelling in spellings if known[spelling]), {end})
        if end not in declared and len(found) == 1:
            match = matches.setdefault(end, next(iter(found)))
            for spelling in spellings:
                known[spelling] = known[spelling] or {match}
    return {old: new for old, new in matches.items() if old != new}


def _settle_undeclared(load: Load) -> None:
    """Takes the mark off whatever another file declares, and reports the rest."""
    sources = load.reading.sources
    batches = [batch for source in sources for batch in source.batches if isinstance(batch, NodeBatch)]
    missing = {End(batch.label, key): None for batch in batches for key in _keys(batch, marked=True)}
    labels = {end.label for end in missing}
    declared = {
        End(batch.label, key)
        for batch in batches
        if batch.label in labels
        for key in _keys(batch, marked=False)
    }
    missing = {end: None for end in missing if end not in declared}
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


def _keys(batch: NodeBatch, *, marked: bool) -> list[str]:
    mask = _is_marked(batch)
    keys: list[str] = batch.table[KEY].filter(mask if marked else pc.invert(mask)).to_pylist()
    return keys


def _without_placeholders(batch: Batch, declared: set[End]) -> Batch:
    if isinstance(batch, EdgeBatch) or UNDECLARED not in batch.table.column_names:
        return batch
    is_declared = pa.array([End(batch.label, key) in declared for key in batch.table[KEY].to_pylist()])
    return replace(batch, table=batch.table.filter(pc.invert(pc.and_(_is_marked(batch), is_declared))))
