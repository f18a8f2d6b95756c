"""The folder of one Ladybug copy: the database, and a note that is written last and says that it is whole."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hopline.engines.ladybug.table_names import DatabaseNaming, TableNaming
from hopline.files.durable import replace_text

if TYPE_CHECKING:
    from filelock import BaseFileLock


@dataclass(frozen=True)
class CopyFolder:
    path: Path

    @property
    def database(self) -> Path:
        return self.path / "copy.lbug"

    @property
    def lock_path(self) -> Path:
        return self.path.with_suffix(".lock")

    def lock(self) -> BaseFileLock:
        """Held while the copy is built."""
        from filelock import FileLock

        return FileLock(self.lock_path)

    def finish(self, naming: DatabaseNaming) -> None:
        tables = {
            part: {name: [t.shown, t.renamed, sorted(t.tagged)] for name, t in named.items()}
            for part, named in vars(naming).items()
        }
        replace_text(self.path / "naming.json", json.dumps({"stamp": self._stamp(), **tables}))

    def naming(self) -> DatabaseNaming | None:
        """None unless the copy was finished, and nothing has written to it since."""

        def named(saved: dict[str, Any]) -> dict[str, TableNaming]:
            return {
                name: TableNaming(shown, renamed=renamed, tagged=frozenset(tagged))
                for name, (shown, renamed, tagged) in saved.items()
            }

        try:
            saved = json.loads((self.path / "naming.json").read_bytes())
            return (
                DatabaseNaming(named(saved["nodes"]), named(saved["edges"]))
                if saved["stamp"] == self._stamp()
                else None
            )
        except (OSError, ValueError):
            return None

    def _stamp(self) -> list[Any]:
        status = self.database.stat()
        return [self.path.name, status.st_size, status.st_mtime_ns]
