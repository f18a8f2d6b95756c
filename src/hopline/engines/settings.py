"""The `engine:` section of the configuration."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict


class EngineSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
