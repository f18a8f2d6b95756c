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

    A sign is a library in a build file, an annotation, or a setting's dotted key, alone or with
    `=true` or `=false`.

    Example:
        >>> Convention(images=["flagd"], clients=["*flagd*"], ports=[8013]).ports
        (8013,)
    """

    images: _Names = ()
    """The images that run one, by their last part or in full, without a tag."""
    signs: _Names = ()
    """What shows that a unit's own code is one."""
    enabled_by: _Names = ()
    """The annotations that switch one on. Where a unit's main class is there to read, only these count."""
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
    fronts: _Names = ()
    """The signs of a unit that it sends traffic to, such as Traefik's labels."""
    shared: bool = False
    """Whether its clients share one. If two have a client and no file defines the server, it is added as undeclared."""
    serves_settings: bool = False
    """Whether a file of its that is named after another unit is that unit's configuration."""


class ConventionTable(_Written):
    """Rows to add to the bundled conventions. `sources/discovery/conventions.yaml` has an example of each field."""

    servers: dict[str, Convention] = {}
    """Kinds of server, by name. A row replaces the bundled one of its name."""
    address_keys: _Names = ()
    """Keys under which a bare word is a host. A key is matched as its words joined by underscores."""
    ignored_keys: _Names = ()
    """Keys whose hosts the unit doesn't need, such as `*allowed_origins`."""
    url_only_keys: _Names = ()
    """Keys under which only a whole URL counts, such as `*image`."""
    connecting_calls: _Names = ()
    """Functions and annotations whose argument is an address, if it is a service's name."""
    telemetry_keys: _Names = ()
    """Keys whose hosts take spans, logs or metrics."""
    framework_keys: _Names = ()
    """Keys that a framework reads, so that they count for a unit whose files never mention them."""
    names_in_keys: _Names = ()
    """Regular expressions for a setting's key, whose one group is a service's name."""
    names_in_code: _Names = ()
    """Regular expressions for source code, whose one group is a service's name."""
    service_signs: _Names = ()
    """Signs that a unit does work of its own, so that a dashboard built into it doesn't make it a monitor."""
    store_words: _Names = ()
    """The last words of the names of stores, as `db` is of `orders-db`."""
    team_labels: _Names = ()
    """Labels, annotations and tags whose value is the owning team."""
    operators: dict[str, _Names] = {}
    """Each `Kind.group` that an operator runs something for, with the endings of its host names."""
    terraform_services: _Names = ()
    """The types of Terraform resource that run or hold something. The rest are plumbing."""
    terraform_setup: _Names = ()
    """The sources of Terraform modules that only prepare an account, and so are plumbing."""
    terraform_attachments: dict[str, _Names] = {}
    """The types of resource that join one thing to another, each with the arguments that name the one in need."""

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
