"""The `sources:` section of the configuration."""

from __future__ import annotations

import codecs
from typing import Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from hopline.sources.discovery_options import ConventionTable, Corrections


class _Section(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, validate_by_name=True, defer_build=True
    )


class ForeignKey(_Section):
    """A foreign key: an edge from the row's node to the node whose key is in a column."""

    type: str
    """The type of the edge."""
    label: str
    """The label of the node whose key is in the column."""
    reverse: bool = False
    """Point the edge at the row's node, and not away from it."""
    separator: str | None = Field(None, min_length=1)
    """What divides several keys in one cell."""


class KeyColumn(_Section):
    column: str
    """The column that holds the node's key."""
    label: str
    """That node's label."""


class TableMapping(_Section):
    """What a row of an ordinary table is: a node (`label` and `key`) or an edge (`type`, `from` and `to`)."""

    label: str | None = None
    """For a table of nodes, their label."""
    key: str | tuple[str, ...] = ()
    """The column that identifies a node. Several are joined with `/`."""
    name: str | None = None
    """The column to show as its name."""
    links: dict[str, ForeignKey] = {}
    """For each column that holds another node's key, the edge to make."""
    type: str | None = None
    """For a table of edges, their type."""
    source: KeyColumn | None = Field(None, alias="from")
    """Where each edge starts."""
    target: KeyColumn | None = Field(None, alias="to")
    """Where each edge ends."""
    properties: tuple[str, ...] | None = None
    """The columns to keep. By default, all that have no other use."""

    @model_validator(mode="after")
    def _is_a_node_or_an_edge(self) -> Self:
        node, edge = (self.label, self.key), (self.type, self.source, self.target)
        is_node = all(node) and not any(edge)
        if not is_node and not (all(edge) and not any((*node, self.name, self.links))):
            raise ValueError("Give label and key for a table of nodes, or type, from and to for one of edges")
        return self


class GitOptions(_Section):
    history: bool = True
    """Whether loading a repository's folder reads its history too."""
    folders: dict[str, str | None] = {}
    """The service that each folder or glob holds. `"*"` is the folder's name, null is none, and `.` is the rest."""
    max_commits: int = Field(5_000, ge=1)
    """How many of the latest commits to read."""


class ReadOptions(_Section):
    infer: bool | None = None
    """Make an edge where an address names a service. By default, for all but a Compose or trace file by itself."""
    render: bool = False
    """Run `helm template` and `kubectl kustomize` on a folder's charts and overlays."""
    lock_files: bool = True
    """Read the packages in a folder's lock files. A lock file that is named is always read."""
    root: str | None = None
    """A folder above a Compose file, in which its `include` and `extends` may reach any file."""
    corrections: Corrections = Field(default_factory=Corrections)
    """What discovery got wrong. Each key maps a service to one or more others."""
    conventions: ConventionTable = Field(default_factory=ConventionTable)
    """Rows to add to discovery's table of what frameworks imply."""
    skip_bad_rows: bool = False
    """Leave out rows with the wrong number of cells, or no id."""
    timezone: str | None = None
    """The zone of times that have no offset, such as Europe/Paris."""
    date_order: Literal["dmy", "mdy"] | None = None
    """How to read 03/04/2025."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark."""
    encoding: str | None = None
    """The encoding of files that are not Unicode. By default, Windows-1252."""
    dependant: Literal["parent", "child"] | None = None
    """In a table of `parent` and `child`, the one that needs the other."""
    namespace: str | None = None
    """A Kubernetes or Backstage namespace whose things go by their bare names, as those in `default` do."""
    aliases: dict[str, str] = {}
    """Another name, and the one to use for it. Either may start with `Label:`."""
    tables: dict[str, TableMapping] = {}
    """What a row of an ordinary table is, by the file's name or a glob."""
    exclude: tuple[str, ...] = ()
    """What to pass over in a folder, written as in a .gitignore at its top."""
    git: GitOptions = Field(default_factory=GitOptions)
    """How a repository's history is read."""

    @field_validator("timezone")
    @classmethod
    def _is_a_zone(cls, name: str | None) -> str | None:
        if name is not None and find_zone(name) is None:
            raise ValueError(f"{name!r} is not a time zone. Use a name such as Europe/Paris or UTC")
        return name

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, name: str | None) -> str | None:
        try:
            "".encode(name or "utf-8")
        except LookupError:
            raise ValueError(f"{name!r} is not an encoding. Use a name such as cp1251 or shift_jis") from None
        return name and codecs.lookup(name).name

    @field_validator("aliases")
    @classmethod
    def _lead_somewhere(cls, aliases: dict[str, str]) -> dict[str, str]:
        for alias, name in aliases.items():
            if name in aliases:
                raise ValueError(f"{alias} stands for {name}, which is an alias too. Give the final name")
        return aliases


def find_zone(name: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None
