"""The `engine:` section of the configuration. Passwords have no place in it."""

from __future__ import annotations

from pydantic import BaseModel, ConfigDict, Field


class _EngineSection(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class LabelSettings(_EngineSection):
    """The properties that name and identify the nodes of one label, in a graph that Hopline didn't make."""

    name: str | None = None
    """The property that names its nodes."""
    key: str | None = None
    """The property that identifies its nodes."""


class EngineSettings(_EngineSection):
    labels: dict[str, LabelSettings] = {}
    """For another program's graph, how to read each label. A node with several goes by the first of these."""
    replicas: tuple[str, ...] = ()
    """`HOST:PORT` of each FalkorDB replica to read from."""
    ca_file: str | None = None
    """The certificates to trust for TLS, in place of the system's."""
    schema_seconds: float = Field(60, ge=0, allow_inf_nan=False)
    """How long a schema that was read from a server is kept."""
    wait_seconds: float = Field(60, gt=0, allow_inf_nan=False)
    """The longest wait for one statement of a load, an export or schema discovery."""
