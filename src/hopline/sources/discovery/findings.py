"""What the readers of deployment and build files report, before any of it is matched up.

Paths are absolute here, with forward slashes. They become relative when the sources are made.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

from hopline.core.batches import End, Node
from hopline.sources.discovery.spellings import key_words
from hopline.sources.file import File
from hopline.sources.vocabulary import DEPENDS_ON, SERVICE


class Platform(IntEnum):
    """Where a unit is defined. Of several definitions, the earliest here gives the unit its key."""

    COMPOSE = 1
    KUBERNETES = 2
    ASPIRE = 3
    GITOPS = 4
    HELM = 5
    CODE = 6
    TERRAFORM = 7


class Place(NamedTuple):
    """A line of a file."""

    path: str
    line: int


class Setting(NamedTuple):
    """A key and its value. Nested keys are joined with dots. The value is never stored."""

    key: str
    value: str
    place: Place


@dataclass(frozen=True)
class Address:
    """A place where a file may name a unit."""

    host: str
    via: str
    """The name of the setting that holds it."""
    place: Place
    port: int | None = None
    certain: bool = False
    """Whether it is plainly an address, as a URL is. Only those are reported if they match nothing."""
    by_name: bool = False
    """Whether `host` is only part of a name, as `cart` is of `CART_URL`, and so may be matched loosely."""
    variable: str | None = None
    """The environment variable that takes its place when it is set, or the constant that holds it."""
    is_constant: bool = False
    """Whether it is declared in a way that only code which names it can use."""


@dataclass
class Clues:
    """What some files say about the unit that they belong to."""

    addresses: list[Address] = field(default_factory=list)
    signs: dict[str, Place] = field(default_factory=dict)
    """What conventions look for, in lower case: libraries, annotations and the keys of settings."""
    ports: set[int] = field(default_factory=set)
    """Those that the files tell the unit to listen on."""
    names: dict[str, str] = field(default_factory=dict)
    """The settings and constants whose value is one word, by the words of their keys."""
    looked_up: list[tuple[str, Place]] = field(default_factory=list)
    """Those that code takes a service's name from, as `@FeignClient("${cart.name}")` does."""

    def look_up(self, names: Mapping[str, str]) -> None:
        """Makes an address of each that these give a value for."""
        wanted, self.looked_up = self.looked_up, []
        for key, place in wanted:
            if name := names.get(key_words(key)):
                self.addresses.append(Address(name.lower(), key, place))
            else:
                self.looked_up.append((key, place))

    def add(self, other: Clues) -> None:
        self.names |= other.names
        self.looked_up += other.looked_up
        self.addresses += other.addresses
        self.ports |= other.ports
        for sign, place in other.signs.items():
            self.signs.setdefault(sign, place)


class NamedSettings(NamedTuple):
    """Addresses that belong to no unit until one asks for them by name."""

    name: str
    addresses: list[Address]
    users: list[str]
    """The names of the units that they are for, where that is stated."""


@dataclass(eq=False)
class Definition:
    """One file's word that a unit exists, what it is called and which files are its own."""

    name: str
    platform: Platform
    place: Place
    variant: str
    """The deployment that it is part of. Two names in one deployment are two units."""
    key: str = ""
    namespace: str | None = None
    aliases: list[str] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)
    """Host names that reach it, and that nobody would ask for it by."""
    images: list[str] = field(default_factory=list)
    product: str | None = None
    """What it runs, where that is said with no image."""
    ports: set[int] = field(default_factory=set)
    published_ports: set[int] = field(default_factory=set)
    """Those that reach it as `localhost` on a developer's machine."""
    folder: str | None = None
    """Where its code is."""
    working_folder: str | None = None
    """The folder that is mounted where it starts. If that holds a program, it runs that."""
    reads: list[str] = field(default_factory=list)
    """Files and folders of configuration, which are searched for addresses."""
    manifests: list[str] = field(default_factory=list)
    """Files and folders that define it, beside the one in `place`."""
    variables: set[str] = field(default_factory=set)
    """The environment variables that it is given a value for."""
    labels: list[Setting] = field(default_factory=list)
    clues: Clues = field(default_factory=Clues)
    properties: dict[str, Any] = field(default_factory=dict)
    file: File | None = None
    """The file whose source asserts it. With none, the folder's source does."""

    def __post_init__(self) -> None:
        self.key = self.key or self.name

    @property
    def end(self) -> End:
        return End(SERVICE, self.key)


@dataclass(frozen=True)
class Link:
    """An edge. Its ends may be any of the keys that a unit is defined under."""

    source: End
    target: End
    place: Place
    properties: dict[str, Any] = field(default_factory=dict)
    file: File | None = None
    """The file whose source asserts it. With none, the folder's source does."""
    type: str = DEPENDS_ON


@dataclass
class Findings:
    """All that the readers found in one load."""

    definitions: list[Definition] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    plumbing: list[tuple[Node, File | None]] = field(default_factory=list)
    """Nodes that are no units, such as a ConfigMap, and the file whose source asserts each."""
    sources: dict[File, list[str]] = field(default_factory=dict)
    """Each file that is a source, and the names of the files that it is made of."""
    used: set[str] = field(default_factory=set)
    """Files that describe a deployment. They are not searched again as one unit's configuration."""
    applied_namespaces: set[str] = field(default_factory=set)
    """Namespaces that Kustomize, Flux or Argo CD put objects in, so that their manifests needn't name one."""
    built_images: dict[str, str] = field(default_factory=dict)
    """The folder that each image is built from."""
    named_settings: list[NamedSettings] = field(default_factory=list)
    unrendered: list[str] = field(default_factory=list)
    """Helm charts that were read only as text."""


def infers(file: File | None) -> bool:
    """Whether a file's source gets inferred edges. By default all do, but a Compose file named by itself."""
    if file is None:
        return True
    if file.options.infer is None:
        return not (file.named and file.format == "compose")
    return file.options.infer
