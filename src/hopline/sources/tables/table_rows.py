"""What every table reader does: open the table, refuse its bad rows and type its properties."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from hopline.core.batches import LINE, OWN_COLUMNS
from hopline.core.columns import rows_of, stored
from hopline.core.errors import FileError
from hopline.core.phrases import counted
from hopline.files import delimited
from hopline.files.cells import Typist
from hopline.files.table import Table, first_true
from hopline.sources.file import EmptyFile, File
from hopline.sources.options import find_zone
from hopline.sources.tables.list_cells import listed_names
from hopline.sources.vocabulary import NAME_COLUMNS, PROPERTY_PREFIX, some

Column: TypeAlias = pa.ChunkedArray
Columns: TypeAlias = dict[str, Column]

_ROWS_SAMPLED = 200
_MOST_DIGITS = 18
_TOTAL = re.compile(r"(grand )?totals?(:? [\d,]+( \w+)?|:)?|sum", re.IGNORECASE)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")

_ID_HEADING = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|code|sku|sha|zip|zipcode|postcode|phone|version|isbn|ref))$|[a-z](Id|ID|Code)$"
)


class Rows:
    """A table whose rows all have the cells that a reader can't do without."""

    def __init__(self, file: File, required: Sequence[int], *, headings_as_written: bool = False) -> None:
        self.file = file
        self._left_out: list[FileError] = []
        self.table = self._open()
        self._leave_out_totals()
        self._require_all(required)
        if not len(self.table):
            raise EmptyFile(file.path, "It has a header and no rows.")
        self._warn_of_units(required)
        self._warn_of_comments(required)
        self._warn_of_rounded_ids(required)
        options = file.options
        zone = find_zone(options.timezone) if options.timezone else None
        # A workbook's numbers are numbers already, and are written out with a point.
        decimal = "point" if file.whole else options.decimal
        self.typist = Typist(self.table, decimal, options.date_order, zone, file.assume, file.warn)
        # Where even `source` is written `Source`, the case of the other headings means nothing either.
        is_capitalised = any(file.header[at][:1].isupper() for at in required)
        self._lower_case = "".join(file.header).isupper() or (is_capitalised and not headings_as_written)

    def _open(self) -> Table:
        file = self.file
        if file.layout is None:
            from hopline.files import parquet

            return parquet.read_table(file.path)
        if file.layout.above and not file.layout.has_comments:
            file.assume(f"the table starts on line {file.layout.above + 1}")
        table = delimited.read_table(file.text, file.layout, self._bad_row)
        if file.rows_at_lines and table.lines:
            rows = [file.rows_at_lines.get(line, line) for line in table.lines.to_pylist()]
            return replace(table, lines=pa.chunked_array([rows], pa.int64()))
        return table

    def _bad_row(self, error: FileError) -> None:
        if not self.file.options.skip_bad_rows:
            cause = f"{error.cause} To leave such rows out, use --skip-bad-rows."
            raise FileError(error.path, cause, error.line)
        self._left_out.append(error)

    def _require_all(self, positions: Sequence[int]) -> None:
        for position in positions:
            self._require(position)
        if self._left_out:
            lines = some(str(error.line) for error in self._left_out[:6] if error.line)
            count = counted(len(self._left_out), "bad row")
            self.file.warn(f"left out {count}" + (lines and f" (line {lines})"))

    def _require(self, position: int) -> None:
        column = self.table.columns[position]
        if (row := first_true(column.is_null()) if column.null_count else None) is not None:
            self._bad_row(self.table.error(row, f"This row has no {self.table.header[position]}."))
            self._left_out += [FileError(self.file.path, "")] * (column.null_count - 1)
            self.table = self.table.where(column.is_valid())

    def _leave_out_totals(self) -> None:
        """Something may really be called Total, so the row goes only if its figures add up."""
        columns, above = self.table.columns, len(self.table) - 1
        if above < 1 or not _TOTAL.fullmatch(str(columns[0][-1].as_py())):
            return
        filled = [column for column in columns if column[-1].is_valid]
        figures = [column for column in filled if re.search(r"\d", str(column[-1].as_py()))]
        if (
            above > 1
            and figures
            and len(filled) <= len(figures) + 1
            and all(map(_ends_in_its_total, figures))
        ):
            self.file.assume("the last row holds totals, and was left out")
            self.table = self.table.where(pa.chunked_array([[True] * above + [False]]))
        elif figures or len(filled) == 1 < len(columns):
            self.file.warn("the last row looks like totals, and was read as data; if it is, remove it")

    def _warn_of_units(self, required: Sequence[int]) -> None:
        ids = [str(self.table.columns[position][0].as_py()) for position in required]
        if ids and all(re.fullmatch(r"[-–—]|\(.*\)|\[\w*\]", cell) for cell in ids):
            self.file.warn("the first row looks like units, and was read as data; if it is, remove it")

    def _warn_of_comments(self, required: Sequence[int]) -> None:
        """One that has as many cells as a row can't be told from it."""
        if self.file.layout is None or 0 not in required:
            return
        if (row := first_true(pc.starts_with(self.table.columns[0], "# "))) is not None:
            line = self.table.line_of(row)
            self.file.warn(f"line {line} looks like a comment, and was read as data; if it is, remove it")

    def _warn_of_rounded_ids(self, positions: Sequence[int]) -> None:
        for position in positions:
            cells = self.table.columns[position].slice(0, _ROWS_SAMPLED).to_pylist()
            if rounded := next((cell for cell in cells if _ROUNDED.fullmatch(str(cell))), None):
                self.file.warn(
                    f"a spreadsheet seems to have rounded the id {rounded}; save that column as text"
                )

    def part(self, mask: Column, required: Sequence[int]) -> Rows:
        """The rows of one kind, in a table that holds several."""
        part = copy(self)
        part.table, part._left_out = self.table.where(mask), []
        part._require_all(required)
        part.typist = replace(self.typist, table=part.table)
        return part

    def keep(self, mask: Column) -> None:
        """Leaves out the rows for which a mask is not true."""
        self.table = self.typist.table = self.table.where(mask)

    @property
    def origins(self) -> Columns:
        """The column that says on which line each row is, to go among the properties of edges."""
        return {} if self.table.lines is None else {LINE: self.table.lines}

    def split(self, position: int) -> int:
        """Makes a row for each name that a column's cells list. Returns how many of them list none."""
        whole = self.table
        items, rows = listed_names(self.lists(position))
        taken = whole.take(rows)
        self.table = replace(
            taken, columns=[items if at == position else column for at, column in enumerate(taken.columns)]
        )
        self.typist.table = self.table
        return len(whole) - len(rows.unique())

    def lists(self, position: int) -> Column:
        """A column of lists, which only Parquet has, or else of text."""
        column = self.table.columns[position]
        return column if pa.types.is_list(column.type) else self.table.text(position)

    def join_repeated_columns(self) -> None:
        """Jira gives each value of a list a column of its own, all under one heading."""
        table = self.table
        columns = list(table.columns)
        for position, heading in enumerate(table.header):
            if heading and (first := table.header.index(heading)) < position:
                one, other = columns[first].cast(pa.string()), table.text(position)
                columns[first] = pc.coalesce(pc.binary_join_element_wise(one, other, ";"), one, other)
                columns[position] = pa.chunked_array([pa.nulls(len(table), pa.string())])
        self.table = self.typist.table = replace(table, columns=columns)

    def text(self, position: int | None) -> Column | None:
        return None if position is None else self.table.text(position)

    def properties(self, used: Collection[int | None]) -> Columns:
        """Every other column that holds a value, typed."""
        found: Columns = {}
        filled = {
            position: heading
            for position, heading in enumerate(self.table.header)
            if self.table.columns[position].null_count < len(self.table)
        }
        taken = {heading for position, heading in filled.items() if position in used}
        for position, heading in filled.items():
            if position not in used:
                if heading and heading in taken:
                    raise self._clash(f"Two columns are named {heading}.")
                self.add(found, self.property_name(heading, position), self.typed(position))
        return found

    def each_properties(self, used: Collection[int | None]) -> list[dict[str, Any]]:
        """`properties`, a row at a time."""
        found = self.properties(used)
        return rows_of(pa.table(found)) if found else [{}] * len(self.table)

    def property_name(self, heading: str, position: int) -> str:
        if heading.startswith(PROPERTY_PREFIX):
            return heading.removeprefix(PROPERTY_PREFIX)
        is_styled = heading.isupper() or heading.istitle() or heading == heading.capitalize()
        return (heading.lower() if self._lower_case and is_styled else heading) or f"column_{position + 1}"

    def add(self, columns: Columns, name: str, values: Column) -> None:
        if name in columns:
            raise self._clash(f"Two columns are named {name}.")
        if name in OWN_COLUMNS:
            raise self._clash(f"The column name {name} is reserved.")
        columns[name] = values

    def _clash(self, cause: str) -> FileError:
        return FileError(self.file.path, f"{cause} Rename it.", self.file.header_line)

    def typed(self, position: int) -> Column:
        column, heading = self.table.columns[position], self.table.header[position]
        if self.file.layout is None:
            return stored(column)
        is_text = _ID_HEADING.search(heading) or heading.lower() in NAME_COLUMNS
        return column if is_text else self.typist.typed(position)


def _ends_in_its_total(column: Column) -> bool:
    """Whether the last cell gives the count or the sum of those above. Separators, signs and units are ignored."""
    *above, last = (re.sub(r"\D", "", str(cell or "")) for cell in column.to_pylist())
    if max(map(len, (*above, last))) > _MOST_DIGITS:
        return False
    counts = (len(above), len(above) - column.null_count)
    return int(last or 0) in (*counts, sum(int(digits or 0) for digits in above))


def with_rows(files: Iterable[File]) -> Iterator[File]:
    """The files that have rows. An export writes a file for every table, even an empty one."""
    for file in files:
        if file.layout is None or file.layout.sample:
            yield file
        else:
            file.skip_as_empty("it has a header and no rows")
