"""One short use of a Ladybug database file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import pyarrow as pa

from hopline.core.errors import EngineError
from hopline.engines.ladybug.availability import require_ladybug

if TYPE_CHECKING:
    import ladybug

# Ladybug reserves this much address space. Its default lets only 15 databases open in one process.
_LARGEST_DATABASE = 1 << 38
_ROWS_AT_ONCE = 1_000_000
_FEW_NODES = 20_000


def quoted(identifier: str) -> str:
    return "`" + identifier.replace("`", "``") + "`"


class Session:
    def __init__(self, connection: ladybug.Connection) -> None:
        self._connection = connection

    def run(self, statement: str, /, **parameters: Any) -> list[list[Any]]:
        with self._execute(statement, parameters) as result:
            return cast("list[list[Any]]", result.get_all())

    def arrow(self, query: str, names: list[str]) -> pa.Table:
        with self._execute(query, {}) as result:
            return result.get_as_arrow(_ROWS_AT_ONCE).rename_columns(names)

    def copy(self, table: str, rows: pa.Table, options: str = "") -> None:
        [[report, *_]] = self.run(f"COPY {quoted(table)} FROM $rows {options}", rows=_scannable(rows))
        _check_count(rows, int(report.partition(" ")[0]))

    def fill_nodes(self, table: str, columns: Sequence[str], rows: pa.Table) -> None:
        """`rows` has a value for each of the table's columns, in their order."""
        if len(rows) > _FEW_NODES:
            self.copy(table, rows)
            return
        # COPY holds megabytes for each column of a node table until the database closes, however few its rows.
        pairs = zip(columns, rows.column_names, strict=True)
        values = ", ".join(f"{quoted(column)}: {quoted(given)}" for column, given in pairs)
        statement = f"LOAD FROM $rows CREATE (:{quoted(table)} {{{values}}}) RETURN count(*)"
        [[count]] = self.run(statement, rows=_scannable(rows))
        _check_count(rows, count)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Nothing is kept unless the block ends well: closing the session rolls back."""
        self.run("BEGIN TRANSACTION")
        yield
        self.run("COMMIT")

    def _execute(self, statement: str, parameters: dict[str, Any]) -> ladybug.QueryResult:
        return cast("ladybug.QueryResult", self._connection.execute(statement, parameters))


@contextmanager
def session(path: Path, *, read_only: bool, buffer_bytes: int = 0) -> Iterator[Session]:
    """No other process may write to the file meanwhile, nor read one that is opened for writing."""
    require_ladybug()
    import ladybug

    try:
        database = ladybug.Database(
            str(path), read_only=read_only, max_db_size=_LARGEST_DATABASE, buffer_pool_size=buffer_bytes
        )
        with closing(database), closing(ladybug.Connection(database)) as connection:
            yield Session(connection)
    except RuntimeError as error:
        raise EngineError(f"Ladybug failed on {path}: {error}") from error


def _scannable(rows: pa.Table) -> pa.Table:
    # Ladybug takes an empty batch for the end of the data, and says nothing of the rest.
    return pa.Table.from_batches([batch for batch in rows.to_batches() if len(batch)])


def _check_count(rows: pa.Table, stored: int) -> None:
    if stored != len(rows):
        raise EngineError(f"Ladybug was given {len(rows):,} rows, but stored {stored:,}.")
