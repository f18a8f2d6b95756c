"""What goes into the audit log, and into OpenTelemetry spans."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from hopline.audit.log import AuditLog
from hopline.audit.redaction import redacted
from hopline.core.errors import HoplineError
from hopline.core.policy import Caller
from hopline.core.results import Answer, Result

if TYPE_CHECKING:
    from hopline.audit.telemetry import Spans


BEGIN = "begin"
_ROOM_FOR_IDS = 64_000


class Trail:
    def __init__(self, log: AuditLog, spans: Spans | None = None) -> None:
        self.log, self._spans = log, spans

    @contextmanager
    def span(self, operation: str, name: str) -> Iterator[None]:
        """What is recorded inside describes this span. `operation` is `execute_tool` or `invoke_agent`."""
        if self._spans is None:
            yield
        else:
            with self._spans.span(operation, name):
                yield

    def event(self, caller: Caller, event: str, begun: str | None = None, **fields: Any) -> None:
        """Such as a review decision or an action. For a write, `begun` is what `begin` gave."""
        self._record(caller, event, {name: redacted(value) for name, value in fields.items()}, begun)

    def begin(self, caller: Caller, doing: str, **fields: Any) -> str:
        """Records a write before it is made, so that one which can't be recorded never takes effect."""
        begun = os.urandom(6).hex()
        self.event(caller, BEGIN, doing=doing, write=begun, **fields)
        return begun

    @contextmanager
    def write(self, caller: Caller, event: str, **fields: Any) -> Iterator[dict[str, Any]]:
        """Records a write before it is made, and again after it, with what is put in the mapping."""
        begun = self.begin(caller, event, **fields)
        try:
            yield fields
        except Exception as error:
            message = str(error) or type(error).__name__
            self.event(caller, event, begun, outcome="error", message=message, **fields)
            raise
        self.event(caller, event, begun, **fields)

    def call(
        self,
        caller: Caller,
        arguments: Mapping[str, Any],
        result: Result,
        error: str | None = None,
        begun: str | None = None,
    ) -> None:
        query = result.values.get("query") or arguments.get("query")
        fields = {
            "tool": redacted(result.tool),
            "arguments": redacted(arguments),
            "query": query and redacted(query),
            "outcome": "error" if error else result.outcome,
            "message": (error or result.message) and redacted(error or result.message),
            "rows": len(result.rows),
            "row_ids": _within_room(_ids(result)),
            "total": result.total,
            "truncated": result.truncated,
            "reason": result.reason,
            "graph_version": result.graph_version,
            "duration_ms": result.elapsed_ms,
        }
        self._record(caller, "call", fields, begun)

    def answer(self, caller: Caller, answer: Answer, **fields: Any) -> None:
        verdict = answer.model_dump(include={"outcome", "text", "grounded", "fallback", "model", "stopped"})
        self.event(caller, "answer", **verdict, steps=len(answer.steps), **fields)

    def _record(self, caller: Caller, event: str, fields: dict[str, Any], begun: str | None) -> None:
        entry = {
            "time": datetime.now(UTC).isoformat(),
            "event": event,
            "tenant": caller.tenant,
            "principal": caller.name,
            "holder": caller.holder,
            "run": caller.run,
            "question": caller.question and redacted(caller.question),
            **fields,
        }
        try:
            self.log.append({**entry, "begun": begun} if begun else entry)
        except HoplineError as error:
            if not begun:
                raise
            # The write has its line and has taken effect. An error now would tell the caller that it hadn't.
            logging.getLogger("hopline").error("%s", error)
        if self._spans is not None:
            self._spans.describe(entry)


def _within_room(ids: list[str]) -> list[str]:
    while len("".join(ids)) > _ROOM_FOR_IDS:
        ids = ids[: len(ids) // 2]
    return ids


def _ids(result: Result) -> list[str]:
    """The rows' ids. A row of a Cypher query has none, but the nodes in its columns do."""
    ids = []
    for row in result.rows:
        if isinstance(row.get("id"), str) and "path" in row:
            ids.append(row["id"])
        else:
            ids += (
                cell["id"]
                for cell in row.values()
                if isinstance(cell, dict) and "id" in cell and "label" in cell
            )
    return ids
