"""The CSV of LDBC's Social Network Benchmark, where labels and types are in the names of files or folders."""

from __future__ import annotations

import re
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import DEFAULT_TYPE, Batch, Source
from hopline.core.columns import TIMESTAMP
from hopline.files.table import folded
from hopline.sources.file import File
from hopline.sources.options import Link
from hopline.sources.tables.batching import edge_batches, named, node_batches
from hopline.sources.tables.headings import ldbc_ends, ldbc_name
from hopline.sources.tables.mapped import link_batches
from hopline.sources.tables.table_rows import Columns, Rows, with_rows

# The last four are kinds of row in another's table, and share its ids.
_LABELS = {
    "tagclass": "TagClass",
    "company": "Organisation",
    "university": "Organisation",
    "city": "Place",
    "country": "Place",
}
_TIMES = ("creationdate", "deletiondate", "joindate", "birthday")

# The "merged" layouts keep these edges as columns: the tables that have one, its headings, and the edge.
_FOREIGN_KEYS = (
    ("Post Comment", "creator CreatorPersonId", "HAS_CREATOR", "Person"),
    (
        "Post Comment Person Organisation",
        "place country LocationCityId LocationCountryId LocationPlaceId",
        "IS_LOCATED_IN",
        "Place",
    ),
    ("Comment", "replyOfPost ParentPostId", "REPLY_OF", "Post"),
    ("Comment", "replyOfComment ParentCommentId", "REPLY_OF", "Comment"),
    ("Post", "Forum.id ContainerForumId", "CONTAINER_OF", "Forum"),
    ("Forum", "moderator ModeratorPersonId", "HAS_MODERATOR", "Person"),
    ("Place", "isPartOf PartOfPlaceId", "IS_PART_OF", "Place"),
    ("Tag", "hasType TypeTagClassId", "HAS_TYPE", "TagClass"),
    ("TagClass", "isSubclassOf SubclassOfTagClassId", "IS_SUBCLASS_OF", "TagClass"),
)


def read_together(files: list[File]) -> Iterator[Source]:
    for file in with_rows(files):
        ends = ldbc_ends(file)
        yield file.source(batches=_edges(file, *ends) if len(ends) == 2 else _nodes(file))


def _label(word: str) -> str:
    return _LABELS.get(word.lower(), word.capitalize() if word.isupper() or word.islower() else word)


def _nodes(file: File) -> Iterator[Batch]:
    key, label = file.header.find(["id"]) or 0, _label(ldbc_name(file)[0])
    links = {
        position: Link(type=type_, label=other, reverse=type_ == "CONTAINER_OF")
        for tables, headings, type_, other in _FOREIGN_KEYS
        if label in tables.split() and (position := file.header.find(headings.split())) is not None
    }
    rows = Rows(file, [key])
    keys = rows.table.text(key)
    yield from node_batches(file, label, keys, named(_with_times(file, rows.properties({key, *links})), file))
    for position, link in links.items():
        yield from link_batches(file, label, keys, link, rows.table.text(position))


def _edges(file: File, source: tuple[int, str], target: tuple[int, str]) -> Iterator[Batch]:
    rows = Rows(file, [source[0], target[0]], headings_as_written=True)
    words = ldbc_name(file)
    type_ = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", words[1]).upper() if len(words) == 3 else DEFAULT_TYPE
    file.assume(f"the type is {type_}")
    return edge_batches(
        file,
        (_label(source[1]), rows.table.text(source[0])),
        type_,
        (_label(target[1]), rows.table.text(target[0])),
        _with_times(file, rows.properties({source[0], target[0]})),
    )


def _with_times(file: File, properties: Columns) -> Columns:
    for name, column in properties.items():
        if folded(name) in _TIMES and column.type == pa.int64() and pc.max(pc.abs(column)).as_py() < 10**13:
            file.assume("dates given as numbers are milliseconds since 1970")
            properties[name] = column.cast(pa.timestamp("ms", "UTC")).cast(TIMESTAMP)
    return properties
