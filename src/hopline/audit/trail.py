"""What goes into the audit log, and into OpenTelemetry spans."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from hopline.audit.log import AuditLog
from hopline.audit.redaction import redacted
from hopline.core.policy import Caller
from hopline.core.results import Answer, Result

if TYPE_CHECKING:
    from hopline.audit.spans import Spans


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

    def event(self, caller: Caller, event: str, **fields: Any) -> None:
        """Such as a review decision or an action."""
        self._record(caller, event, redacted(fields))

    def call(
        self, caller: Caller, arguments: Mapping[str, Any], result: Result, error: str | None = None
    ) -> None:
        query = result.values.get("query") or arguments.get("query")
        fields = {
            "tool": redacted(result.tool),
            "arguments": redacted(arguments),
            "query": query and redacted(query),
            "outcome": "error" if error else result.outcome,
            "message": (error or result.message) and redacted(error or result.message),
            "rows": len(result.rows),
            "row_ids": _ids(result),
            "total": result.total,
            "truncated": result.truncated,
            "reason": result.reason,
            "graph_version": result.graph_version,
            "duration_ms": result.elapsed_ms,
        }
        self._record(caller, "call", fields)

    def answer(self, caller: Caller, answer: Answer, **fields: Any) -> None:
        verdict = answer.model_dump(include={"outcome", "text", "grounded", "fallback", "model", "stopped"})
        self.event(caller, "answer", **verdict, steps=len(answer.steps), **fields)

    def _record(self, caller: Caller, event: str, fields: dict[str, Any]) -> None:
        entry = {
            "time": datetime.now(UTC).isoformat(),
            "event": event,
            "tenant": caller.tenant,
            "principal": caller.name,
            "run": caller.run,
            "question": caller.question and redacted(caller.question),
            **fields,
        }
        self.log.append(entry)
        if self._spans is not None:
            self._spans.describe(entry)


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
