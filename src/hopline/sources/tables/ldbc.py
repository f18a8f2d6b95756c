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
from hopline.sources.format import Format
from hopline.sources.options import ForeignKey
from hopline.sources.tables.mapped import link_batches
from hopline.sources.tables.table_batches import edge_batches, named, node_batches
from hopline.sources.tables.table_rows import Columns, Rows, with_rows

_LDBC_END = re.compile(r"(\w+)\.id(?:\.\d)?", re.IGNORECASE)
_LDBC_NAME = re.compile(r"([A-Za-z]+(?:_[A-Za-z]+_[A-Za-z]+)?)(_\d+_\d+)?")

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
        ends = _end_columns(file)
        yield file.source(batches=_edges(file, *ends) if len(ends) == 2 else _nodes(file))


def _label(word: str) -> str:
    return _LABELS.get(word.lower(), word.capitalize() if word.isupper() or word.islower() else word)


def _nodes(file: File) -> Iterator[Batch]:
    key, label = file.header.find(["id"]) or 0, _label(_name_parts(file)[0])
    links = {
        position: ForeignKey(type=type_, label=other, reverse=type_ == "CONTAINER_OF")
        for tables, headings, type_, other in _FOREIGN_KEYS
        if label in tables.split() and (position := file.header.find(headings.split())) is not None
    }
    rows = Rows(file, [key])
    keys = rows.table.text(key)
    yield from node_batches(file, label, keys, named(_with_times(file, rows.properties({key, *links})), file))
    for position, link in links.items():
        yield from link_batches(rows, label, keys, link, rows.table.text(position))


def _edges(file: File, source: tuple[int, str], target: tuple[int, str]) -> Iterator[Batch]:
    rows = Rows(file, [source[0], target[0]], headings_as_written=True)
    words = _name_parts(file)
    type_ = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", words[1]).upper() if len(words) == 3 else DEFAULT_TYPE
    file.assume(f"the type is {type_}")
    return edge_batches(
        file,
        (_label(source[1]), rows.table.text(source[0])),
        type_,
        (_label(target[1]), rows.table.text(target[0])),
        _with_times(file, rows.properties({source[0], target[0]})) | rows.origins,
    )


def _with_times(file: File, properties: Columns) -> Columns:
    for name, column in properties.items():
        if folded(name) in _TIMES and column.type == pa.int64() and pc.max(pc.abs(column)).as_py() < 10**13:
            file.assume("dates given as numbers are milliseconds since 1970")
            properties[name] = column.cast(pa.timestamp("ms", "UTC")).cast(TIMESTAMP)
    return properties


def _is_ldbc(file: File) -> bool:
    is_nodes = _is_piped(file) and bool(_name_parts(file)) and file.header.has(["id"])
    return is_nodes or len(_end_columns(file)) == 2


def _name_parts(file: File) -> list[str]:
    """A label; or a label, a type and a label. Spark's parts have it as their folder's name."""
    folder = file.path.parent
    name, folder = (folder.name, folder.parent) if re.match(r"part[-_]\d", file.stem) else (file.stem, folder)
    if not (match := _LDBC_NAME.fullmatch(name)):
        return []
    # A bare name could be anyone's, unless its folder, its headings or the files beside it are LDBC's too.
    is_in_context = (
        folder.name in ("static", "dynamic")
        or any(map(_LDBC_END.fullmatch, file.header))
        or any(any(folder.glob(edges)) for edges in (f"{name}_*_*.csv*", f"*_*_{name}.csv*"))
    )
    return match[1].split("_") if match[2] or is_in_context else []


def _end_columns(file: File) -> list[tuple[int, str]]:
    """The position and label of each column like `Person.id`, or like `Person1Id` in a table of edges."""
    columns = list(enumerate(file.header))
    ends = [(at, match[1]) for at, heading in columns if (match := _LDBC_END.fullmatch(heading))]
    if ends or not _is_piped(file) or len(words := _name_parts(file)) != 3:
        return ends
    return list(zip((at for at, heading in columns if heading.endswith("Id")), words[::2], strict=False))


def _is_piped(file: File) -> bool:
    return file.layout is not None and file.layout.delimiter == "|"


FORMATS = (Format("ldbc-csv", read_together=read_together, is_table=_is_ldbc, priority=2),)
