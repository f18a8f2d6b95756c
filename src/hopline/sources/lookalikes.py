"""Spots one thing under two ids, and two things under one. Both are only reported."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import PurePosixPath

from hopline.core.batches import DEFAULT_LABEL, FROM, KEY, TO, End, Node, NodeBatch, Source
from hopline.core.names import fold
from hopline.core.values import in_utc
from hopline.sources.already_loaded import Stored, nodes_in
from hopline.sources.vocabulary import SERVICE, some

MOST_ROWS_COMPARED = 20_000
"""Larger tables come from programs, which don't mistype."""

_TABLE_FORMATS = ("edges", "nodes", "triples", "table", "neo4j-csv", "gremlin-csv", "rota", "incidents")
_TELLING_PROPERTIES = {"incidents": "at", "rota": "email"}
"""By format, what tells apart two nodes that have one id and one name."""
_FORMATS_WITH_LOCAL_IDS = (
    *("compose", "nodes", "neo4j-csv", "graphml", "node-link", "apoc", "apoc-csv"),
    *_TELLING_PROPERTIES,
)
_THINGS_THAT_RUN = (SERVICE, "Resource")
_FIRST_NODES = 500
"""Files that each number their own nodes clash from the start."""
_MOST_STORED_FACTS = 200_000


def lookalikes(sources: Sequence[Source]) -> Iterator[str]:
    batches = [batch for source in sources if source.format in _TABLE_FORMATS for batch in source.batches]
    labels = [batch.label for batch in batches if isinstance(batch, NodeBatch)]
    types = [batch.type for batch in batches if not isinstance(batch, NodeBatch)]
    keys = [
        key
        for batch in (batches if sum(len(batch.table) for batch in batches) <= MOST_ROWS_COMPARED else ())
        for column in ((KEY,) if isinstance(batch, NodeBatch) else (FROM, TO))
        for key in batch.table[column].unique().to_pylist()
    ]
    for what, texts in (("labels", labels), ("types", types), ("ids", keys)):
        if groups := _alike(texts):
            listed = some(" and ".join(map(repr, sorted(group))) for group in groups)
            yield f"These {what} look alike, and were kept apart: {listed}."


def kept_apart(fresh: Sequence[Source], stored: Sequence[Source]) -> Iterator[str]:
    """A catalog's `Cart` or `Resource:redis` beside a repository's `cart` or `Service:redis` has half the edges."""
    sources: dict[End, set[str]] = defaultdict(set)
    alike: dict[str, set[End]] = defaultdict(set)
    for source in (*stored, *fresh):
        for node in nodes_in(source, _THINGS_THAT_RUN):
            sources[node.end].add(source.name)
            alike[fold(node.key)].add(node.end)
    for source in (*stored, *fresh) if alike else ():
        for node in nodes_in(source, [DEFAULT_LABEL]):
            if fold(node.key) in alike:
                sources[node.end].add(source.name)
                alike[fold(node.key)].add(node.end)
    just_read = {source.name for source in fresh}
    aliases: list[str] = []
    for ends in alike.values():
        kept, *others = sorted(ends, key=lambda end: (end.label != SERVICE, end.key.swapcase()))
        aliases += (
            f"'{other.label}:{other.key}: {kept.label}:{kept.key}'"
            for other in others
            # A file that lists both knows them to be two.
            if sources[other].isdisjoint(sources[kept]) and just_read & (sources[other] | sources[kept])
        )
    if aliases:
        yield (
            "Some names from different files look alike, and were kept apart. "
            f"If they are one, put these under sources.aliases: {some(aliases)}."
        )


def namesakes(fresh: Sequence[Source], stored: Stored) -> Iterator[str]:
    """Nodes that two files give the same id, and describe as different things."""
    sources = [source for source in fresh if source.format in _FORMATS_WITH_LOCAL_IDS]
    formats = {source.format for source in sources}
    ends = {node.end for source in sources for node in nodes_in(source, most=_FIRST_NODES)}
    earlier = stored.of(formats, about=ends) if stored.size <= _MOST_STORED_FACTS else []
    if len(earlier) + len(sources) < 2:
        return
    first: dict[tuple[End, str | None], tuple[str, str]] = {}
    for position, source in enumerate([*earlier, *sources]):
        clashes: dict[str, list[str]] = defaultdict(list)
        telling = _TELLING_PROPERTIES.get(source.format)
        for node in nodes_in(source, most=_FIRST_NODES):
            if what := _told_by(node, telling) if telling else _identity(node):
                other, was = first.setdefault((node.end, telling), (source.name, what))
                if was != what and position >= len(earlier) and not _is_same_project(source, other):
                    clashes[other].append(f"{node.key} ({was} and {what})")
        for other, found in clashes.items():
            yield (
                f"{other} and {source.name} use one id for what look like different things, which were "
                f"merged: {some(dict.fromkeys(found), 3)}. "
                "To keep them apart, give them different labels, ids or stores."
            )


def renumbered(fresh: Sequence[Source], stored: Stored) -> Iterator[str]:
    """An end that was given by name is stored by key, and so stays behind if the name moves to another."""
    linking = [name for name, format_ in stored.formats.items() if format_ in ("edges", "triples")]
    for source in fresh if linking and stored.size <= _MOST_STORED_FACTS else ():
        if earlier := stored.before(source.name):
            old, new = (
                {(n.label, n.name): n.key for n in nodes_in(one) if n.name} for one in (earlier, source)
            )
            if moved := [str(named[1]) for named, key in new.items() if old.get(named, key) != key]:
                yield (
                    f"{source.name}: the id of {some(moved, 3)} has changed, and edges keep the old one. "
                    f"If they go by name, load {some(linking, 3)} again."
                )


def _told_by(node: Node, property_: str) -> str:
    """Of a time only the day counts, since two exports of one log may round it differently."""
    value = node.properties.get(property_, "")
    return f"{in_utc(value):%Y-%m-%d}" if isinstance(value, datetime) else str(value).casefold()


def _identity(node: Node) -> str | None:
    """Its name; or, where that is only its key, its image without the registry and the tag."""
    if node.name and node.name != node.key:
        return node.name
    image = str(node.properties.get("image", ""))
    return None if "$" in image else re.split("[:@]", image.rpartition("/")[2])[0]


def _is_same_project(source: Source, other: str) -> bool:
    is_beside = PurePosixPath(source.name).parent == PurePosixPath(other).parent
    return source.name == other or (source.format == "compose" and is_beside)


def _alike(texts: Iterable[str]) -> list[set[str]]:
    """Groups that differ only in case, letter width, a full stop, or the `.0` that a spreadsheet adds."""
    groups: dict[str, set[str]] = defaultdict(set)
    for text in texts:
        groups[re.sub(r"\.0?$", "", unicodedata.normalize("NFKC", text).casefold())].add(text)
    return [group for group in groups.values() if len(group) > 1]
