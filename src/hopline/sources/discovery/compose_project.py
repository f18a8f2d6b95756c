"""Puts a Compose project's services together from its files: overlays, `extends` and `include`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hopline.files.documents import Document, Map
from hopline.sources.discovery.compose_service import ComposeFile, ComposeService, Include
from hopline.sources.discovery.compose_shape import COMPOSE_KEYS, holds_services
from hopline.sources.discovery.findings import Place, Setting
from hopline.sources.discovery.variables import interpolate, read_variables
from hopline.sources.file import File


@dataclass(eq=False)
class _Layer:
    """One YAML document. Those of a file overlay each other, as files do."""

    file: File
    document: Document
    content: ComposeFile


class ComposeProject:
    """The services of some files that overlay each other."""

    def __init__(self, files: list[File]) -> None:
        self.files = files
        self.services: dict[str, ComposeService] = {}
        self.variables: dict[str, Mapping[str, str]] = {}
        """Those in force for each service. An included project has its own."""
        self.configs: dict[str, tuple[str | None, str | None, Place]] = {}
        """The file or the content of each top-level config, and where that is written."""
        self.pulled_in: set[Path] = set()
        """The files reached through `include` or `extends`."""
        self._parsed: dict[Path, list[_Layer]] = {}
        self._top = _furthest_folder(files[0])
        variables = _values(read_variables(self.beside(files[0].path.parent, ".env"), {}))
        for file in files:
            self._add(file, (), variables)

    def beside(self, folder: Path, reference: str) -> File | None:
        """The file that a reference means, unless it lies outside what may be read."""
        return replace(self.files[0], root=self._top or self.files[0].root).beside(folder / reference)

    def _add(self, file: File, including: tuple[Path, ...], variables: Mapping[str, str]) -> None:
        for layer in self._layers(file):
            self._add_includes(layer, (*including, file.path), variables)
            self._add_services(layer, variables)
            for name, config in layer.content.configs.items():
                place = Place(file.path.as_posix(), layer.document.line_of(["configs", name, "content"]))
                self.configs[name] = config.file, config.content, place

    def _add_includes(self, layer: _Layer, including: tuple[Path, ...], variables: Mapping[str, str]) -> None:
        for position, include in enumerate(layer.content.include):
            inner: Mapping[str, str] | None = None
            for reference in include.path:
                other = self._reach(layer, interpolate(reference, variables), "include", position)
                if other and other.path in including:
                    raise layer.document.error(f"Including {reference} leads back here.", "include", position)
                if other and other.path not in self.pulled_in:
                    self.pulled_in.add(other.path)
                    inner = inner or {**self._own_variables(include, layer.file, other), **variables}
                    self._add(other, including, inner)

    def _own_variables(self, include: Include, including: File, included: File) -> dict[str, str]:
        here = including.path.parent
        home = here / include.project_directory if include.project_directory else included.path.parent
        files = [self.beside(here, path) for path in include.env_file] or [self.beside(home, ".env")]
        return _values([setting for file in files for setting in read_variables(file, {})])

    def _add_services(self, layer: _Layer, variables: Mapping[str, str]) -> None:
        for name in layer.content.services:
            tag = _tags(layer.document.value["services"]).get(name)
            earlier = self.services.pop(name, None)
            self.variables.setdefault(name, variables)
            if tag != "!reset":
                service = self._extended(layer, name, (), variables)
                if earlier is not None and tag != "!override":
                    service = _overlay(earlier, service, layer.document, name)
                self.services[name] = service

    def _layers(self, file: File) -> list[_Layer]:
        if file.path not in self._parsed:
            documents = map(_in_current_layout, file.documents())
            self._parsed[file.path] = [_Layer(file, one, one.parse(ComposeFile)) for one in documents]
            for layer in self._parsed[file.path]:
                for name, service in layer.content.services.items():
                    service.remember_lines(layer.document.at("services", name))
        return self._parsed[file.path]

    def _extended(
        self,
        layer: _Layer,
        name: str,
        extending: tuple[tuple[_Layer, str], ...],
        variables: Mapping[str, str],
    ) -> ComposeService:
        service, where = layer.content.services[name], ("services", name, "extends")
        if service.extends is None:
            return service
        if (layer, name) in extending:
            raise layer.document.error(f"{name} ends up extending itself.", *where)
        reference = interpolate(service.extends.file or "", variables)
        other = self._reach(layer, reference, *where) if reference else layer.file
        if other is None:
            return service
        if other.path != layer.file.path:
            self.pulled_in.add(other.path)
        base = service.extends.service
        homes = [one for one in self._layers(other) if base in one.content.services]
        if not homes:
            raise layer.document.error(f"{name} extends {base}, which {other.name} doesn't define.", *where)
        inherited = self._extended(
            layer if layer in homes else homes[0], base, (*extending, (layer, name)), variables
        )
        return _overlay(inherited, service, layer.document, name)

    def _reach(self, layer: _Layer, reference: str, *where: str | int) -> File | None:
        file, document = layer.file, layer.document
        if re.match(r"\w+://|git@", reference):
            file.warn(f"line {document.line_of(where)} refers to a remote file, which was not fetched")
            return None
        other = self.beside(file.path.parent, reference)
        if other is None:
            cause = f"{reference} is outside the folder given, so it is not read. Name one that holds both with --root."
            raise document.error(cause, *where)
        if not other.exists:
            raise document.error(f"There is no file {reference}.", *where)
        return other


def _in_current_layout(document: Document) -> Document:
    """The first version of the format had the services at the top, where one may be called `volumes`."""
    if not isinstance(document.value, dict) or "services" in document.value:
        return document
    top = Map()
    top.update({key: value for key, value in document.value.items() if not key.startswith("x-")})
    top.lines = getattr(document.value, "lines", {})
    if top.keys() & COMPOSE_KEYS and not holds_services(top):
        return document
    return Document(document.path, {"services": top}, document.line)


def _tags(mapping: Any) -> Mapping[str, str]:
    return getattr(mapping, "tags", {})


def _overlay(earlier: ComposeService, later: ComposeService, document: Document, name: str) -> ComposeService:
    written = document.value["services"][name] or {}
    merged = earlier.overlaid(later, _tags(written))
    dropped = {other for other, tag in _tags(written.get("depends_on")).items() if tag == "!reset"}
    kept = {other: how for other, how in merged.depends_on.items() if other not in dropped}
    return merged.model_copy(update={"depends_on": kept})


def _values(settings: list[Setting]) -> dict[str, str]:
    return {setting.key: setting.value for setting in settings}


def _furthest_folder(file: File) -> Path | None:
    """The root that the user named, or else the top of the repository that the file is in."""
    if file.options.root and file.path.is_relative_to(root := Path(file.options.root).resolve()):
        return root
    return next((folder for folder in (file.root, *file.root.parents) if (folder / ".git").exists()), None)
