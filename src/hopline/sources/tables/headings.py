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
    ("source_id", "target_id"),
    ("from_id", "to_id"),
    ("src_id", "dst_id"),
    ("source_node", "target_node"),
    ("from_node", "to_node"),
    ("subject", "object"),
    ("head", "tail"),
    ("caller", "callee"),
    ("dependent", "dependency"),
    ("dependant", "dependency"),
    ("service", NEEDS),
)
EDGE_TYPE = (
    "type",
    "relation",
    "relationship",
    "predicate",
    "edge_type",
    "relationship_type",
    "rel",
    "label",
)
NODE_KEY = ("id", "node_id", "name")

PERSON = (
    "person",
    "user",
    "engineer",
    "responder",
    "on_call",
    "user_name",
    "assignee",
    "who",
    "name",
    "email",
)
TEAM = ("team", "team_name", "group", "schedule", "schedule_name", "rotation", "squad")
SHIFT_START = ("from", "start", "starts", "start_time", "start_at", "starts_at", "start_date", "shift_start")
SHIFT_END = ("to", "end", "ends", "until", "end_time", "end_at", "ends_at", "end_date", "shift_end")

SERVICES = ("service", "services", "affected", "affected_service", "affected_services", "service_name")
INCIDENT_KEY = ("incident", "incident_id", "incident_number", "id", "number", "key")
INCIDENT_TIME = (
    *(
        "at",
        "started_at",
        "started",
        "start",
        "start_time",
        "opened_at",
        "opened",
        "created_at",
        "created_on",
    ),
    *("created", "occurred_at", "timestamp", "time", "date", "when"),
)
SUMMARY = ("summary", "title", "description", "name")

_DATE = re.compile(r"(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})($|[T ])")
_NEO4J_ROLE = re.compile(r":(ID|START_ID|END_ID)\b", re.IGNORECASE)
LDBC_END = re.compile(r"(\w+)\.id(?:\.\d)?", re.IGNORECASE)
LDBC_FILE = re.compile(r"([A-Za-z]+)(?:_([A-Za-z]+)_([A-Za-z]+))?_\d+_\d+")


def ends_in(header: Header) -> tuple[int, int] | None:
    for source, target in ENDS:
        one, other = header.find([source]), header.find([target])
        if one is not None and other is not None:
            return one, other
    return None


def is_edges(file: File) -> bool:
    ends = ends_in(file.header)
    if ends is None:
        return False
    # `from` and `to` that hold dates are a period, not two ends.
    sample = file.layout.sample[:1] if file.layout and file.header[ends[0]].lower() == "from" else ()
    return not any(_DATE.match(cell) for row in sample for cell in row[ends[0] : ends[0] + 1])


def is_nodes(file: File) -> bool:
    return file.header.has(NODE_KEY)


def is_rota(file: File) -> bool:
    return file.header.has(PERSON, TEAM, SHIFT_START, SHIFT_END)


def is_incidents(file: File) -> bool:
    says_so = re.search("incident|outage", " ".join([file.stem, *file.header]), re.IGNORECASE)
    looks_so = file.header.has(["summary", "severity"])
    return file.header.has(SERVICES, INCIDENT_TIME) and bool(says_so or looks_so)


def is_neo4j(file: File) -> bool:
    return any(map(_NEO4J_ROLE.search, file.header))


def is_gremlin(file: File) -> bool:
    return file.header.has(["~id"]) or file.header.has(["~from"], ["~to"])


def is_ldbc(file: File) -> bool:
    piped = file.layout is not None and file.layout.delimiter == "|"
    is_nodes = piped and bool(LDBC_FILE.fullmatch(file.stem)) and file.header.has(["id"])
    return is_nodes or len(ldbc_ends(file.header)) == 2


def ldbc_ends(header: Header) -> list[tuple[int, str]]:
    """The position and label of each column like `Person.id`."""
    return [(at, match[1]) for at, heading in enumerate(header) if (match := LDBC_END.fullmatch(heading))]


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
