"""Runs Cypher in processes that can be killed, so that no query can hang, exhaust or crash this one."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import BoundedSemaphore, Lock, Thread, Timer
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple

from hopline.core.errors import EngineError, OutOfTime, Refusal
from hopline.cypher.query_result import QueryRows
from hopline.engines.ladybug.copy_folder import CopyFolder
from hopline.engines.ladybug.table_names import DatabaseNaming

if TYPE_CHECKING:
    from hopline.facts.fact_tables import Facts

DEFAULT_MEMORY_BYTES = 1 << 30
GRACE_SECONDS = 0.5
"""How long Ladybug has to honour its own timeout before the process is killed."""

STARTED = "started"

_MOST_PROCESSES = 4
_LONGEST_START_SECONDS = 60


class Job(NamedTuple):
    database: str
    text: str
    parameters: Mapping[str, Any]
    timeout: float
    max_rows: int
    naming: DatabaseNaming
    memory_bytes: int


class BuildJob(NamedTuple):
    """It is answered twice: once the copy's lock is held, and once the build is over."""

    copy: CopyFolder
    facts: Facts


class QueryWorker:
    """Threads may share one. Processes start when first needed and are kept for later queries."""

    def __init__(self, memory_bytes: int = DEFAULT_MEMORY_BYTES) -> None:
        self._memory_bytes = memory_bytes
        self._slots = BoundedSemaphore(_MOST_PROCESSES)
        self._lock = Lock()
        self._idle: list[_WorkerProcess] = []

    def run(
        self,
        database: Path,
        text: str,
        parameters: Mapping[str, Any],
        *,
        timeout: float,
        max_rows: int,
        naming: DatabaseNaming,
    ) -> QueryRows:
        """The caller must keep writers out. However this ends, the database is closed afterwards."""
        asked = monotonic()
        if timeout <= 0 or not self._slots.acquire(timeout=timeout):
            raise OutOfTime
        try:
            timeout -= monotonic() - asked
            path = str(database.absolute())
            with self._process() as process:
                reply = process.ask(
                    Job(path, text, dict(parameters), timeout, max_rows, naming, self._memory_bytes)
                )
        finally:
            self._slots.release()
        if isinstance(reply, Exception):
            raise reply
        return reply

    def build(self, copy: CopyFolder, facts: Facts, ends_in_time: Callable[[], bool]) -> bool:
        """Builds a copy, and says whether that is over. If not, it goes on, even after this process has ended.

        `ends_in_time` is called once the build has the copy's lock, and waits for it.
        """
        with self._process() as process:
            reply = process.exchange(BuildJob(copy, facts), _LONGEST_START_SECONDS)
            if reply == STARTED:
                if not ends_in_time():
                    process.abandon()
                    return False
                reply = process.exchange(None, _LONGEST_START_SECONDS)
        if isinstance(reply, Exception):
            raise reply
        return True

    def close(self) -> None:
        """Ends the idle processes now, and the busy ones when their queries finish."""
        with self._lock:
            idle, self._idle = self._idle, []
        for process in idle:
            process.end()

    @contextmanager
    def _process(self) -> Iterator[_WorkerProcess]:
        with self._lock:
            pool = self._idle
            pool[:] = [process for process in pool if process.is_usable()]
            kept = pool.pop() if pool else None
        process, reusable = kept or _WorkerProcess(), False
        try:
            yield process
            reusable = True
        finally:
            with self._lock:
                if reusable := reusable and pool is self._idle:
                    pool.append(process)
            if not reusable:
                process.end()


class _WorkerProcess:
    def __init__(self) -> None:
        try:
            self._child = subprocess.Popen(
                # -P keeps files in the current folder from shadowing modules.
                [sys.executable, "-P", "-m", "hopline.engines.ladybug.worker_main"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
                start_new_session=True,
            )
        except OSError as error:
            raise EngineError(f"The process that runs Cypher could not start: {error}") from error
        self._owner = os.getpid()
        self.end = weakref.finalize(self, _end, self._child, self._owner)
        if isinstance(greeting := self.exchange(None, _LONGEST_START_SECONDS), Exception):
            self.end()
            raise greeting
        if greeting is None:
            raise EngineError(
                f"The process that runs Cypher ended at its start, with status {self._child.returncode}."
            )

    def is_usable(self) -> bool:
        # After a fork, the pipes are still the parent's to use.
        return self.end.alive and self._owner == os.getpid() and self._child.poll() is None

    def abandon(self) -> None:
        """Lets it finish its build alone. It then finds its pipes closed, and ends."""
        self.end.detach()
        _close_pipes(self._child)
        Thread(target=self._child.wait, daemon=True).start()

    def ask(self, job: Job) -> QueryRows | Exception:
        started = monotonic()
        reply: QueryRows | Exception | None = self.exchange(job, job.timeout + GRACE_SECONDS)
        if isinstance(reply, MemoryError):
            raise Refusal(
                f"The query needs more than the {job.memory_bytes >> 20:,} MB of memory that it may use. "
                "Match fewer rows, or aggregate them."
            )
        if reply is not None:
            return reply
        if monotonic() - started >= job.timeout:
            raise OutOfTime
        raise Refusal(
            "The query crashed the engine or used up its memory. The graph is unharmed. "
            "Match fewer rows, or write the query another way."
        )

    def exchange(self, job: Job | BuildJob | None, seconds: float) -> Any:
        """The child's next message, or None if it died or had to be killed first."""
        assert self._child.stdin
        assert self._child.stdout
        killer = Timer(seconds, self._child.kill)
        killer.daemon = True
        killer.start()
        try:
            if job is not None:
                pickle.dump(job, self._child.stdin, pickle.HIGHEST_PROTOCOL)
                self._child.stdin.flush()
            return pickle.load(self._child.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.end()
            return None
        finally:
            killer.cancel()


def _end(child: subprocess.Popen[bytes], owner: int) -> None:
    if owner == os.getpid():
        child.kill()
        child.wait()
    _close_pipes(child)


def _close_pipes(child: subprocess.Popen[bytes]) -> None:
    for pipe in (child.stdin, child.stdout):
        assert pipe
        with suppress(OSError):
            pipe.close()
