"""The shape of a Backstage entity, and the relations that it states."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator
from pydantic.alias_generators import to_camel

from hopline.files.documents import Document
from hopline.sources.shapes import Incidental, Name, Several, Shape, mapping_at
from hopline.sources.vocabulary import DEPENDS_ON, MEMBER_OF, OWNS, PART_OF


class ReferenceMeaning(NamedTuple):
    """What a reference means. An API depends on its provider, so that impact flows from provider to consumer."""

    default_kind: str
    type: str
    starts_here: bool
    """Whether the edge starts at the entity that holds the reference."""
    api: str | None = None


_FIELDS = {
    "depends_on": ReferenceMeaning("component", DEPENDS_ON, True),
    "dependency_of": ReferenceMeaning("component", DEPENDS_ON, False),
    "consumes_apis": ReferenceMeaning("api", DEPENDS_ON, True, "consumes"),
    "provides_apis": ReferenceMeaning("api", DEPENDS_ON, False, "provided_by"),
    "implements_apis": ReferenceMeaning("api", DEPENDS_ON, False, "provided_by"),
    "owner": ReferenceMeaning("group", OWNS, False),
    "members": ReferenceMeaning("user", MEMBER_OF, False),
    "member_of": ReferenceMeaning("group", MEMBER_OF, True),
    "parent": ReferenceMeaning("group", PART_OF, True),
    "children": ReferenceMeaning("group", PART_OF, False),
    "system": ReferenceMeaning("system", PART_OF, True),
    "domain": ReferenceMeaning("domain", PART_OF, True),
    "subcomponent_of": ReferenceMeaning("component", PART_OF, True),
    "subdomain_of": ReferenceMeaning("domain", PART_OF, True),
}
_WRITTEN = {field: to_camel(field) for field in _FIELDS}
_RELATIONS = {
    "dependsOn": _FIELDS["depends_on"],
    "dependencyOf": _FIELDS["dependency_of"],
    "consumesApi": _FIELDS["consumes_apis"],
    "apiConsumedBy": ReferenceMeaning("component", DEPENDS_ON, False, "consumes"),
    "providesApi": _FIELDS["provides_apis"],
    "apiProvidedBy": ReferenceMeaning("component", DEPENDS_ON, True, "provided_by"),
    "ownedBy": _FIELDS["owner"],
    "ownerOf": ReferenceMeaning("component", OWNS, True),
    "memberOf": _FIELDS["member_of"],
    "hasMember": _FIELDS["members"],
    "childOf": _FIELDS["parent"],
    "parentOf": _FIELDS["children"],
    "partOf": _FIELDS["system"],
    "hasPart": ReferenceMeaning("component", PART_OF, False),
}
"""The catalog's API gives each relation from both ends."""
_PLACEHOLDER = "{{placeholder}}"

_Text = Incidental[str | None]


@lru_cache(maxsize=1024)
def _meant_by(key: str) -> str | None:
    """The relation that a key of `spec` nearly spells."""
    known = {written.lower(): written for written in _WRITTEN.values()}
    near = get_close_matches(key.lower(), known, 1, 0.8)
    return known[near[0]] if near and key not in (*_WRITTEN, *_WRITTEN.values()) else None


def _spelled_out(value: Any) -> Any:
    if isinstance(value, dict) and "name" in value:
        kind, namespace = value.get("kind"), value.get("namespace")
        return f"{f'{kind}:' if kind else ''}{f'{namespace}/' if namespace else ''}{value['name']}"
    # Any value may be a placeholder such as `{$text: url}`, which Backstage fetches and we don't.
    return _PLACEHOLDER if isinstance(value, dict) and value.keys() & {"$text", "$json", "$yaml"} else value


_References = Several[Annotated[str, BeforeValidator(_spelled_out)]]


class _Metadata(Shape):
    name: Name
    namespace: str = "default"
    title: _Text = None
    description: _Text = None
    tags: Incidental[Several[str]] = []
    labels: Incidental[dict[str, Any]] = {}
    annotations: Incidental[dict[str, Any]] = {}


class _Profile(Shape):
    display_name: _Text = None
    email: _Text = None


class _Spec(Shape):
    type: _Text = None
    lifecycle: _Text = None
    tier: _Text = None
    profile: _Profile = _Profile()
    target: Several[str] = []
    targets: Several[str] = []
    depends_on: _References = []
    dependency_of: _References = []
    consumes_apis: _References = []
    provides_apis: _References = []
    implements_apis: _References = []
    owner: _References = []
    members: _References = []
    member_of: _References = []
    parent: _References = []
    children: _References = []
    system: _References = []
    domain: _References = []
    subcomponent_of: _References = []
    subdomain_of: _References = []


class _Relation(Shape):
    type: str = ""
    target_ref: str = ""
    target: Incidental[_References] = []


class CatalogEntity(Shape):
    kind: Name
    metadata: _Metadata
    spec: _Spec = _Spec()
    relations: Incidental[list[_Relation]] = []
    """What the catalog's API adds. Some come from its processors, and are in no `spec`."""

    def references(self, document: Document) -> Iterator[tuple[ReferenceMeaning, str, int]]:
        """Each reference with its meaning and its line."""
        for field, meaning in _FIELDS.items():
            key = field if field in mapping_at(document.value, "spec") else _WRITTEN[field]
            for position, reference in enumerate(getattr(self.spec, field)):
                yield meaning, reference, document.line_of(("spec", key, position))
        for position, relation in enumerate(self.relations):
            for reference in [relation.target_ref] if relation.target_ref else relation.target:
                if relation.type in _RELATIONS:
                    yield _RELATIONS[relation.type], reference, document.line_of(("relations", position))

    def unread(self, document: Document) -> Iterator[str]:
        """What looks like a relation and makes no edge, such as a misspelt or misplaced field."""
        yield from (f"the relation {one.type}" for one in self.relations if one.type not in _RELATIONS)
        for key in mapping_at(document.value, "spec"):
            if meant := _meant_by(key):
                yield f"spec.{key}, which may mean spec.{meant},"
        for key in (*document.value, *mapping_at(document.value, "metadata")):
            if key in _WRITTEN.values():
                yield f"{key}, which belongs under spec,"
