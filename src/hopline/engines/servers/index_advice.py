"""Which indexes would help on a graph that another program made. We never create them there."""

from __future__ import annotations

from hopline.core.errors import EngineError, OutOfTime
from hopline.cypher.literals import written_name
from hopline.engines.servers.read_scope import ReadScope, Seconds

_WORTH_AN_INDEX = 1_000
_MOST_NAMED = 6


def index_advice(scope: ReadScope, seconds: Seconds) -> list[str]:
    labels, namings = scope.overview.schema.labels, scope.overview.namings
    wanted = [
        (label, name)
        for label in sorted(namings, key=lambda label: (-labels[label].count, label))
        for name in dict.fromkeys(namings[label])
        if name and labels[label].count >= _WORTH_AN_INDEX
    ]
    try:
        present = scope.connection.indexes(seconds()) if wanted else ()
    except (EngineError, OutOfTime):
        return []  # The user may not be allowed to list them.
    missing = [scope.syntax.create_index(*map(written_name, each)) for each in wanted if each not in present]
    if not missing:
        return []
    return [
        f"Finding a node by name scans its label. An index would help: {'; '.join(missing[:_MOST_NAMED])}."
    ]
