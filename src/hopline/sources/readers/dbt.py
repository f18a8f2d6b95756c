"""dbt manifests: every resource, what it is built from, and who owns it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from hopline.core.batches import Edge, End, Node, Source
from hopline.core.phrases import counted
from hopline.files.documents import Document
from hopline.sources import vocabulary as words
from hopline.sources.file import File
from hopline.sources.format import Format, Mapping
from hopline.sources.readers.dbt_tables import RELATION, link_tables, relation_of
from hopline.sources.shapes import Incidental, Several, Shape, mapping_at
from hopline.sources.vocabulary import DEPENDS_ON, MEMBER_OF, OWNS, PERSON, TEAM, present

_SECTIONS = (
    "nodes",
    "sources",
    "functions",
    "exposures",
    "metrics",
    "semantic_models",
    "saved_queries",
    "unit_tests",
)
_TABLES = ("Model", "Seed", "Snapshot", "Source")


class _Owner(Shape):
    name: str | None = None
    email: Several[str] = []


class _Config(Shape):
    materialized: str | None = None
    group: str | None = None
    meta: dict[str, Any] = {}


class _Needs(Shape):
    nodes: list[str] = []
    macros: Incidental[list[str]] = []


class _Resource(Shape):
    name: str
    description: Incidental[str | None] = None
    package_name: str | None = None
    original_file_path: str | None = None
    database: str | None = None
    schema_name: str | None = Field(None, alias="schema")
    relation_name: Incidental[str | None] = None
    identifier: Incidental[str | None] = None
    alias: Incidental[str | None] = None
    source_name: str | None = None
    version: str | None = None
    type: Incidental[str | None] = None
    tags: Incidental[Several[str]] = []
    group: str | None = None
    owner: _Owner | None = None
    meta: dict[str, Any] = {}
    source_meta: dict[str, Any] = {}
    config: _Config = _Config()
    depends_on: _Needs = _Needs()


class _Manifest(Shape):
    nodes: dict[str, _Resource]
    sources: dict[str, _Resource] = {}
    exposures: dict[str, _Resource] = {}
    metrics: dict[str, _Resource] = {}
    semantic_models: dict[str, _Resource] = {}
    saved_queries: dict[str, _Resource] = {}
    unit_tests: dict[str, _Resource] = {}
    functions: dict[str, _Resource] = {}
    groups: dict[str, _Resource] = {}
    disabled: dict[str, Any] | list[Any] = {}
    parent_map: dict[str, list[str]] = {}

    def resources(self) -> Iterator[tuple[str, str, _Resource]]:
        """Each with its section and its id."""
        for section in _SECTIONS:
            yield from ((section, id_, resource) for id_, resource in getattr(self, section).items())


def read(file: File) -> Source:
    nodes: list[Node] = []
    edges: list[Edge] = []
    for document in file.documents():
        manifest = document.parse(_Manifest)
        if manifest.disabled:
            file.skip(counted(len(manifest.disabled), "disabled resource"))
        _report_unread(file, document, manifest)
        for fact in _facts(file, document, manifest):
            if isinstance(fact, Node):
                nodes.append(fact)
            else:
                edges.append(fact)
    file.load.references.update(edge.target for edge in edges)
    return file.source(words.with_undeclared(nodes, words.distinct(edges)), cited_as=file.origin().file)


def _report_unread(file: File, document: Document, manifest: _Manifest) -> None:
    if macros := {macro for *_, resource in manifest.resources() for macro in resource.depends_on.macros}:
        file.skip(f"dependencies on {counted(len(macros), 'macro')}")
    for section, members in document.value.items():
        is_unknown = section not in (*_SECTIONS, "macros") and isinstance(members, dict)
        if is_unknown and any(isinstance(one, dict) and "depends_on" in one for one in members.values()):
            file.warn(f"the resources under {section} were not read")


def _end(unique_id: str) -> End:
    """An id starts with its resource type: `semantic_model.shop.orders` is a `SemanticModel`."""
    return End(unique_id.partition(".")[0].title().replace("_", "") or "Model", unique_id)


def _facts(file: File, document: Document, manifest: _Manifest) -> Iterator[Node | Edge]:
    for section, unique_id, resource in manifest.resources():
        end = _end(unique_id)
        is_versioned = end.label == "Model" and resource.version
        name = f"{resource.name}.v{resource.version}" if is_versioned else resource.name
        table = _table(resource) if end.label in _TABLES else None
        yield Node(str(end.label), unique_id, name, _properties(resource) | present(**{RELATION: table}))
        places: list[tuple[tuple[str, ...], list[str]]] = [
            ((section, unique_id, "depends_on", "nodes"), resource.depends_on.nodes),
            (("parent_map", unique_id), manifest.parent_map.get(unique_id, [])),
        ]
        for place, parents in places:
            for position, parent in enumerate(parents):
                yield Edge(
                    end, DEPENDS_ON, _end(parent), origin=file.origin(document.line_of((*place, position)))
                )
        for owner in _owners(resource):
            yield from (
                owner,
                Edge(owner.end, OWNS, end, origin=file.origin(document.line_of((section, unique_id)))),
            )
    for unique_id, group in manifest.groups.items():
        origin = file.origin(document.line_of(("groups", unique_id)))
        yield Node(TEAM, group.name, group.name)
        for person in _people(group.owner):
            yield from (person, Edge(person.end, MEMBER_OF, End(TEAM, group.name), origin=origin))


def _table(resource: _Resource) -> str | None:
    """Older manifests give only the parts of its name. An ephemeral model has no table."""
    if resource.config.materialized == "ephemeral" or not (resource.relation_name or resource.schema_name):
        return None
    parts = (resource.database, resource.schema_name, resource.identifier or resource.alias or resource.name)
    return relation_of(resource.relation_name or ".".join(filter(None, parts)))


def _properties(resource: _Resource) -> dict[str, Any]:
    return present(
        description=resource.description,
        package=resource.package_name,
        path=resource.original_file_path,
        database=resource.database,
        schema=resource.schema_name,
        source=resource.source_name,
        version=resource.version,
        type=resource.type,
        materialized=resource.config.materialized,
        tags=resource.tags,
    )


def _owners(resource: _Resource) -> Iterator[Node]:
    yield from _people(resource.owner)
    if group := resource.group or resource.config.group:
        yield Node(TEAM, group, group)
    named = (resource.source_meta | resource.config.meta | resource.meta).get("owner")
    for name in named if isinstance(named, list) else [named]:
        if isinstance(name, str) and name:
            yield Node(PERSON if "@" in name else TEAM, name, name)


def _people(owner: _Owner | None) -> Iterator[Node]:
    if owner and (name := owner.name or next(iter(owner.email), None)):
        yield Node(PERSON, name, name, present(email=next(iter(owner.email), None)))


def _is_dbt(document: Mapping, file: File) -> bool:
    return {"nodes", "macros"} <= document.keys() or (
        "nodes" in document
        and "/dbt/manifest/" in str(mapping_at(document, "metadata").get("dbt_schema_version"))
    )


FORMATS = (
    Format(
        "dbt",
        title="dbt",
        read=read,
        after_reading=link_tables,
        is_document=_is_dbt,
        marker="dbt_schema_version",
        pack="ops",
        whole=True,
    ),
)
