"""The process behind `QueryWorker`. It takes pickled jobs on standard input and answers on standard output."""

from __future__ import annotations

import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock, Thread

from hopline.core.errors import EngineError
from hopline.engines.ladybug.availability import LadybugMissing, require_ladybug
from hopline.engines.ladybug.worker import STARTED, BuildJob, Job

_building = Lock()


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever the engine prints must stay out of the replies.

    def send(reply: bytes) -> None:
        replies.write(reply)
        replies.flush()

    try:
        require_ladybug()
    except LadybugMissing as missing:
        send(pickle.dumps(missing))
        return
    from hopline.engines.ladybug.confined_query import load_conversions, reply_to

    jobs: SimpleQueue[Job | BuildJob] = SimpleQueue()
    Thread(target=_listen, args=(jobs,), daemon=True).start()
    load_conversions()
    send(pickle.dumps("ready"))
    while True:
        job = jobs.get()
        send(pickle.dumps(_build(job, send)) if isinstance(job, BuildJob) else reply_to(job))
        del job  # A build's facts may be large.


def _listen(jobs: SimpleQueue[Job | BuildJob]) -> None:
    """The pipe closes when the parent dies, however it dies. That ends a query at once, and a build once it is done."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        with _building:
            os._exit(0)


def _build(job: BuildJob, send: Callable[[bytes], None]) -> EngineError | str:
    from filelock import Timeout

    from hopline.engines.ladybug.copy_builder import build_copy

    try:
        with _building, suppress(Timeout), job.copy.lock().acquire(timeout=0):
            send(pickle.dumps(STARTED))
            if job.copy.naming() is None:
                build_copy(job.copy, job.facts)
            return "built"
    except EngineError as error:
        return error
    # Another process got in first, so the parent waits for that one.
    send(pickle.dumps(STARTED))
    return "built by another"


if __name__ == "__main__":
    main()
