"""Picks entries out of the audit log."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from hopline.audit.log import AuditLog
from hopline.audit.trail import BEGIN
from hopline.core.policy import Caller

Entry = dict[str, Any]


def search(
    log: AuditLog,
    reader: Caller,
    fields: Mapping[str, str | None],
    *,
    entity: str | None = None,
    since: datetime | None = None,
    last: int | None = None,
) -> list[Entry]:
    """The last entries whose fields have these values, oldest first. A principal gets only their own."""
    wanted = [(name, value) for name, value in fields.items() if value is not None]
    if reader.principal is not None:
        wanted += [("principal", reader.principal.name), ("tenant", reader.tenant)]
    found = (
        entry
        for entry in _without_finished_beginnings(log)
        if all(entry.get(name) == value for name, value in wanted)
        and (entity is None or _returned(entry, entity))
        and (since is None or datetime.fromisoformat(entry["time"]) >= since)
    )
    return list(deque(found, last))


def _without_finished_beginnings(log: AuditLog) -> Iterator[Entry]:
    """The line that comes before a write is shown only where no line says how the write ended."""
    finished = {entry["begun"] for entry in log.entries(holding=b'"begun":') if "begun" in entry}
    return (entry for entry in log.entries() if entry["event"] != BEGIN or entry["write"] not in finished)


def _returned(entry: Entry, entity: str) -> bool:
    return any(entity in (row_id, row_id.partition(":")[2]) for row_id in entry.get("row_ids", ()))
