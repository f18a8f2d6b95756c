"""Puts a Compose project's services together from its files: overlays, `extends` and `include`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from hopline.files.documents import Document
from hopline.files.text import MEGABYTE, TextFile
from hopline.sources.file import File
from hopline.sources.readers.compose_shape import COMPOSE_KEYS, holds_services
from hopline.sources.shapes import Several, Shape, short_for

_VARIABLE = re.compile(r"\$(?:(\$)|(\w+)|\{(\w+)(?::?([-+?])((?:[^{}]|\{[^{}]*\})*))?\})")
_LONGEST_VALUE = 65_536


def _pairs(value: Any) -> Any:
    """`[A=1, B]` as `{A: 1, B: None}`."""
    if isinstance(value, list):
        return {
            name: text if equals else None
            for name, equals, text in (str(item).partition("=") for item in value)
        }
    return (
        {name: text if text is None else str(text) for name, text in value.items()}
        if isinstance(value, dict)
        else value
    )


def _keyed(value: Any) -> Any:
    """`[a, b]` as `{a: None, b: None}`."""
    if isinstance(value, list) and all(isinstance(item, str | int) for item in value):
        return dict.fromkeys(map(str, value))
    if isinstance(value, list) or not isinstance(value, str | dict):
        raise ValueError("Give a list of names, or a mapping from names to settings")
    return {value: None} if isinstance(value, str) else value


class Dependency(Shape):
    condition: str | None = None
    required: str | bool = True


class _Network(Shape):
    aliases: Several[str] = []


class _Extends(Shape):
    service: str
    file: str | None = None


class _Path(Shape):
    path: Several[str]


class Service(Shape):
    image: str | None = None
    container_name: str | None = None
    hostname: str | None = None
    depends_on: Annotated[dict[str, Dependency], BeforeValidator(_keyed)] = {}
    links: Several[str] = []
    volumes_from: Several[str] = []
    network_mode: str | None = None
    net: str | None = None
    ipc: str | None = None
    pid: str | None = None
    profiles: Several[str] = []
    networks: Annotated[dict[str, _Network], BeforeValidator(_keyed)] = {}
    labels: Annotated[dict[str, str | None], BeforeValidator(_pairs)] = {}
    environment: Annotated[dict[str, str | None], BeforeValidator(_pairs)] = {}
    env_file: Several[Annotated[_Path, short_for("path")]] = []
    extends: Annotated[_Extends, short_for("service")] | None = None

    def overlaid(self, later: Service, replaced: Mapping[str, str]) -> Service:
        """Mappings and lists are merged, unless the later one is tagged `!override` or `!reset`."""
        changes = {}
        for name in later.model_fields_set | (replaced.keys() & Service.model_fields.keys()):
            old, new = getattr(self, name), getattr(later, name)
            if replaced.get(name) == "!reset":
                new = Service.model_fields[name].default
            elif replaced.get(name) != "!override" and isinstance(new, dict | list):
                new = old | new if isinstance(new, dict) else old + new
            changes[name] = new
        return self.model_copy(update=changes)


class _ComposeFile(Shape):
    services: dict[str, Service] = {}
    include: Several[Annotated[_Path, short_for("path")]] = []


@dataclass(eq=False)
class _Layer:
    """One YAML document. Those of a file overlay each other, as files do."""

    file: File
    document: Document
    content: _ComposeFile


@dataclass
class Project:
    variables: Mapping[str, str]
    """From the `.env` file. The process's own environment is never read."""
    services: dict[str, Service] = field(default_factory=dict)
    pulled_in: set[Path] = field(default_factory=set)
    """The files reached through `include` or `extends`."""
    _parsed: dict[Path, list[_Layer]] = field(default_factory=dict)

    @classmethod
    def of(cls, files: list[File]) -> Project:
        project = cls(read_variables(files[0].beside(".env")))
        for file in files:
            project._add(file, ())
        return project

    def _add(self, file: File, including: tuple[Path, ...]) -> None:
        for layer in self._layers(file):
            self._add_includes(layer, (*including, file.path))
            self._add_services(layer)

    def _add_includes(self, layer: _Layer, including: tuple[Path, ...]) -> None:
        for position, include in enumerate(layer.content.include):
            for reference in include.path:
                other = self._reach(layer, reference, "include", position)
                if other and other.path in including:
                    raise layer.document.error(f"Including {reference} leads back here.", "include", position)
                if other and other.path not in self.pulled_in:
                    self.pulled_in.add(other.path)
                    self._add(other, including)

    def _add_services(self, layer: _Layer) -> None:
        for name in layer.content.services:
            tag = _tags(layer.document.value["services"]).get(name)
            earlier = self.services.pop(name, None)
            if tag != "!reset":
                service = self._extended(layer, name, ())
                if earlier is not None and tag != "!override":
                    service = _overlay(earlier, service, layer.document, name)
                self.services[name] = service

    def _layers(self, file: File) -> list[_Layer]:
        if file.path not in self._parsed:
            documents = map(_in_current_layout, file.documents())
            self._parsed[file.path] = [_Layer(file, one, one.parse(_ComposeFile)) for one in documents]
        return self._parsed[file.path]

    def _extended(self, layer: _Layer, name: str, extending: tuple[tuple[_Layer, str], ...]) -> Service:
        service, where = layer.content.services[name], ("services", name, "extends")
        if service.extends is None:
            return service
        if (layer, name) in extending:
            raise layer.document.error(f"{name} ends up extending itself.", *where)
        other = self._reach(layer, service.extends.file, *where) if service.extends.file else layer.file
        if other is None:
            return service
        if other.path != layer.file.path:
            self.pulled_in.add(other.path)
        base = service.extends.service
        homes = [one for one in self._layers(other) if base in one.content.services]
        if not homes:
            raise layer.document.error(f"{name} extends {base}, which {other.name} doesn't define.", *where)
        inherited = self._extended(layer if layer in homes else homes[0], base, (*extending, (layer, name)))
        return _overlay(inherited, service, layer.document, name)

    def _reach(self, layer: _Layer, reference: str, *where: str | int) -> File | None:
        file, document = layer.file, layer.document
        if re.match(r"\w+://|git@", reference):
            file.warn(f"line {document.line_of(where)} refers to a remote file, which was not fetched")
            return None
        other = file.beside(interpolate(reference, self.variables))
        if other is None:
            cause = (
                f"{reference} is outside the folder given, so it is not read. Load a folder that holds both."
            )
            raise document.error(cause, *where)
        if not other.exists:
            raise document.error(f"There is no file {reference}.", *where)
        return other


