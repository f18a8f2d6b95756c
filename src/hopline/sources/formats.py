"""Every format: how to tell it, and which module reads it.

A reader's module has `read(file) -> Source`. Where files refer to each other it has
`read_together(files) -> Iterable[Source]` instead. It is imported when one of its files is met.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hopline.sources.file import File
from hopline.sources.tables import headings

Mapping = dict[str, Any]

COMPOSE_KEYS = {
    "services",
    "include",
    "version",
    "name",
    "networks",
    "volumes",
    "configs",
    "secrets",
    "models",
}


@dataclass(frozen=True)
class Format:
    name: str
    module: str
    is_document: Callable[[Mapping, File], object] | None = None
    """Whether a document, or the first item of a list, is of this format."""
    is_table: Callable[[File], object] | None = None
    """Whether a file is of this format, going by `File.header`."""
    pack: str | None = None
    whole: bool = False
    """Whether one file is a whole graph, so that it is odd for it to have no edges."""


def _is_compose(document: Mapping, file: File) -> bool:
    """Helm values, CI pipelines and others have `services` too, beside keys that Compose doesn't allow."""
    services = document.get("services")
    if re.search("compose(?!r)|^fig$", file.stem.lower()):
        # The first version of the format had the services at the top.
        return bool(document.keys() & {"services", "include"}) or holds_services(document)
    if not isinstance(services, dict) or document.keys() & {"jobs", "stages", "steps", "apiVersion"}:
        return file.named and "include" in document and document.keys() <= {"include", "name", "version"}
    has_only_its_keys = all(key in COMPOSE_KEYS or key.startswith("x-") for key in document)
    return file.named or (has_only_its_keys and holds_services(services))


def holds_services(mapping: Mapping) -> bool:
    services = [value for value in mapping.values() if isinstance(value, dict)]
    keys = {"image", "build", "depends_on", "extends", "links", "container_name", "network_mode"}
    is_helm = any(isinstance(service.get("image"), dict) for service in services)
    return not is_helm and any(keys & service.keys() for service in services)


def _is_backstage(document: Mapping, file: File) -> bool:
    if isinstance(items := document.get("items"), list) and items and isinstance(items[0], dict):
        document = items[0]
    return "backstage.io/" in str(document.get("apiVersion")) and "kind" in document


def _is_kubernetes(document: Mapping, file: File) -> bool:
    return "apiVersion" in document and "kind" in document and bool(document.keys() & {"metadata", "items"})


def _is_otlp(document: Mapping, file: File) -> bool:
    signals = {"resourceSpans", "resource_spans", "batches", "resourceLogs", "resourceMetrics"}
    return any(isinstance(document.get(signal), list) for signal in signals)


def _jaeger_item(document: Mapping) -> Mapping:
    """Jaeger's API wraps its answer in `data`."""
    first = _first(document.get("data", document))
    return first if isinstance(first, dict) else {}


def _first(value: Any) -> Any:
    return value[0] if isinstance(value, list) and value else value


def _inner(document: Mapping, key: str) -> Mapping:
    inner = document.get(key)
    return inner if isinstance(inner, dict) else {}


def _is_apoc(document: Mapping, file: File) -> bool:
    is_record = document.get("type") in ("node", "relationship") and "id" in document
    return is_record or {"nodes", "rels"} <= document.keys()


def _is_node_link(document: Mapping, file: File) -> bool:
    graph = document.get("elements") or document.get("graph") or _first(document.get("graphs"))
    if isinstance(elements := document.get("elements"), list):
        return any(isinstance(one, dict) and "id" in _inner(one, "data") for one in elements[:1])
    if isinstance(graph, dict) and "nodes" in graph:
        document = graph
    if isinstance(nodes := document.get("nodes"), list | dict):
        # Other programs keep `nodes` and `edges` in shapes of their own.
        first = _first(nodes)
        is_foreign = isinstance(first, dict) and not first.keys() & {"id", "key", "name", "data"}
        has_edges = document.keys() & {"links", "edges", "relationships", "directed"}
        return bool(has_edges) and (file.named or not is_foreign)
    return file.named and file.syntax == "json" and {"source", "target"} <= document.keys()


def _is_cyclonedx(document: Mapping, file: File) -> bool:
    return document.get("bomFormat") == "CycloneDX"


