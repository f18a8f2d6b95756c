"""Tells a file's format from its content. Its name only says which syntax to try first."""

from __future__ import annotations

import re

from hopline.core.errors import FileError
from hopline.files.delimited import Layout, layouts
from hopline.files.text import head_bytes
from hopline.sources.file import STRANGER, EmptyFile, File, NotASource, Syntax
from hopline.sources.format import Format
from hopline.sources.near_misses import advice_for
from hopline.sources.registry import known_formats
from hopline.sources.shapes import first_of
from hopline.sources.tables import headerless, headings
from hopline.sources.tables.mapped import is_mapped, mapping_for
from hopline.sources.vocabulary import some

_TABLE_SUFFIXES = (".csv", ".tsv", ".psv", ".tab")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def detect(file: File) -> Format:
    """Sets the file's syntax, and a table's header. Raises `NotASource` if it is of no known format."""
    try:
        return _detect(file)
    except NotASource:
        raise
    except FileError as error:
        if file.named or _was_meant_as_source(file):
            raise
        cause = "a template, which must be rendered first" if file.is_template else error.cause
        raise NotASource(file.path, advice_for(file.head) or cause) from None


def _was_meant_as_source(file: File) -> bool:
    """In a folder, a broken source must stop the load, and a template or a broken stranger must not."""
    head = file.head
    if mapping_for(file):
        return True
    if file.suffix in _TABLE_SUFFIXES:
        return any(re.search(rf"(?i)\b{one}\b.*\b{other}\b", head[:200]) for one, other in headings.ENDS)
    is_data = file.suffix in (".yaml", ".yml", ".graphml", *_JSON_SUFFIXES)
    return is_data and _has_a_marker(file) and not file.is_template


def _has_a_marker(file: File) -> bool:
    markers = (one.marker for one in known_formats().values() if one.marker)
    return any(re.search(marker, file.head, re.MULTILINE) for marker in markers)


def _what_is_read() -> str:
    titles = sorted({one.title for one in known_formats().values() if one.title}, key=str.lower)
    return f"Hopline reads {some(titles, len(titles))}."


def _detect(file: File) -> Format:
    if found := next((one for one in known_formats().values() if one.is_file and one.is_file(file)), None):
        return found
    magic = head_bytes(file.path)[:4]
    if magic == b"PAR1":
        return _parquet(file)
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        raise NotASource(
            file.path, "It is an archive, or a document that is no workbook. Unpack it, or save it as CSV."
        )
    if magic.startswith(b"\n") and b"\n\x0cservice.name\x12" in head_bytes(file.path):
        raise NotASource(file.path, "It is OTLP protobuf. Set the collector's file exporter to format: json.")
    start = file.head.lstrip()
    if not start:
        raise EmptyFile(file.path, "The file is empty.")
    if re.search(r"[\x01-\x08]|\x00\x00", start[:200].partition("\n")[0]) or "\x00\x00\x00" in start[:16]:
        raise NotASource(file.path, f"It is a binary file. {_what_is_read()}" if file.named else STRANGER)
    return _text(file, _syntaxes(file, start))


def _syntaxes(file: File, start: str) -> list[Syntax]:
    if file.suffix in (".yaml", ".yml"):
        return ["yaml", "json"] if start[0] in "{[" else ["yaml"]
    if start[0] in "{[":
        return ["delimited", "json"] if file.suffix in _TABLE_SUFFIXES else ["json"]
    if file.suffix in _JSON_SUFFIXES:
        return ["json", "yaml", "delimited"] if file.named else ["json"]
    if _has_a_marker(file) and file.suffix not in _TABLE_SUFFIXES:
        return ["yaml", "delimited"]
    is_table = file.named or file.suffix in (*_TABLE_SUFFIXES, *headerless.EDGE_LIST_SUFFIXES, ".txt", ".dat")
    if not is_table or start.startswith("<?xml"):
        return []
    # What comes from standard input or a URL may have no ending to go by.
    return ["delimited", "yaml"] if file.named and not file.suffix else ["delimited"]


def _text(file: File, syntaxes: list[Syntax]) -> Format:
    errors = []
    for file.syntax in syntaxes:
        try:
            return _delimited(file) if file.syntax == "delimited" else _document(file)
        except FileError as error:
            errors.append(error)
    raise errors[0] if errors else _unknown(file)


def _unknown(file: File) -> NotASource:
    otherwise = f"Its format is not recognised. {_what_is_read()}" if file.named else STRANGER
    return NotASource(file.path, advice_for(file.head) or otherwise)


