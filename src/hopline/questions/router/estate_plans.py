"""Questions about services that no one tool answers, as plans for `follow`.

"Tier 1", "except checkout", "only indirectly" and "in august" narrow any of them in the same way.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from hopline.core.phrases import listed
from hopline.questions.language.depths import Depth
from hopline.sources.vocabulary import AFFECTED, CHANGE, DEPENDS_ON, OWNS, SERVICE, SHIPS, TEAM, TOUCHED
from hopline.traversal.plans.language import MOST_HOPS

Plan = dict[str, Any]

_TOP_FEW = 5


@dataclass(frozen=True)
class Asked:
    """What a question gives a plan to work with."""

    names: Sequence[str]
    labels: frozenset[str]
    """Those of the names."""
    where: dict[str, Any]
    """Tests of the services that are listed."""
    when: dict[str, Any]
    """A test of the time of a change or an incident."""
    depth: Depth | None
    count: int | None
    needs_all: bool
    """It says "both A and B"."""
    authors: Mapping[str, list[str]]
    """Who made the changes (`in`), and who didn't (`not_in`)."""

    @property
    def services(self) -> Plan:
        return {"label": SERVICE} | ({"where": self.where} if self.where else {})

    @property
    def shown(self) -> str:
        names = listed(self.names, joiner="and" if self.needs_all else "or")
        return f"the services of {names}" if self.labels == {TEAM} else names


class EstatePlan(NamedTuple):
    build: Callable[[Asked], tuple[str, Plan]]
    """Gives what the rows are, in words, and the plan."""
    relation: str = DEPENDS_ON
    """The graph must have it."""
    is_dated: bool = False
    is_ranked: bool = False


def _reached(
    asked: Asked, names: Sequence[str], direction: str, hops: int | None = None, **more: Any
) -> Plan:
    """A team stands for its services."""
    owned = [{"relation": OWNS, "direction": "out"}] * (asked.labels == {TEAM})
    hops = hops or (asked.depth and asked.depth.hops)
    # With both ends of the range given, nothing is said to lie beyond it.
    bounds = {"min_hops": 1, "max_hops": hops} if hops else {"max_hops": MOST_HOPS}
    step = {"relation": DEPENDS_ON, "direction": direction} | bounds | more
    return {"start": names[0] if len(names) == 1 else list(names), "steps": [*owned, step]}


def _along(asked: Asked, direction: str) -> Plan:
    if asked.needs_all:
        first, *others = (_reached(asked, [name], direction, **asked.services) for name in asked.names)
        plan = first | {"intersect": others}
    else:
        plan = _reached(asked, asked.names, direction, **asked.services)
    if asked.depth and asked.depth.skips_direct:
        plan["subtract"] = [_reached(asked, asked.names, direction, hops=1)]
    return plan


def without_their_teams(plan: Plan, asked: Asked) -> Plan:
    owners = [{"relation": OWNS, "direction": "in"}] * (asked.labels != {TEAM})
    own = {"start": list(asked.names), "steps": [*owners, {"relation": OWNS, "direction": "out"}]}
    return plan | {"subtract": [*plan.get("subtract", ()), own]}


def _lacking(asked: Asked, step: Plan) -> Plan:
    return {"start": asked.services, "subtract": [{"steps": [step]}]}


def _events(asked: Asked, relation: str) -> Plan:
    return {"relation": relation, "direction": "in"} | ({"where": asked.when} if asked.when else {})


def _ranked(asked: Asked, step: Plan) -> Plan:
    ranking = {"aggregates": [{"op": "count"}], "group_by": "start", "order_by": ["-count"]}
    return {"start": asked.services, "steps": [step], **ranking, "limit": asked.count or _TOP_FEW}


def _most_dependencies(asked: Asked) -> tuple[str, Plan]:
    [step] = _reached(asked, (), "out", label=SERVICE)["steps"]
    how_far = "" if asked.depth else ", directly or not"
    return f"services with the most dependencies{how_far}", _ranked(asked, step)


def _last_changes(asked: Asked) -> tuple[str, Plan]:
    plan = {"properties": ["at", "author", "summary"], "order_by": ["-at"], "limit": asked.count or _TOP_FEW}
    where = asked.when | ({"author": dict(asked.authors)} if asked.authors else {})
    by = "".join(f" by {listed(names, joiner='or')}" for op, names in asked.authors.items() if op == "in")
    if asked.names:
        step = {"relation": TOUCHED, "direction": "in"} | ({"where": where} if where else {})
        return f"changes to {asked.shown}{by}, latest first", {
            "start": list(asked.names),
            "steps": [step],
        } | plan
    return f"changes{by}, latest first", {"start": {"label": CHANGE, "where": where}} | plan


def _packages(asked: Asked) -> tuple[str, Plan]:
    """Only the first hop from a project is certain: below it, each lock file has its own versions."""
    steps = [{"relation": SHIPS, "direction": "out"}, {"relation": DEPENDS_ON, "direction": "out"}]
    first, *others = ({"start": name, "steps": steps} for name in asked.names)
    plan = first | ({"intersect" if asked.needs_all else "union": others} if others else {})
    return f"packages listed by {asked.shown}, without what they pull in", plan | {"properties": ["version"]}


def _owned(asked: Asked) -> tuple[str, Plan]:
    step = {"relation": OWNS, "direction": "out"} | ({"where": asked.where} if asked.where else {})
    start = asked.names[0] if len(asked.names) == 1 else list(asked.names)
    return f"services that {listed(asked.names, joiner='or')} owns", {"start": start, "steps": [step]}


DEPENDENTS = EstatePlan(lambda asked: (f"services that depend on {asked.shown}", _along(asked, "in")))
DEPENDENCIES = EstatePlan(lambda asked: (f"services needed by {asked.shown}", _along(asked, "out")))
UNAFFECTED = EstatePlan(
    lambda asked: (
        f"services with no known dependency on {asked.shown}",
        {"start": asked.services, "subtract": [_reached(asked, asked.names, "in", min_hops=0)]},
    )
)
UNCALLED = EstatePlan(
    lambda asked: (
        "services that no other is known to depend on",
        _lacking(asked, {"relation": DEPENDS_ON, "direction": "in", "label": SERVICE}),
    )
)
SELF_CONTAINED = EstatePlan(
    lambda asked: (
        "services with no known dependencies",
        _lacking(asked, {"relation": DEPENDS_ON, "direction": "out", "label": SERVICE}),
    )
)
UNOWNED = EstatePlan(
    lambda asked: ("services with no owner", _lacking(asked, {"relation": OWNS, "direction": "in"})), OWNS
)
PACKAGES = EstatePlan(_packages, SHIPS)
OWNED = EstatePlan(_owned, OWNS)
UNCHANGED = EstatePlan(
    lambda asked: ("services with no changes", _lacking(asked, _events(asked, TOUCHED))),
    TOUCHED,
    is_dated=True,
)
LAST_CHANGES = EstatePlan(_last_changes, TOUCHED, is_dated=True, is_ranked=True)
MOST_DEPENDENCIES = EstatePlan(_most_dependencies, is_ranked=True)
MOST_CHANGED = EstatePlan(
    lambda asked: ("services with the most changes", _ranked(asked, _events(asked, TOUCHED))),
    TOUCHED,
    is_dated=True,
    is_ranked=True,
)
INCIDENT_PRONE = EstatePlan(
    lambda asked: ("services with the most incidents", _ranked(asked, _events(asked, AFFECTED))),
    AFFECTED,
    is_dated=True,
    is_ranked=True,
)
