"""Backstage catalogs: entities of every kind, their relations, and the files that Locations point to."""

from __future__ import annotations

import glob
import re
from collections import Counter, deque
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator

from hopline.core.batches import Edge, End, Node, Source
from hopline.core.errors import FileError
from hopline.core.wording import counted
from hopline.files.documents import Document
from hopline.sources import vocabulary as words
from hopline.sources.file import File
from hopline.sources.format import Format, Mapping
from hopline.sources.shapes import Incidental, Name, Several, Shape
from hopline.sources.vocabulary import DEPENDS_ON, MEMBER_OF, OWNS, PART_OF, present, some

_LABELS = {"component": words.SERVICE, "api": "Api", "group": words.TEAM, "user": words.PERSON}
_KINDS = (*_LABELS, "resource", "system", "domain", "location", "template")

# The field of `spec`, the kind that its references default to, the edge's type, and whether the edge starts
# at the entity. An API depends on its provider, so that impact flows from provider to consumer.
_RELATIONS = (
    ("depends_on", "component", DEPENDS_ON, True),
    ("dependency_of", "component", DEPENDS_ON, False),
    ("consumes_apis", "api", DEPENDS_ON, True),
    ("provides_apis", "api", DEPENDS_ON, False),
    ("owner", "group", OWNS, False),
    ("members", "user", MEMBER_OF, False),
    ("member_of", "group", MEMBER_OF, True),
    ("parent", "group", PART_OF, True),
    ("children", "group", PART_OF, False),
    ("system", "system", PART_OF, True),
    ("domain", "domain", PART_OF, True),
    ("subcomponent_of", "component", PART_OF, True),
    ("subdomain_of", "domain", PART_OF, True),
)
_FIELD_OF_RELATION = {
    "dependsOn": "depends_on",
    "consumesApi": "consumes_apis",
    "providesApi": "provides_apis",
    "ownedBy": "owner",
    "memberOf": "member_of",
}
_API_ROLES = {"consumes_apis": "consumes", "provides_apis": "provided_by"}
_PLACEHOLDER = "{{placeholder}}"
_REFERENCE = re.compile(r"(?:([^:/]+):)?(?:([^:/]+)/)?(.+)", re.DOTALL)

_Text = Incidental[str | None]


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


class _Entity(Shape):
    kind: Name
    metadata: _Metadata
    spec: _Spec = _Spec()
    relations: Incidental[list[_Relation]] = []
    """What the catalog's API adds. Some come from its processors, and are in no `spec`."""

    def references(self, field: str) -> list[str]:
        found = (one.target_ref for one in self.relations if _FIELD_OF_RELATION.get(one.type) == field)
        return [*getattr(self.spec, field), *found]


def read_together(files: list[File]) -> Iterator[Source]:
    waiting, seen = deque(files), {file.path for file in files}
    while waiting:
        file = waiting.popleft()
        if (entities := _parsed(file)) is None:
            file.skip("a template, with placeholders for names")
            continue
        for target in (target for entity in entities for target in _targets(file, entity)):
            if target.path not in seen:
                seen.add(target.path)
                target.format = file.format
                waiting.append(target)
        if entities:
            yield _source(file, entities)


def _parsed(file: File) -> list[_Entity] | None:
    """None for a template's skeleton, which a Location's glob often takes in."""
    try:
        entities = [document.parse(_Entity) for document in _entities(file)]
    except FileError:
        if file.named or not file.is_template:
            raise
        return None
    return None if any("{{" in entity.metadata.name for entity in entities) else entities


def _entities(file: File) -> Iterator[Document]:
    for document in (item for whole in file.documents() for item in whole.items()):
        is_page = isinstance(document.value, dict) and "items" in document.value
        for item in document.at("items").items() if is_page else [document]:
            if isinstance(item.value, dict) and item.value.keys() & {"apiVersion", "kind"}:
                version = str(item.value.get("apiVersion"))
                if not re.search(r"^v1$|k8s\.io/|^(apps|batch)/", version):
                    yield item
                    continue
            file.warn(f"the document on line {item.line} is not a catalog entity, and was left out")


