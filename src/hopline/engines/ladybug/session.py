"""One short use of a Ladybug database file."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import pyarrow as pa

from hopline.core.errors import EngineError

if TYPE_CHECKING:
    import ladybug

# Ladybug reserves this much address space. Its default lets only 15 databases open in one process.
_LARGEST_DATABASE = 1 << 38
_ROWS_AT_ONCE = 1_000_000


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
        # Ladybug takes an empty batch for the end of the data, and says nothing of the rest.
        batches = [batch for batch in rows.to_batches() if len(batch)]
        [[report, *_]] = self.run(
            f"COPY {quoted(table)} FROM $rows {options}", rows=pa.Table.from_batches(batches)
        )
        if not report.startswith(f"{len(rows)} "):
            raise EngineError(f"Ladybug was given {len(rows)} rows, but reports: {report}")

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
    """The caller must hold the lock that keeps readers and a writer apart."""
    import ladybug

    try:
        database = ladybug.Database(
            str(path), read_only=read_only, max_db_size=_LARGEST_DATABASE, buffer_pool_size=buffer_bytes
        )
        with closing(database), closing(ladybug.Connection(database)) as connection:
            yield Session(connection)
    except RuntimeError as error:
        raise EngineError(f"Ladybug failed on {path}: {error}") from error
