"""The procedures and namespaced functions that are known only to read the graph."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase

from hopline.core.errors import did_you_mean
from hopline.cypher.outline import RoutineCall
from hopline.cypher.tokens import QueryFault


def _names(members: dict[str, str]) -> frozenset[str]:
    return frozenset(prefix + name for prefix, names in members.items() for name in names.split())


_CLOCKS = "realtime statement transaction truncate"

PROCEDURES = _names(
    {
        "": "db_version show_connection show_functions show_indexes show_tables table_info",
        "db.": "constraints indexes labels meta.stats propertyKeys relationshipTypes",
        "dbms.": "functions procedures",
        "db.schema.": "nodeTypeProperties relTypeProperties visualization",
        "db.index.fulltext.": "queryNodes queryRelationships",
        "db.index.vector.": "queryNodes queryRelationships",
        "db.idx.fulltext.": "queryNodes queryRelationships",
        "db.idx.vector.": "queryNodes queryRelationships",
        "algo.": "BFS MSF SPpaths SSpaths WCC betweenness labelPropagation pageRank",
    }
)
FUNCTIONS = _names(
    {
        **dict.fromkeys(("date.", "time.", "localtime.", "localdatetime."), _CLOCKS),
        "datetime.": f"{_CLOCKS} fromEpoch fromEpochMillis",
        "duration.": "between inDays inMonths inSeconds",
        "point.": "distance withinBBox",
        "vector.similarity.": "cosine euclidean",
        "vec.": "cosineDistance euclideanDistance",
        "coll.": "distinct flatten indexOf insert max min remove sort",
        "list.": "dedup insert insertListElements remove sort",
        "string.": "indexOf join matchRegEx regexReplace replaceRegEx",
        "uuid.": "leastSignificantBits mostSignificantBits",
    }
)
_BUILT_IN = {"procedure": PROCEDURES, "function": FUNCTIONS}
_LOWERED = {kind: {name.lower() for name in names} for kind, names in _BUILT_IN.items()}
# The built-in functions that change something: Ladybug's sequences and its random seed.
_WITH_EFFECTS = {"nextval", "setseed"}
# No engine has these functions, so a call to one is a clause in the wrong place.
_CLAUSES = {"create", "merge", "insert", "delete", "set", "remove", "foreach", "call"}


def check_calls(calls: Iterable[RoutineCall], allow: Iterable[str] = ()) -> None:
    """Raises `QueryFault` for the first call that is not allowed. In `allow`, `*` stands for any text."""
    patterns = [pattern.lower() for pattern in ([allow] if isinstance(allow, str) else allow)]
    for call in calls:
        name = call.name.lower()
        is_plain = call.kind == "function" and "." not in name and name not in _WITH_EFFECTS | _CLAUSES
        if is_plain or name in _LOWERED[call.kind] or any(fnmatchcase(name, each) for each in patterns):
            continue
        nearest = did_you_mean(call.name, _BUILT_IN[call.kind])
        offer = f" {nearest}" if nearest.endswith("?") else ""
        raise QueryFault(
            f"The {call.kind} {call.name[:100]} is not on the allowlist. Use plain Cypher, or have it "
            f"added to cypher_allow in the configuration.{offer}",
            call.offset,
        )
