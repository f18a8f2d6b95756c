"""Cypher on Ladybug copies, one for each version and access. A policy holds because what it hides isn't copied."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import TYPE_CHECKING, Any

from hopline.core.errors import EngineError, OutOfTime, Refusal
from hopline.core.policy import Access
from hopline.engines.ladybug.availability import LadybugMissing
from hopline.facts.fact_tables import Facts

if TYPE_CHECKING:
    from hopline.cypher.query_result import QueryRows
    from hopline.engines.ladybug.copy_folder import CopyFolder
    from hopline.engines.ladybug.table_names import DatabaseNaming
    from hopline.engines.ladybug.worker import QueryWorker

MOST_COPIES = 8
MOST_BYTES = 2_000_000_000

# Raise this when copies are built differently, or by a Ladybug that can't read the earlier ones.
_LAYOUT = 1
_LONGEST_BUILD_SECONDS = 600


class CypherCopies:
    """Threads and processes may share the folder. With none, or one that can't be written, a temporary one serves."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._lock = Lock()
        self._scratch: TemporaryDirectory[str] | None = None
        self._worker: QueryWorker | None = None

    def run(
        self,
        token: str,
        access: Access,
        facts: Callable[[], Facts],
        text: str,
        parameters: Mapping[str, Any],
        *,
        timeout: float,
        max_rows: int,
    ) -> QueryRows:
        """`facts` gives what the access sees of the version with this token. It is called only to build a copy."""
        from hopline.engines.ladybug.copy_folder import CopyFolder

        worker = self._the_worker()
        try:
            folder = self._usable_folder()
            copy = CopyFolder(folder / _copy_name(token, access))
            # No later command could finish a build in a temporary folder, so such a build is waited for.
            patience = timeout if folder == self._folder else _LONGEST_BUILD_SECONDS
            naming = copy.naming() or _built(worker, copy, facts, patience)
            with suppress(OSError):
                os.utime(copy.path)
            try:
                return worker.run(
                    copy.database, text, parameters, timeout=timeout, max_rows=max_rows, naming=naming
                )
            except LadybugMissing:
                raise
            except EngineError:
                # It is damaged, or another process has just made room by removing it.
                _remove(copy)
                naming = _built(worker, copy, facts, patience)
                return worker.run(
                    copy.database, text, parameters, timeout=timeout, max_rows=max_rows, naming=naming
                )
        except LadybugMissing as missing:
            raise Refusal(f"Cypher runs on Ladybug. {missing} The other tools work without it.") from None
        except OSError as error:
            raise EngineError(f"The copy of the graph that Cypher runs on can't be kept: {error}") from error

    def discard_all(self) -> None:
        for folder in (self._folder, self._scratch and Path(self._scratch.name)):
            if folder:
                shutil.rmtree(folder, ignore_errors=True)

    def close(self) -> None:
        with self._lock:
            worker, scratch, self._worker, self._scratch = self._worker, self._scratch, None, None
        if worker:
            worker.close()
        if scratch:
            scratch.cleanup()

    def _the_worker(self) -> QueryWorker:
        from hopline.engines.ladybug.worker import QueryWorker

        with self._lock:
            self._worker = self._worker or QueryWorker()
            return self._worker

    def _usable_folder(self) -> Path:
        if (folder := self._folder) is None or not os.access(
            folder if folder.exists() else folder.parent, os.W_OK
        ):
            with self._lock:
                self._scratch = self._scratch or TemporaryDirectory(
                    prefix="hopline-", ignore_cleanup_errors=True
                )
                folder = Path(self._scratch.name)
        folder.mkdir(exist_ok=True)
        return folder


def _copy_name(token: str, access: Access) -> str:
    rules = [sorted(map(repr, each)) for each in (access.nodes, access.edges, access.hidden)]
    return f"{token}-{sha256(ascii([_LAYOUT, rules]).encode()).hexdigest()[:32]}"


def _built(
    worker: QueryWorker, copy: CopyFolder, facts: Callable[[], Facts], seconds: float
) -> DatabaseNaming:
    """Starts the build unless one is under way, and waits for it for so long."""
    has_failed_before = False
    if _is_idle(copy, 0):
        has_failed_before = copy.path.exists() and not any(copy.path.iterdir())
        _make_room(copy)
        is_over = worker.build(copy, facts(), lambda: _is_idle(copy, seconds))
    else:
        is_over = _is_idle(copy, seconds)
    if not is_over:
        warning = " The last attempt failed, so check that the disk has room." if has_failed_before else ""
        raise OutOfTime(
            "Cypher runs on a copy of the graph, which is still being built. The build goes on, "
            f"so try again in a few seconds.{warning}"
        )
    if (naming := copy.naming()) is None:
        _remove(copy)
        raise EngineError("The copy of the graph that Cypher runs on could not be built. Is the disk full?")
    return naming


def _is_idle(copy: CopyFolder, seconds: float) -> bool:
    """Whether no build of it is under way, or the one that is ends in time."""
    from filelock import Timeout

    try:
        with copy.lock().acquire(seconds, poll_interval=0.01):
            return True
    except Timeout:
        return False


def _make_room(arriving: CopyFolder) -> None:
    """Removes the copies that were used longest ago, until the rest are within the bounds."""
    from hopline.engines.ladybug.copy_folder import CopyFolder

    listed = []
    for path in arriving.path.parent.iterdir():
        with suppress(OSError):  # Another process may be making room too.
            if path.is_dir() and path != arriving.path:
                listed.append((path.stat().st_mtime_ns, sum(f.stat().st_size for f in path.iterdir()), path))
    total = 0
    for others, (_, size, path) in enumerate(sorted(listed, reverse=True), 1):
        total += size
        if (others >= MOST_COPIES or total > MOST_BYTES) and _is_idle(CopyFolder(path), 0):
            _remove(CopyFolder(path))


def _remove(copy: CopyFolder) -> None:
    shutil.rmtree(copy.path, ignore_errors=True)
    with suppress(OSError):
        copy.lock_path.unlink()