def _in_current_layout(document: Document) -> Document:
    """The first version of the format had the services at the top, where one may be called `volumes`."""
    if not isinstance(document.value, dict) or "services" in document.value:
        return document
    top = {key: value for key, value in document.value.items() if not key.startswith("x-")}
    if top.keys() & COMPOSE_KEYS and not holds_services(top):
        return document
    return Document(document.path, {"services": top}, document.line)


def _tags(mapping: Any) -> Mapping[str, str]:
    return getattr(mapping, "tags", {})


def _overlay(earlier: Service, later: Service, document: Document, name: str) -> Service:
    written = document.value["services"][name] or {}
    merged = earlier.overlaid(later, _tags(written))
    dropped = {other for other, tag in _tags(written.get("depends_on")).items() if tag == "!reset"}
    kept = {other: how for other, how in merged.depends_on.items() if other not in dropped}
    return merged.model_copy(update={"depends_on": kept})


def interpolate(text: str, variables: Mapping[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        dollar, bare, braced, operator, word = match.groups()
        found = variables.get(bare or braced, "")
        if operator == ("+" if found else "-"):
            return interpolate(word, variables)
        return dollar or ("" if operator == "+" else found)

    return _VARIABLE.sub(value, text)[:_LONGEST_VALUE]


def read_variables(file: File | None, known: Iterable[tuple[str, str]] = ()) -> dict[str, str]:
    """The variables of a file like `.env`, if there is one."""
    found: dict[str, str] = {}
    if file is None or not file.exists:
        return found
    scope = dict(known)
    for line in TextFile.of(file.path, limit=MEGABYTE).read().splitlines():
        if match := re.match(
            r"""\s*(?:export\s+)?([\w.]+)\s*=\s*(?:"(.*?)"|'(.*?)'|(\S*(?: +[^#\s]\S*)*))""", line
        ):
            name, double, single, bare = match.groups()
            found[name] = scope[name] = single or interpolate(double or bare or "", scope)
    return found
