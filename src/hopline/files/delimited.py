"""Delimited text as people save it.

A regular UTF-8 file goes through Arrow's reader, with no Python object for a row. Any other goes through the
`csv` module, which knows its line numbers. Both give the same table.
"""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, takewhile

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from hopline.core.errors import FileError
from hopline.files.table import Header, Table
from hopline.files.text import HEAD_BYTES, MEGABYTE, TextFile, composed, is_gzipped

DELIMITERS = ",;\t|"
COMMENT_MARKS = ("#", "%")
MOST_LINES_ABOVE_HEADER = 30
LARGEST_CELL = 64 * MEGABYTE
BATCH_ROWS = 65_536

_PADDING = " \t\r\n\u00a0\u3000\ufeff\u200b\x00"
_SAMPLE_ROWS = 200
_RULE = re.compile(r":?[-=+]{3,}:?")
"""What Markdown and SQL shells draw under a header."""
_ASIDE = re.compile(r"# .*|```|[-=+]{3,}|\(\d+ rows?( affected)?\)")
"""A comment, or what ends a table that was copied from Markdown or an SQL shell."""
_END = "\uffff"
"""A line added after the last. If it doesn't come back as a row, an open quote has swallowed it."""
_LINE = pa.field("line", pa.int64())

Row = list[str]
OnBadRow = Callable[[FileError], None]


@dataclass(frozen=True)
class Layout:
    """One way to see a file as a table."""

    delimiter: str
    header: Header
    above: int = 0
    """How many lines come before the header."""
    data_starts: int = 0
    """How many lines come before the data: 0 where the header is not in the file."""
    sample: tuple[Row, ...] = ()
    """The first rows of data."""
    has_comments: bool = False
    """Whether a line that starts with one of `COMMENT_MARKS` is no row."""

    @property
    def is_headerless(self) -> bool:
        """Whether the header was made up, because the file starts with its data."""
        return self.data_starts <= self.above


def layouts(file: TextFile, delimiters: str = DELIMITERS) -> list[Layout]:
    """Each delimiter and row that could make the header, likeliest first, for the caller to choose from."""
    lines = _first_lines(file)
    declared = re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE) if lines else None
    found = [
        layout
        for delimiter in (declared[1] if declared else delimiters)
        for layout in _headers(lines, delimiter)
    ]
    return sorted(found, key=lambda layout: (-_filled(layout.header), layout.above))


def headless_layout(file: TextFile) -> Layout | None:
    """The file as rows and comments, divided as its first row is, or else by spaces. The caller gives a header."""
    lines = list(_without_comments(_first_lines(file)))
    above = len(list(takewhile(str.isspace, lines)))
    delimiter = next((one for one in DELIMITERS for first in lines[above:][:1] if one in first), " ")
    rows = islice(_split(lines[above:], delimiter), _SAMPLE_ROWS)
    sample = tuple(row for _, _, row in rows if any(row))
    return Layout(delimiter, Header(), above, above, sample, has_comments=True) if sample else None


def _first_lines(file: TextFile) -> list[str]:
    with file.open(newline="") as stream:
        return stream.readlines(HEAD_BYTES)


def _without_comments(lines: Iterable[str]) -> Iterator[str]:
    """They become blank, so that the other lines keep their numbers."""
    return ("\n" if line.startswith(COMMENT_MARKS) else line for line in lines)


def _headers(lines: list[str], delimiter: str) -> Iterator[Layout]:
    """A row may be the header if it is the first, follows a gap or a comment, or is fuller than any above."""
    rows = list(islice(_split(lines, delimiter), _SAMPLE_ROWS))
    fullest, after_gap = 0, True
    for position, (first, last, row) in enumerate(rows[:MOST_LINES_ABOVE_HEADER]):
        filled = _filled(row)
        if filled and (filled > fullest or (after_gap and fullest <= 2)):
            below = [cells for _, _, cells in rows[position + 1 :]]
            is_ruled = bool(below) and _is_rule(below[0])
            sample = tuple(filter(any, below[is_ruled:]))
            yield Layout(delimiter, Header(row), first - 1, last + is_ruled, sample)
        after_gap = not filled or row[0].startswith("#")
        fullest = fullest if after_gap else max(fullest, filled)


def _is_rule(row: Row) -> bool:
    return any(row) and all(_RULE.fullmatch(cell) for cell in row if cell)


def _filled(row: Iterable[str]) -> int:
    return sum(map(bool, row))


def _split(lines: Iterable[str], delimiter: str) -> Iterator[tuple[int, int, Row]]:
    """Each row with its first and last line."""
    csv.field_size_limit(max(csv.field_size_limit(), LARGEST_CELL))
    reader, last = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    for row in reader:
        first, last = last + 1, reader.line_num
        yield first, last, [_clean(cell) for cell in row]


def _clean(cell: str) -> str:
    return composed(cell.strip(_PADDING))


def read_table(file: TextFile, layout: Layout, on_bad_row: OnBadRow) -> Table:
    """`on_bad_row` hears of each row with the wrong number of cells, and raises unless it may be dropped."""
    schema = pa.schema([(str(position), pa.string()) for position in range(len(layout.header))])
    try:
        batches = list(_arrow_batches(file, layout, schema))
    except (_Irregular, pa.ArrowInvalid):
        batches = list(_python_batches(file, layout, schema, on_bad_row))
    *columns, lines = pa.Table.from_batches(batches, schema.append(_LINE)).columns
    return Table(file.path, layout.header, columns, lines, layout.delimiter)


