"""The headings by which each kind of table is known."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from hopline.files.table import Header
from hopline.sources.file import File
from hopline.sources.options import TableMapping

NEEDS = "depends_on"
ENDS = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("src", "dest"),
    ("source", "destination"),
    ("node1", "node2"),
    ("start_node", "end_node"),
    ("subject", "object"),
    ("head", "tail"),
    ("caller", "callee"),
    ("dependent", "dependency"),
    ("dependant", "dependency"),
    ("service", NEEDS),
)
_WEAK_ENDS = (("origin", "destination"), ("consumer", "provider"), ("service", "dependency"))
"""A table of named things may have these as properties, as it may `source_url` and `target_url`."""
_ENDINGS = ("id", "node", "node_id")
EDGE_TYPE = (
    "type",
    "predicate",
    "relation",
    "relationship",
    "edge_type",
    "relationship_type",
    "rel",
    "label",
)
NODE_KEY = ("id", "node_id", "name")

_ON_CALL = (
    "person",
    "user",
    "engineer",
    "responder",
    "participant",
    "on_call",
    "on_call_engineer",
    "primary",
)
PERSON = (*_ON_CALL, "user_name", "assignee", "who", "name", "email", "user_email")
TEAM = ("team", "team_name", "group", "schedule", "schedule_name", "rotation", "squad", "escalation_policy")
SHIFT_START, SHIFT_END = (
    tuple(prefix + word for prefix in ("", "shift_", "on_call_", "week_", "valid_") for word in words)
    for words in (
        ("from", "start", "starts", "start_time", "start_at", "starts_at", "start_date"),
        ("to", "end", "ends", "until", "end_time", "end_at", "ends_at", "end_date"),
    )
)

SERVICES = (
    *("service", "services", "affected", "affected_service", "affected_services", "service_name"),
    *("impacted_service", "impacted_services", "business_service", "component", "components"),
    *("component/s", "cmdb_ci", "configuration_item"),
)
INCIDENT_KEY = ("incident_id", "incident_number", "id", "number", "key", "issue_key", "reference", "incident")
INCIDENT_TIME = (
    *("at", "started_at", "started", "start", "start_time", "start_date", "opened_at", "opened"),
    *("created_at", "created_on", "created", "occurred_at", "detected_at", "triggered_at", "declared_at"),
    *("reported_at", "timestamp", "time", "date", "when"),
)
SUMMARY = ("summary", "title", "short_description", "description", "message", "name", "incident")

_DATE = re.compile(r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})($|[T ])")
_END_WITH_ENDING = re.compile(
    r"(?:source|from|src)[\s_-]?+(?!label|type|date|time|year|version)(\w.*)", re.IGNORECASE
)
ROTA_NAME = re.compile(r"rota|roster|on.?call", re.IGNORECASE)
INCIDENTS_NAME = re.compile(r"incident|outage", re.IGNORECASE)
_NEO4J_ROLE = re.compile(r":(ID|START_ID|END_ID)\b", re.IGNORECASE)
APOC_ROLES = ("_id", "_labels", "_start", "_end", "_type")
_LDBC_END = re.compile(r"(\w+)\.id(?:\.\d)?", re.IGNORECASE)
_LDBC_NAME = re.compile(r"([A-Za-z]+(?:_[A-Za-z]+_[A-Za-z]+)?)(_\d+_\d+)?")


def ends_in(header: Header) -> tuple[int, int] | None:
    """A pair of `ENDS`; or one with an ending in common, such as `source_id` and `target_id`."""
    pairs, endings = list(ENDS), list(_ENDINGS)
    if not header.has(["name"]):
        pairs += _WEAK_ENDS
        endings += [match[1] for one in header if (match := _END_WITH_ENDING.fullmatch(one))]
    for ending in ("", *endings):
        for source, target in pairs:
            one, other = header.find([source + ending]), header.find([target + ending])
            if one is not None and other is not None:
                return one, other
    return None


def is_edges(file: File) -> bool:
    ends = ends_in(file.header)
    if ends is None:
        return False
    # `from` and `to` that hold dates are a period, not two ends.
    is_from = file.header[ends[0]].lower().startswith("from")
    sample = file.layout.sample[:1] if file.layout and is_from else ()
    return not any(_DATE.match(cell) for row in sample for cell in row[ends[0] : ends[0] + 1])


def is_nodes(file: File) -> bool:
    return file.header.has(NODE_KEY)


def is_rota(file: File) -> bool:
    if ROTA_NAME.search(file.stem):
        return file.header.has(PERSON, (*TEAM, *SERVICES), SHIFT_START, SHIFT_END)
    # Staff and projects have a name, a team and two dates too, beside an id.
    lists_things = file.header.has(["id"]) and not re.search(
        "(?i)shift|schedule", " ".join([file.stem, *file.header])
    )
    return file.header.has(_ON_CALL if lists_things else PERSON, TEAM, SHIFT_START, SHIFT_END)


def is_incidents(file: File) -> bool:
    says_so = INCIDENTS_NAME.search(" ".join([file.stem, *file.header]))
    looks_so = file.header.has(["severity", "urgency"]) or (
        file.header.has(["summary"]) and not is_rota(file)
    )
    is_named_a_rota = ROTA_NAME.search(file.stem) and is_rota(file)
    return file.header.has(SERVICES, INCIDENT_TIME) and bool(says_so or looks_so) and not is_named_a_rota


def misleading(header: Header, *, of_nodes: bool) -> set[str]:
    """The headings that could make a plain table of nodes, or of edges, pass for something else."""
    words = [*SHIFT_END] if header.has(PERSON, TEAM, SHIFT_START) else []
    words += SERVICES if header.has(INCIDENT_TIME) else ()
    if of_nodes:
        words += (target + ending for _, target in ENDS for ending in ("", *_ENDINGS))
    return {header[position] for word in words if (position := header.find([word])) is not None}


def is_neo4j(file: File) -> bool:
    return any(map(_NEO4J_ROLE.search, file.header))


def is_apoc(file: File) -> bool:
    return {heading.lower() for heading in file.header}.issuperset(APOC_ROLES)


def is_gremlin(file: File) -> bool:
    return file.header.has(["~id"]) or file.header.has(["~from"], ["~to"])


def is_ldbc(file: File) -> bool:
    is_nodes = _is_piped(file) and bool(ldbc_name(file)) and file.header.has(["id"])
    return is_nodes or len(ldbc_ends(file)) == 2


def ldbc_name(file: File) -> list[str]:
    """A label; or a label, a type and a label. Spark's parts have it as their folder's name."""
    folder = file.path.parent
    name, folder = (folder.name, folder.parent) if re.match(r"part[-_]\d", file.stem) else (file.stem, folder)
    if not (match := _LDBC_NAME.fullmatch(name)):
        return []
    # A bare name could be anyone's, unless its folder, its headings or the files beside it are LDBC's too.
    is_in_context = (
        folder.name in ("static", "dynamic")
        or any(map(_LDBC_END.fullmatch, file.header))
        or any(any(folder.glob(edges)) for edges in (f"{name}_*_*.csv*", f"*_*_{name}.csv*"))
    )
    return match[1].split("_") if match[2] or is_in_context else []


def ldbc_ends(file: File) -> list[tuple[int, str]]:
    """The position and label of each column like `Person.id`, or like `Person1Id` in a table of edges."""
    columns = list(enumerate(file.header))
    ends = [(at, match[1]) for at, heading in columns if (match := _LDBC_END.fullmatch(heading))]
    if ends or not _is_piped(file) or len(words := ldbc_name(file)) != 3:
        return ends
    return list(zip((at for at, heading in columns if heading.endswith("Id")), words[::2], strict=False))


def _is_piped(file: File) -> bool:
    return file.layout is not None and file.layout.delimiter == "|"


def mapping_for(file: File) -> TableMapping | None:
    path = file.path.as_posix().lower()
    names = PurePosixPath(path), PurePosixPath(path.removesuffix(".gz"))
    for pattern, mapping in file.options.tables.items():
        if any(name.match(pattern.lower() or "?") for name in names):
            return mapping
    return None


def is_mapped(file: File) -> bool:
    mapping = mapping_for(file)
    if mapping is None:
        return False
    keys = [mapping.key] if isinstance(mapping.key, str) else mapping.key
    columns = [*keys, *(end.column for end in (mapping.source, mapping.target) if end)]
    return file.header.has(*([column] for column in columns))
