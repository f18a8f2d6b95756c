"""The conventions and corrections that users write, in hopline.yaml or in a plugin."""

from __future__ import annotations

import re
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, field_validator

_Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class _Written(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, defer_build=True)


class Convention(_Written):
    """A kind of server: how to tell one, and how to tell its clients. Each pattern is a glob.

    A sign is a library in a build file, an `@Enable...` annotation, or a setting's dotted key, alone or with
    `=true` or `=false`.

    Example:
        >>> Convention(images=["flagd"], clients=["*flagd*"], ports=[8013]).ports
        (8013,)
    """

    images: _Names = ()
    """The images that run one, by their last part or in full, without a tag."""
    signs: _Names = ()
    """What shows that a unit's own code is one."""
    clients: _Names = ()
    """The signs of a unit that needs one."""
    unless: _Names = ()
    """The signs that switch the convention off for a unit."""
    ports: tuple[int, ...] = ()
    """Where it usually listens, for addresses that say `localhost`."""
    telemetry: tuple[Literal["receives", "scrapes", "shows"], ...] = ()
    """What it does with spans, logs or metrics."""
    reaches: _Names = ()
    """It calls all that registers with these kinds, or `everything`, if it has no routes of its own."""
    serves_settings: bool = False
    """Whether a file of its that is named after another unit is that unit's configuration."""


class ConventionTable(_Written):
    """Rows to add to the bundled conventions. `sources/discovery/conventions.yaml` has an example of each field."""

    servers: dict[str, Convention] = {}
    """Kinds of server, by name: how to tell one, and how to tell its clients. Each pattern is a glob."""
    address_keys: _Names = ()
    """Globs for the keys under which a bare word is a host."""
    ignored_keys: _Names = ()
    """Globs for the keys whose host is not a dependency, such as allowed origins."""
    telemetry_keys: _Names = ()
    """Globs for the keys whose host takes telemetry."""
    names_in_keys: _Names = ()
    """Regular expressions whose one group finds a service's name in a key."""
    names_in_code: _Names = ()
    """Regular expressions whose one group finds a service's name in source code."""
    team_labels: _Names = ()
    """The labels that name a service's owner."""
    operators: dict[str, _Names] = {}
    """For each kind of object that an operator runs, the endings of the host names that it gets."""
    terraform_services: _Names = ()
    """The Terraform resources that run or hold something. The rest are plumbing."""

    @field_validator("names_in_keys", "names_in_code")
    @classmethod
    def _have_one_group(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        for pattern in patterns:
            try:
                groups = re.compile(pattern).groups
            except re.error as error:
                raise ValueError(f"{pattern} is no regular expression: {error}") from None
            if groups != 1:
                raise ValueError(f"{pattern} needs exactly one group, around the service's name")
        return patterns


class Corrections(_Written):
    """What discovery got wrong. Each field maps a service to one or more others.

    Example:
        >>> Corrections(add={"web": "billing"}, same={"billing": ["billing-v2"]}).add
        {'web': ('billing',)}
    """

    add: dict[str, _Names] = {}
    """What it needs, though no file says so."""
    drop: dict[str, _Names] = {}
    """What it doesn't need, though a file seems to say so."""
    same: dict[str, _Names] = {}
    """Its other names."""