def _document(file: File) -> Format:
    is_empty = True
    for document in file.documents():
        first = first_of(first_of(document.value))  # Zipkin's API gives a list of lists.
        is_empty = is_empty and first in ([], {})
        if isinstance(first, dict):
            for candidate in known_formats().values():
                if candidate.is_document and candidate.is_document(first, file):
                    return candidate
        if file.syntax == "json" and not is_empty:
            break
    raise EmptyFile(file.path, "The file holds no data.") if is_empty else _unknown(file)


def _parquet(file: File) -> Format:
    from hopline.files import parquet

    file.syntax, file.header = "parquet", parquet.read_header(file.path)
    if found := _by_header(file):
        return found
    raise _unknown_table(file)


def _by_header(file: File) -> Format | None:
    return next((one for one in known_formats().values() if one.is_table and one.is_table(file)), None)


def _delimited(file: File) -> Format:
    if file.suffix not in _TABLE_SUFFIXES and advice_for(file.head):
        raise _unknown(file)  # Its lines could pass for rows.
    candidates = layouts(file.text)
    if not file.named and file.suffix not in _TABLE_SUFFIXES:
        candidates = [one for one in candidates if _is_surely_a_table(one)]
    for layout in filter(_could_have_a_header, candidates):
        file.use(layout)
        if found := _by_header(file):
            if mapping_for(file) and not is_mapped(file):
                raise _unknown_table(file)
            return found
    if not mapping_for(file) and (found := _as_edge_list(file, candidates)):
        return found
    if not candidates:
        raise _unknown(file)
    file.use(candidates[0])
    is_table = file.suffix in _TABLE_SUFFIXES or _is_surely_a_table(candidates[0])
    raise _unknown_table(file) if is_table else _unknown(file)


def _could_have_a_header(layout: Layout) -> bool:
    """A comment is the header only if the rows are divided as it is."""
    is_comment = layout.header[0].startswith("#")
    return not (is_comment and layout.sample) or any(len(row) == len(layout.header) for row in layout.sample)


def _as_edge_list(file: File, candidates: list[Layout]) -> Format | None:
    """Edges that are divided by spaces or have no header. Prose could pass for those, so they come last."""
    if file.named and not file.whole and all(len(layout.header) == 1 for layout in candidates):
        candidates = [
            one for one in layouts(file.text, " ") if _is_surely_a_table(one) and one.header[0] != "#"
        ]
    for layout in candidates:
        file.use(layout)
        if layout.delimiter == " " and headings.ends_in(file.header):
            return _by_header(file)
        if triples := headerless.as_triples(layout):
            file.use(triples)
            file.assume("it has no header, and each row is a subject, a relation and an object")
            return _by_header(file)
    if pairs := headerless.as_pairs(file):
        file.use(pairs)
        columns = some(f"a {heading}" for heading in pairs.header if heading)
        file.assume(f"it has no header, and each line that doesn't start with # or % is {columns}")
        return _by_header(file)
    return None


def _is_surely_a_table(layout: Layout) -> bool:
    """Prose has commas too, so a text file that nobody named must be regular from its first line."""
    widths = {len(row) for row in layout.sample[:20]}
    return len(layout.header) > 1 and layout.above == 0 and widths == {len(layout.header)}


def _not_as_meant(columns: str, what: str) -> str:
    return f"Its columns ({columns}) are not those of {what}. Rename them, or add a mapping under sources.tables."


def _unknown_table(file: File) -> FileError:
    columns = some((repr(heading[:40]) for heading in file.header), most=12)
    line = file.header_line
    if mapping_for(file):
        return FileError(file.path, f"Its mapping names a key column that is not among {columns}.", line)
    for pattern, what in headings.MEANT_AS:
        if pattern.search(" ".join([file.stem, *file.header])):
            return NotASource(file.path, _not_as_meant(columns, what), line)
    if file.header.has(headings.SERVICE_KEY, (*headings.OWNER, *headings.TIER, *headings.DEPENDENCIES)):
        cause = (
            f"Its columns ({columns}) don't say whether each row is a service, or a ticket, a cost or the like. "
            "If it is a list of services, name it services, and have no column for a date. "
            "Otherwise add a mapping under sources.tables in hopline.yaml."
        )
        return NotASource(file.path, cause, line)
    cause = (
        f"Its columns ({columns}) don't say what the rows are. Edges need source and target; nodes need "
        "id or name; a list of services needs service, and owner, tier or depends_on; a rota needs person, team, "
        "from and to. If it has no header, add one. "
        "For any other table, add a mapping under sources.tables in hopline.yaml."
    )
    return NotASource(
        file.path, cause if file.named else "a table with no known columns and no mapping", line
    )
