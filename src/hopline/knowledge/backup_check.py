"""Checks a record from a backup before it is stored: once there, a damaged one stops every read of its kind."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from hopline.core.errors import HoplineError
from hopline.core.records import Record


def check_record(record: Record) -> None:
    """Raises `HoplineError` if it is damaged. A kind that this release doesn't know is left to one that does."""
    # Every load imports this module, and few restore anything.
    from hopline.knowledge.action_runs import ActionRun
    from hopline.knowledge.memory_records import Memory
    from hopline.knowledge.proposal_records import Proposal
    from hopline.knowledge.task_records import StoredTask

    for model in (Memory, Proposal, StoredTask, ActionRun):
        if record.kind == model.KIND:
            value = model.of(record)
            if value.filed_under != record.subject:
                raise HoplineError(f"The {record.kind} {record.id} is damaged: see its subject.")
            if _has_time_without_offset(value):
                raise HoplineError(f"The {record.kind} {record.id} is damaged: a time in it has no offset.")


def _has_time_without_offset(value: Any) -> bool:
    """In the fields of a model and its parts. Mappings hold the user's own values, which are never compared."""
    if isinstance(value, BaseModel):
        value = [field for _, field in value]
    if isinstance(value, list):
        return any(map(_has_time_without_offset, value))
    return isinstance(value, datetime) and value.tzinfo is None