def _is_dbt(document: Mapping, file: File) -> bool:
    return {"nodes", "macros"} <= document.keys() or (
        "nodes" in document
        and "/dbt/manifest/" in str(_inner(document, "metadata").get("dbt_schema_version"))
    )


BACKUP = Format("hopline", "readers.backup", lambda document, _: "hopline_export" in document)
COMPOSE = Format("compose", "readers.compose", _is_compose, pack="ops", whole=True)
GRAPHML = Format("graphml", "readers.graphml", whole=True)
GIT = Format("git", "readers.git", pack="ops")
NEO4J = Format("neo4j-csv", "tables.neo4j", is_table=headings.is_neo4j)
EDGES = Format("edges", "tables.plain", is_table=headings.is_edges)
TRIPLES = Format("triples", "tables.plain")

FORMATS = (
    BACKUP,
    Format("backstage", "readers.backstage", _is_backstage, pack="ops"),
    Format("kubernetes", "readers.kubernetes", _is_kubernetes, pack="ops"),
    Format("cyclonedx", "readers.cyclonedx", _is_cyclonedx, pack="ops", whole=True),
    Format("spdx", "readers.spdx", lambda it, _: "spdxVersion" in it, pack="ops", whole=True),
    Format("dbt", "readers.dbt", _is_dbt, pack="ops", whole=True),
    Format("otlp", "readers.traces", _is_otlp, pack="ops"),
    Format(
        "jaeger", "readers.traces", lambda it, _: {"spans", "traceID"} <= _jaeger_item(it).keys(), pack="ops"
    ),
    Format(
        "jaeger-dependencies",
        "readers.traces",
        lambda it, _: {"parent", "child", "callCount"} <= _jaeger_item(it).keys(),
        pack="ops",
    ),
    Format("apoc", "readers.apoc", _is_apoc, whole=True),
    Format("node-link", "readers.node_link", _is_node_link, whole=True),
    COMPOSE,
    GRAPHML,
    Format("table", "tables.mapped", is_table=headings.is_mapped),
    NEO4J,
    Format("apoc-csv", "tables.apoc", is_table=headings.is_apoc, whole=True),
    Format("gremlin-csv", "tables.gremlin", is_table=headings.is_gremlin),
    Format("ldbc-csv", "tables.ldbc", is_table=headings.is_ldbc),
    Format("incidents", "tables.incidents", is_table=headings.is_incidents, pack="ops"),
    Format("rota", "tables.rota", is_table=headings.is_rota, pack="ops"),
    EDGES,
    Format("nodes", "tables.plain", is_table=headings.is_nodes),
    TRIPLES,
    # Last, so that it can match folders to the services that the others declare.
    GIT,
)

ESTATE_FORMATS = frozenset(one.name for one in FORMATS if one.pack == "ops") - {"cyclonedx", "spdx", "dbt"}
"""Those that name services, teams and people as someone typed them, and so are joined loosely."""

NEAR_MISSES = {
    r"^(kind: *Kustomization|apiVersion: *kustomize\.)": "It is a Kustomization. Load the output of kubectl kustomize.",
    r"^(appVersion: |type: application$)": "It describes a Helm chart. Load the output of helm template.",
    r"cyclonedx\.org/schema/bom/": (
        "It is CycloneDX XML, and only JSON is read. Have its generator write JSON, or run: "
        "cyclonedx convert --input-file bom.xml --output-file bom.json"
    ),
    r"^SPDXVersion:|spdx\.org/rdf/": "It is SPDX, and only SPDX 2 JSON is read. Write it as that.",
    r'"localEndpoint"': "It is a Zipkin trace. Export it as OTLP JSON or Jaeger JSON.",
    r"/dbt/(catalog|run-results|sources)/|^config-version:": "It is from dbt. Load target/manifest.json.",
    r"\A\S+ \S+ \{['}]": "It is a NetworkX edge list with dictionaries. Write it with data=False, or as GraphML.",
    r"<gexf\b": "It is GEXF. Export the graph as GraphML.",
}
"""What to say of a file that is one step from being a source."""

SOURCE_MARKERS = re.compile(
    r"^services:|^apiVersion:|backstage\.io/|bomFormat|spdxVersion|resourceSpans|resourceLogs|dbt_schema_version"
    r'|"callCount"|"traceID"|"multigraph"|<graphml',
    re.MULTILINE,
)
"""What shows that a file which doesn't parse was meant as a source."""
