"""Dependencies that a pack or the configuration forbids, for `hopline risk`."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from hopline.core.filters import matches, parse_filter
from hopline.core.values import Properties


class ForbiddenEdge(BaseModel):
    """One item of `forbid:`. Each end is a filter on a service's properties and its `owner`. One that is left out
    matches all.

    Example:
        forbid:
          - {from: {tier: 1}, to: {tier: {ge: 3}}, reason: Tier 1 may not need tier 3.}
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    dependant: dict[str, Any] = Field({}, alias="from")
    """A filter on the service that depends. By default, every service."""
    needed: dict[str, Any] = Field({}, alias="to")
    """A filter on the service that it needs. By default, every service."""
    reason: str | None = None
    """Shown beside each dependency that breaks the rule."""

    @field_validator("dependant", "needed")
    @classmethod
    def _is_a_filter(cls, where: dict[str, Any]) -> dict[str, Any]:
        parse_filter(where)
        return where

    @property
    def properties(self) -> list[str]:
        """Those that either end tests."""
        return [*self.dependant, *self.needed]

    def forbids(self, dependant: Properties, needed: Properties) -> bool:
        """Whether a node with the first properties may not depend on one with the second."""
        return matches(parse_filter(self.dependant), dependant) and matches(parse_filter(self.needed), needed)
