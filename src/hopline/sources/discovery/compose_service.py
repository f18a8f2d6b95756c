"""The parts of a Compose file that are read, and how a later file's service is laid over an earlier one's."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, PrivateAttr

from hopline.files.documents import Document
from hopline.sources.discovery.fields import entries_at, place_of
from hopline.sources.discovery.findings import Place
from hopline.sources.shapes import Incidental, Several, Shape, short_for

_REPLACED_WHOLE = ("command", "entrypoint")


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


class _Condition(Shape):
    condition: str | None = None
    required: str | bool = True


class _Network(Shape):
    aliases: Several[str] = []


class _Extends(Shape):
    service: str
    file: str | None = None


class _Path(Shape):
    path: Several[str]


class Include(_Path):
    project_directory: str | None = None
    env_file: Several[str] = []


class _Build(Shape):
    context: str = "."
    dockerfile: str = "Dockerfile"
    args: Annotated[dict[str, str | None], BeforeValidator(_pairs)] = {}
    additional_contexts: Annotated[dict[str, str | None], BeforeValidator(_pairs)] = {}


class _Mount(Shape):
    source: str = ""
    target: str = ""


class _Config(Shape):
    file: str | None = None
    content: str | None = None


class ComposeService(Shape):
    """One service, with the line that each of its settings came from."""

    image: str | None = None
    container_name: str | None = None
    hostname: str | None = None
    depends_on: Annotated[dict[str, _Condition], BeforeValidator(_keyed)] = {}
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
    build: Incidental[Annotated[_Build, short_for("context")] | None] = None
    command: Incidental[Several[str]] = []
    entrypoint: Incidental[Several[str]] = []
    working_dir: Incidental[str] = ""
    external_links: Incidental[Several[str]] = []
    ports: Incidental[Several[Any]] = []
    expose: Incidental[Several[str]] = []
    volumes: Incidental[Several[Annotated[_Mount, short_for("source")]]] = []
    configs: Incidental[Several[Annotated[_Mount, short_for("source")]]] = []
    logging: Incidental[dict[str, Any]] = {}
    models: Any = None
    provider: Any = None
    post_start: Any = None
    pre_stop: Any = None
    _places: dict[tuple[str, str], Place] = PrivateAttr(default_factory=dict)

    def remember_lines(self, written: Document) -> None:
        self._places["", ""] = place_of(written)
        for setting, value in entries_at(written, ""):
            self._places[setting, ""] = place_of(value)
            for name, entry in entries_at(value, ""):
                self._places[setting, name] = place_of(entry)
            for item in value.items():
                if isinstance(item.value, str):
                    name = (
                        item.value.partition("=")[0] if setting in ("environment", "labels") else item.value
                    )
                    self._places[setting, name] = place_of(item)

    def place(self, setting: str = "", entry: str = "") -> Place:
        """Where an entry of a setting is written; failing that, the setting or the service."""
        places = self._places
        return places.get((setting, entry)) or places.get((setting, "")) or places["", ""]

    def overlaid(self, later: ComposeService, replaced: Mapping[str, str]) -> ComposeService:
        """Mappings and lists are merged, unless the later one is tagged `!override` or `!reset`."""
        changes = {}
        for name in later.model_fields_set | (replaced.keys() & ComposeService.model_fields.keys()):
            old, new = getattr(self, name), getattr(later, name)
            if replaced.get(name) == "!reset":
                new = ComposeService.model_fields[name].default
            elif replaced.get(name) != "!override" and name not in _REPLACED_WHOLE:
                new = old | new if isinstance(new, dict) else old + new if isinstance(new, list) else new
            changes[name] = new
        merged = self.model_copy(update=changes)
        merged._places = self._places | later._places
        return merged


class ComposeFile(Shape):
    services: dict[str, ComposeService] = {}
    include: Several[Annotated[Include, short_for("path")]] = []
    configs: Incidental[dict[str, _Config]] = {}