class _Irregular(Exception):
    """The file needs the careful reader."""


def _arrow_batches(file: TextFile, layout: Layout, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    if file.encoding not in ("utf-8", "utf-8-sig"):
        raise _Irregular
    with file.open(newline="") as text:
        offset = len("".join(islice(text, layout.data_starts)).encode(file.encoding))
    with pa.input_stream(str(file.path), compression="gzip" if is_gzipped(file.path) else None) as stream:
        stream.read(offset)
        reader = arrow_csv.open_csv(
            stream,
            arrow_csv.ReadOptions(column_names=schema.names, block_size=2 * MEGABYTE, use_threads=False),
            # Empty lines come as rows of nulls, so that a row's position gives its line.
            arrow_csv.ParseOptions(delimiter=layout.delimiter, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types=schema, null_values=[""], strings_can_be_null=True, check_utf8=False
            ),
        )
        line = layout.data_starts + 1
        with reader:
            for batch in reader:
                cleaned = pa.record_batch([_clean_column(column) for column in batch.columns], schema=schema)
                lines = pa.arange(line, line + len(batch))
                line += len(batch)
                yield _without_non_rows(cleaned.append_column(_LINE, lines), layout)


def _clean_column(column: pa.Array) -> pa.Array:
    content = column.buffers()[2].to_pybytes() if column.buffers()[2] else b""
    is_ascii = content.isascii()
    if b"\n" in content or b"\r" in content:
        raise _Irregular  # A cell of several lines, or a quote that never closes.
    if b' "' in content and pc.any(pc.match_substring_regex(column, '^ +"')).as_py():
        raise _Irregular  # Arrow doesn't see a quote that follows padding.
    if not is_ascii and not unicodedata.is_normalized("NFC", content.decode()):
        return pa.array([cell and (_clean(cell) or None) for cell in column.to_pylist()], pa.string())
    if is_ascii and not any(padding in content for padding in (b" ", b"\t", b"\x00")):
        return column
    trimmed = pc.utf8_trim(column, _PADDING)
    return pc.if_else(pc.equal(trimmed, ""), None, trimmed)


def _without_non_rows(batch: pa.RecordBatch, layout: Layout) -> pa.RecordBatch:
    """Drops rows of bare delimiters, and the header where joining files has repeated it."""
    first = batch.column(0)
    if layout.has_comments and any(pc.any(pc.starts_with(first, mark)).as_py() for mark in COMMENT_MARKS):
        raise _Irregular
    if not first.null_count and not pc.any(pc.equal(first, layout.header[0])).as_py():
        return batch
    blank, repeated = pa.scalar(True), pa.scalar(_drops_repeated_header(layout))
    for heading, column in zip(layout.header, batch.columns[:-1], strict=True):
        blank = pc.and_(blank, column.is_null())
        repeated = pc.and_(repeated, pc.equal(column.fill_null(""), heading))
    return batch.filter(pc.invert(pc.or_(blank, repeated)))


def _drops_repeated_header(layout: Layout) -> bool:
    return not layout.is_headerless and len(layout.header) > 1


def _python_batches(
    file: TextFile, layout: Layout, schema: pa.Schema, on_bad_row: OnBadRow
) -> Iterator[pa.RecordBatch]:
    numbered = _rows(file, layout, on_bad_row)
    while batch := list(islice(numbered, BATCH_ROWS)):
        lines, rows = zip(*batch, strict=True)
        columns = [[cell or None for cell in cells] for cells in zip(*rows, strict=True)]
        yield pa.record_batch([*columns, lines], schema.append(_LINE))


def _rows(file: TextFile, layout: Layout, on_bad_row: OnBadRow) -> Iterator[tuple[int, Row]]:
    """Each row of data, with its line."""
    width = len(layout.header)
    named = max(position for position, heading in enumerate(layout.header) if heading) + 1
    repeated = list(layout.header) if _drops_repeated_header(layout) else None
    for line, row in _all_rows(file, layout):
        if not any(row) or row == repeated:
            continue
        # Spreadsheets add and drop empty cells past the last named column, and those hold nothing.
        if len(row) >= named and not any(row[width:]):
            yield line, row[:width] + [""] * (width - len(row))
        elif not _ASIDE.fullmatch(row[0]):
            cells = f"{len(row)} cell{'s' * (len(row) != 1)}"
            on_bad_row(FileError(file.path, f"This row has {cells}, and the header has {named}.", line))


def _all_rows(file: TextFile, layout: Layout) -> Iterator[tuple[int, Row]]:
    with file.open(newline="") as stream:
        body = islice(stream, layout.data_starts, None)
        lines = chain(_without_comments(body) if layout.has_comments else body, io.StringIO(_END))
        line = layout.data_starts
        try:
            for first, _, row in _split(lines, layout.delimiter):
                line = layout.data_starts + first
                if row == [_END]:
                    return
                if row and row[-1].endswith(_END):
                    break
                yield line, row
        except csv.Error:
            line += 1
        raise FileError(file.path, "A quote opens in this row and never closes.", line)
