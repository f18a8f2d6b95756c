"""The record of one run of an action."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from hopline.knowledge.record_models import Keyed


class ActionRun(Keyed):
    """Stored before the handler starts, so that after a crash a key can't start it again."""

    KIND = "action"

    action: str
    target: str | None
    by: str | None
    at: datetime
    ended: bool = False
    output: Any = None
    failure: str | None = None
