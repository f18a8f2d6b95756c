"""Backstage catalogs: entities of every kind, their relations, and the files that Locations point to."""

from __future__ import annotations

import glob
import re
from collections import Counter, deque
from collections.abc import Iterator
from difflib import get_close_matches

from hopline.core.batches import Edge, End, Node, Source
from hopline.core.errors import FileError
from hopline.core.phrases import counted
from hopline.files.documents import Document
from hopline.sources import vocabulary as words
from hopline.sources.file import File
from hopline.sources.format import Format, Mapping
from hopline.sources.readers.backstage_entities import CatalogEntity
from hopline.sources.vocabulary import DEPENDS_ON, present, some

_LABELS = {"component": words.SERVICE, "api": "Api", "group": words.TEAM, "user": words.PERSON}
_KINDS = (*_LABELS, "resource", "system", "domain", "location", "template")
_KIND = re.compile(r"[a-zA-Z][a-zA-Z0-9]*")
_REFERENCE = re.compile(r"(?:([^:/]+):)?(?:([^:/]+)/)?(.+)", re.DOTALL)

Entities = list[tuple[CatalogEntity, Document]]


def read_together(files: list[File]) -> Iterator[Source]:
    waiting, seen = deque(files), {file.path for file in files}
    while waiting:
        file = waiting.popleft()
        if (entities := _parsed(file)) is None:
            file.skip("a template, with placeholders for names")
            continue
        for target in (target for entity, _ in entities for target in _targets(file, entity)):
            if target.path not in seen:
                seen.add(target.path)
                target.format = file.format
                waiting.append(target)
        if entities:
            yield _source(file, entities)


def _parsed(file: File) -> Entities | None:
    """None for a template's skeleton, which a Location's glob often takes in."""
    try:
        entities = [(document.parse(CatalogEntity), document) for document in _entities(file)]
    except FileError:
        if file.named or not file.is_template:
            raise
        return None
    return None if any("{{" in entity.metadata.name for entity, _ in entities) else entities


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


def _targets(file: File, entity: CatalogEntity) -> Iterator[File]:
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


def _source(file: File, entities: Entities) -> Source:
    nodes = [_node(file, entity) for entity, _ in entities]
    if repeated := [end.key for end, count in Counter(node.end for node in nodes).items() if count > 1]:
        file.warn(
            f"entities that share an id were merged, for {counted(len(repeated), 'id')}: {some(repeated)}"
        )
    kindless: list[str] = []
    edges = [
        edge
        for (entity, document), node in zip(entities, nodes, strict=True)
        for edge in _edges(file, entity, document, node, kindless)
    ]
    if kindless:
        file.assume(f"dependencies that give no kind are components: {some(dict.fromkeys(kindless))}")
    facts = words.with_undeclared(nodes, words.distinct(edges))
    return file.source(facts, entities=len(entities), references=len(edges))


def _edges(
    file: File, entity: CatalogEntity, document: Document, node: Node, kindless: list[str]
) -> Iterator[Edge]:
    """Adds to `kindless` the dependencies whose kind had to be assumed."""
    for what in entity.unread(document):
        file.warn(f"{what} was not read")
    for meaning, reference, line in entity.references(document):
        if "{{" in reference:
            file.warn(f"a placeholder in the relations of {node.key} was not filled in, so edges are missing")
        elif match := _REFERENCE.fullmatch(reference.strip()):
            kind, namespace, name = match.groups()
            other = _end(file, kind or meaning.default_kind, namespace or entity.metadata.namespace, name)
            file.load.references[other] += 1
            source, target = (node.end, other) if meaning.starts_here else (other, node.end)
            yield Edge(source, meaning.type, target, present(api=meaning.api), file.origin(line))
            if not kind and meaning.type == DEPENDS_ON and not meaning.api:
                kindless.append(name)


def _end(file: File, kind: str, namespace: str, name: str) -> End:
    return End(_label(file, kind), words.namespaced(name, namespace.lower(), file.options.namespace))


def _label(file: File, kind: str) -> str:
    label = _LABELS.get(kind.lower(), kind.capitalize())
    if kind.lower() in _KINDS:
        return label
    near = get_close_matches(kind.lower(), _KINDS, 1, 0.8)
    if near or not _KIND.fullmatch(kind):
        perhaps = f", though {near[0].capitalize()} is" if near else ""
        file.warn(f"{kind!r} is no kind that Backstage knows{perhaps}, and becomes the label {label}")
    else:
        file.assume(f"{kind} is a custom kind, and becomes the label {label}")
    return label


def _node(file: File, entity: CatalogEntity) -> Node:
    metadata, spec = entity.metadata, entity.spec
    label, key = _end(file, entity.kind, metadata.namespace, metadata.name)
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
