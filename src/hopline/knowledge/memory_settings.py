"""The `memory:` section of the configuration."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict, Field


class MemorySettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    keep_answers: bool = False
    """Keep each question as an episode, and each grounded answer as a finding."""
    keep_days: float = Field(30, gt=0, le=36_500)
    """How long those last."""