def _targets(file: File, entity: _Entity) -> Iterator[File]:
    if entity.kind.lower() != "location":
        return
    for target in (*entity.spec.target, *entity.spec.targets):
        if re.match(r"(url:)?\w+://", target):
            without_secrets = re.sub(r"(?<=//)[^/]*@|\?.*", "", target)
            file.warn(f"the remote target {without_secrets} was not fetched")
        elif file.beside(pattern := target.removeprefix("file:")) is None:
            file.warn(f"the target {target} is outside the folder given, and was not read")
        else:
            matches = [
                found
                for alternative in _without_braces(pattern)
                for name in sorted(glob.glob(alternative, root_dir=file.path.parent, recursive=True))  # noqa: PTH207
                if (found := file.beside(name)) and found.exists
            ]
            if not matches:
                file.warn(f"the target {target} matches no file")
            # A glob takes in a repository's other YAML too, which is another reader's.
            yield from (one for one in matches if "*" not in pattern or "backstage.io" in one.head)


def _without_braces(pattern: str) -> list[str]:
    """`*.{yaml,yml}` as two patterns."""
    match = re.fullmatch(r"(.*?)\{([^{}/]*)\}(.*)", pattern)
    return [match[1] + choice + match[3] for choice in match[2].split(",")] if match else [pattern]


def _source(file: File, entities: list[_Entity]) -> Source:
    nodes = [_node(file, entity) for entity in entities]
    if repeated := [end.key for end, count in Counter(node.end for node in nodes).items() if count > 1]:
        file.warn(
            f"entities that share an id were merged, for {counted(len(repeated), 'id')}: {some(repeated)}"
        )
    edges, kindless = [], []
    for entity, node in zip(entities, nodes, strict=True):
        for field, default_kind, type_, outward in _RELATIONS:
            for reference in entity.references(field):
                if "{{" in reference:
                    file.warn(
                        f"a placeholder in the relations of {node.key} was not filled in, so edges are missing"
                    )
                elif match := _REFERENCE.fullmatch(reference.strip()):
                    kind, namespace, name = match.groups()
                    other = _end(file, kind or default_kind, namespace or entity.metadata.namespace, name)
                    file.load.references[other] += 1
                    source, target = (node.end, other) if outward else (other, node.end)
                    edges.append(Edge(source, type_, target, present(api=_API_ROLES.get(field))))
                    kindless += [name] * (not kind and field.startswith("depend"))
    if kindless:
        file.assume(f"dependencies that give no kind are components: {some(dict.fromkeys(kindless))}")
    facts = words.with_undeclared(nodes, words.distinct(edges))
    return file.source(facts, entities=len(entities), references=len(edges))


def _end(file: File, kind: str, namespace: str, name: str) -> End:
    label = _LABELS.get(kind.lower(), kind.capitalize())
    return End(label, words.namespaced(name, namespace.lower(), file.options.namespace))


def _node(file: File, entity: _Entity) -> Node:
    metadata, spec = entity.metadata, entity.spec
    label, key = _end(file, entity.kind, metadata.namespace, metadata.name)
    if entity.kind.lower() not in _KINDS:
        file.assume(f"{entity.kind} is a custom kind, and becomes the label {label}")
    properties = present(
        title=spec.profile.display_name or metadata.title,
        description=metadata.description and metadata.description.strip(),
        namespace=metadata.namespace if metadata.namespace != "default" else None,
        type=spec.type,
        lifecycle=spec.lifecycle,
        tier=words.tier(spec.tier) or words.tier_in(metadata.annotations | metadata.labels),
        email=spec.profile.email,
        tags=metadata.tags,
    )
    return Node(str(label), key, metadata.name, properties)


def _is_backstage(document: Mapping, file: File) -> bool:
    if isinstance(items := document.get("items"), list) and items and isinstance(items[0], dict):
        document = items[0]
    return "backstage.io/" in str(document.get("apiVersion")) and "kind" in document


# Its entities have the shape of Kubernetes objects, so it is asked before that format.
FORMATS = (
    Format(
        "backstage",
        title="Backstage",
        read_together=read_together,
        is_document=_is_backstage,
        marker=r"backstage\.io/",
        priority=1,
        pack="ops",
        joins_by_name=True,
    ),
)
