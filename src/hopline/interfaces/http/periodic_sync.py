"""Keeps a served graph fresh."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from hopline.core.errors import HoplineError
from hopline.graph.graph import Graph
from hopline.graph.internals import runtime_of
from hopline.traversal.plans.periods import duration

_log = logging.getLogger("hopline")


@contextmanager
def syncing(graph: Graph, every: str | None) -> Iterator[None]:
    """Syncs at once and then at this interval, such as `5m`, until the block ends. Reads go on meanwhile."""
    if every is None:
        yield
        return
    try:
        seconds = max(1.0, duration(every).total_seconds())
    except ValueError:
        raise HoplineError(f"--sync takes a duration such as 5m or 1h, not '{every}'.") from None
    runtime = runtime_of(graph)
    is_kept = runtime.location.root or "://" in runtime.location.name
    if not is_kept or not runtime.owned_tenant("sync").facts.writable:
        raise HoplineError(
            "--sync needs a graph that can be loaded into. Run 'hopline load' first, and serve that."
        )
    stop = Event()

    def repeat() -> None:
        while not stop.is_set():
            _sync(graph)
            stop.wait(seconds)

    # A load is all or nothing, so the process needn't wait for one as it exits.
    Thread(target=repeat, name="hopline-sync", daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def _sync(graph: Graph) -> None:
    try:
        report = graph.sync()
        for warning in report.warnings:
            _log.warning("%s", warning)
        for name, cause in report.stale.items():
            _log.warning("%s is stale. %s", name, cause)
    except HoplineError as error:
        _log.error("The sync failed. %s", error)
    except Exception:  # Such as a plugin's fault. The next round must still run.
        _log.exception("The sync failed.")
