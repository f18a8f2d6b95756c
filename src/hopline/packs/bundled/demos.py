"""The fictional graphs behind `demo:NAME`.

A `demo.yaml` lists nodes by label and key, then edges by type, source and target. Keys are unique in a file.
`now-3h` is a moment and `today+30d` a date, so that a demo is as fresh as the day on which it is run.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

from hopline.core.batches import Edge, End, Node, Source, batched
from hopline.core.errors import HoplineError, did_you_mean

BUNDLED = ("ops", "support", "compliance", "accounts", "research")

_RELATIVE_TIME = re.compile(r"(now|today)([+-]\d+)([mhd])")
_UNITS = {"m": timedelta(minutes=1), "h": timedelta(hours=1), "d": timedelta(days=1)}


def demo_sources(name: str, now: datetime | None = None) -> list[Source]:
    """A bundled graph, timed relative to now. Its source's `details["pack"]` names its pack."""
    details = {"pack": name, "fictional": True, **_read(name).get("details", {})}
    return [Source(f"demo:{name}", "demo", batched(demo_facts(name, now)), details)]


@cache
def _read(name: str) -> Mapping[str, Any]:
    import yaml

    if name not in BUNDLED:
        raise HoplineError(f"There is no demo '{name}'. {did_you_mean(name, BUNDLED)}")
    text = (Path(__file__).parent / name / "demo.yaml").read_text(encoding="utf-8")
    demo: Mapping[str, Any] = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return demo


def demo_facts(name: str, now: datetime | None = None) -> Iterator[Node | Edge]:
    demo = _read(name)
    # Whole minutes read better, and let two runs in a row give the same answer.
    now = now or datetime.now(UTC).replace(second=0, microsecond=0)
    ends = {key: End(label, key) for label, nodes in demo["nodes"].items() for key in nodes}
    for label, nodes in demo["nodes"].items():
        yield from (Node(label, key, None, _timed(properties, now)) for key, properties in nodes.items())
    for relation, sources in demo["edges"].items():
        for source, targets in sources.items():
            for target, properties in (
                dict.fromkeys(targets) if isinstance(targets, list) else targets
            ).items():
                yield Edge(ends[source], relation, ends[target], _timed(properties, now))


def _timed(properties: Mapping[str, Any] | None, now: datetime) -> dict[str, Any]:
    timed = dict(properties or {})
    for name, value in timed.items():
        if isinstance(value, str) and (match := _RELATIVE_TIME.fullmatch(value)):
            moment = now + int(match[2]) * _UNITS[match[3]]
            timed[name] = moment if match[1] == "now" else moment.date()
    return timed
