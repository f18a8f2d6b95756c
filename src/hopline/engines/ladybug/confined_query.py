"""Runs one query, inside a worker process.

It trusts no guard. Ladybug's read-only mode stops writes to the graph but not to files, so this also takes
only one statement that starts as a read, and can't open a file or a socket while that runs.
"""

from __future__ import annotations

import math
import pickle
import re
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, cast

import ladybug

from hopline.core.errors import EngineError, OutOfTime, Refusal
from hopline.cypher.grammar import parse
from hopline.cypher.query_result import QueryRows
from hopline.cypher.tokens import QueryFault, tokenize
from hopline.engines.ladybug.idioms import advice_on, respelt
from hopline.engines.ladybug.optimiser import settings_for
from hopline.engines.ladybug.returned_values import by_name
from hopline.engines.ladybug.table_names import parameter_name, translated
from hopline.engines.ladybug.worker import GRACE_SECONDS, Job

_READ_STARTS = {"MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CALL"}
_LARGEST_DATABASE = 1 << 38
_LARGEST_REPLY = 64 << 20
_OUT_OF_MEMORY = re.compile(r"bad_alloc|^Buffer manager exception")
_LONGEST_MESSAGE = 400


def load_conversions() -> None:
    """Ladybug imports the modules for its values when it first meets one, when files will be out of reach."""
    for module in ("datetime", "decimal", "inspect", "json", "uuid"):
        __import__(module)


def reply_to(job: Job) -> bytes:
    try:
        with _alarm(job.timeout + 4 * GRACE_SECONDS):
            reply = pickle.dumps(_run(job))
        if len(reply) > _LARGEST_REPLY:
            raise Refusal(f"The result is over {_LARGEST_REPLY >> 20} MB. Return less, or aggregate it.")
    except (Refusal, EngineError, MemoryError) as error:
        return pickle.dumps(error)
    except (
        Exception
    ) as error:  # The driver raises ValueError, TypeError and others for values it can't convert.
        return pickle.dumps(_explained(error))
    return reply


def _explained(error: Exception) -> Exception:
    message = str(error)
    if message.startswith("Interrupted"):
        return OutOfTime()
    if _OUT_OF_MEMORY.search(message):
        return MemoryError()
    if "Too many open files" in message:
        return Refusal("A query can't reach files. Query only what is in the graph.")
    message = re.sub(r" expecting \{.{80,}?\}", "", message)
    return Refusal(f"Ladybug rejected the query: {message[:_LONGEST_MESSAGE]}{advice_on(message)}")


def _run(job: Job) -> QueryRows:
    text, written, settings = _statement(job)
    parameters = {parameter_name(name): _aligned(value) for name, value in job.parameters.items()}
    with _connected(job) as connection, _confined(job.memory_bytes):
        for setting in settings:
            connection.execute(setting)
        connection.set_query_timeout(max(1, math.ceil(job.timeout * 1000)))
        # Given plain text, the driver would run several statements, and splice some parameters into them.
        prepared = ladybug.PreparedStatement(connection, text, parameters)
        if not prepared.is_success():
            raise RuntimeError(prepared.get_error_message())
        with cast("ladybug.QueryResult", connection.execute(prepared, parameters)) as result:
            columns, rows, truncated = (
                result.get_column_names(),
                result.get_n(job.max_rows),
                result.has_next(),
            )
        # Ladybug's own name for count(*) is COUNT_STAR(). Only it knows what a star stands for.
        if written and not any(column.endswith("*") for column in written):
            columns = written
        return QueryRows(columns, by_name(rows, connection, job.naming), truncated)


def _statement(job: Job) -> tuple[str, list[str], list[str]]:
    """The text to run and, if it can be understood, its columns as the query wrote them and the settings it needs."""
    try:
        outline = parse(job.text)
        in_dialect = respelt(outline, job.naming)
        text = translated(in_dialect, job.naming, job.parameters, job.max_rows + 1)
        return text, outline.columns, list(settings_for(in_dialect))
    except QueryFault:
        pass
    try:
        first, *rest = tokenize(job.text)
    except QueryFault as fault:
        raise Refusal(str(fault)) from None
    is_setting = first.key == "CALL" and any(token.key == "=" for token in rest[:2])
    if first.key not in _READ_STARTS or is_setting:
        raise Refusal("Only a query that reads the graph can run. Start it with MATCH.")
    return job.text, [], []


def _aligned(value: Any) -> Any:
    """Ladybug binds the maps in a list by position, so each needs the same keys in the same order."""
    if isinstance(value, Mapping):
        return {key: _aligned(value[key]) for key in sorted(value)}
    if not isinstance(value, list | tuple):
        return value
    blank = {key: None for item in value if isinstance(item, Mapping) for key in item}
    return [_aligned({**blank, **item} if isinstance(item, Mapping) else item) for item in value]


@contextmanager
def _connected(job: Job) -> Iterator[ladybug.Connection]:
    try:
        database = ladybug.Database(
            job.database, read_only=True, buffer_pool_size=job.memory_bytes, max_db_size=_LARGEST_DATABASE
        )
    except RuntimeError as error:
        raise EngineError(f"Ladybug can't open {job.database}: {error}") from None
    with closing(database), closing(ladybug.Connection(database)) as connection:
        yield connection


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Ends this process if the parent is gone and the engine won't let the listening thread run."""
    alarm = getattr(signal, "alarm", lambda seconds: None)
    alarm(math.ceil(seconds))
    try:
        yield
    finally:
        alarm(0)


@contextmanager
def _confined(memory_bytes: int) -> Iterator[None]:
    """No new file or socket, no core dump, and a bound on the memory that the buffer pool doesn't count."""
    if sys.platform == "win32":
        yield
        return
    import resource

    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_NOFILE: 0}
    status = Path("/proc/self/status")
    if status.exists() and (mapped := re.search(r"VmData:\s*(\d+) kB", status.read_text())):
        limits[resource.RLIMIT_DATA] = int(mapped[1]) * 1024 + memory_bytes
    with ExitStack() as restored:
        for kind, limit in limits.items():
            soft, hard = resource.getrlimit(kind)
            resource.setrlimit(kind, (limit if soft == resource.RLIM_INFINITY else min(limit, soft), hard))
            restored.callback(resource.setrlimit, kind, (soft, hard))
        yield
