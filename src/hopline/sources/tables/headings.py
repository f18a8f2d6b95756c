"""The headings that several kinds of table, and the export, must agree on."""

from __future__ import annotations

import re

from hopline.files.table import Header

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
SERVICE_KEY = (
    *("service", "service_name", "microservice", "application", "application_name", "app", "app_name"),
    *("component", "component_name", "system", "system_name"),
)
SERVICES_OF_A_TEAM = ("services", "owned_services", "services_owned", "applications", "systems", "owns")
DEPENDENCIES = (NEEDS, "dependencies", "dependency", "depends", "depends_upon")
OWNER = (
    "owning_team",
    "owner_team",
    "team",
    "team_name",
    "squad",
    "owner",
    "owners",
    "owned_by",
    "service_owner",
)
"""A team comes first, since beside one an `owner` is a person to ask."""
TIER = ("tier", "criticality")

ON_CALL = (
    "person",
    "user",
    "engineer",
    "responder",
    "participant",
    "on_call",
    "on_call_engineer",
    "primary",
    "primary_on_call",
    "on_call_primary",
)
PERSON = (*ON_CALL, "user_name", "assignee", "who", "name", "email", "user_email")
TEAM = ("team", "team_name", "group", "schedule", "schedule_name", "rotation", "squad", "escalation_policy")
SHIFT_START, SHIFT_END = (
    tuple(prefix + word for prefix in ("", "shift_", "on_call_", "week_", "valid_") for word in words)
    for words in (
        ("from", "start", "starts", "start_time", "start_at", "starts_at", "start_date"),
        ("to", "end", "ends", "until", "end_time", "end_at", "ends_at", "end_date"),
    )
)
WEEK = ("week_starting", "week_commencing", "week_beginning", "week_of", "week_start", "w/c")
"""In a rota with no column for the end, the first day of a shift that lasts a week."""

SERVICES = (
    *("service", "services", "affected", "affected_service", "affected_services", "service_name"),
    *("impacted_service", "impacted_services", "business_service", "component", "components"),
    *("component/s", "cmdb_ci", "configuration_item"),
)
INCIDENT_KEY = ("incident_id", "incident_number", "id", "number", "key", "issue_key", "reference", "incident")
INCIDENT_TIME = (
    *("at", "started_at", "started", "start", "start_time", "start_date", "opened_at", "opened"),
    *("created_at", "created_on", "created", "occurred_at", "detected_at", "triggered_at", "declared_at"),
    *("reported_at", "start_timestamp", "timestamp", "time", "date", "when"),
)
SUMMARY = ("summary", "title", "short_description", "description", "message", "name", "incident")

_END_WITH_ENDING = re.compile(
    r"(?:source|from|src)[\s_-]?+(?!label|type|date|time|year|version)(\w.*)", re.IGNORECASE
)
ROTA_NAME = re.compile(r"rota|roster|on.?call", re.IGNORECASE)
INCIDENTS_NAME = re.compile(r"incident|outage", re.IGNORECASE)
MEANT_AS = (
    (ROTA_NAME, "a rota, which needs person, team, from and to"),
    (INCIDENTS_NAME, "incidents, which need service and at (or started_at)"),
)
"""What a file's name or headings may say that it is, and the columns that it then needs."""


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


def misleading(header: Header, *, of_nodes: bool) -> set[str]:
    """The headings that could make a plain table of nodes, or of edges, pass for something else."""
    words = [*SHIFT_END] if header.has(PERSON, TEAM, SHIFT_START) else []
    words += WEEK if header.has(PERSON, TEAM) else ()
    words += SERVICES if header.has(INCIDENT_TIME) else ()
    if of_nodes:
        words += (target + ending for _, target in ENDS for ending in ("", *_ENDINGS))
        words += DEPENDENCIES
    return {header[position] for word in words if (position := header.find([word])) is not None}
