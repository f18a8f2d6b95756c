"""The words that tools' arguments share with stored records. Every call imports this, so it holds nothing else."""

from __future__ import annotations

from typing import Literal

MemoryKind = Literal["finding", "episode", "procedure", "preference"]
MemoryScope = Literal["task", "user", "tenant"]
Change = Literal["add", "retract"]
TaskStatus = Literal["open", "claimed", "done", "cancelled"]

# How a graph describes actions.
ACTION = "Action"
REQUIRES = "REQUIRES"
CAN_APPROVE = "CAN_APPROVE"
MEMBER_OF = "MEMBER_OF"
