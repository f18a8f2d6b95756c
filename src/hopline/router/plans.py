"""A walk as the arguments of `follow`, and what it found in words."""

from __future__ import annotations

from typing import Any

from hopline.core.results import Result
from hopline.core.wording import listed
from hopline.router.naming import argument_for
from hopline.router.walks import Branch, Walk, place_of
from hopline.tools.planned import in_words
from hopline.traversal.plans.language import MOST_HOPS
from hopline.traversal.view import View

Plan = dict[str, Any]

_JOINS = {"intersect": "and also", "union": "or", "subtract": "but not"}
_TOP_GROUPS = 5


def plan_for(walk: Walk, view: View) -> Plan | None:
    """None where the question gives a depth or a period that no step can take."""
    parts = [_branch(branch, view) for branch in walk.branches]
    for test in walk.tests:
        if place := place_of(test, walk, view):
            number, leg, key = place
            for part in parts if walk.parse.listed else [parts[number]]:
                holder = part["start"] if leg < 0 else part["steps"][leg]
                holder[key] = holder.get(key, {}) | test.as_clause()
    if not all(_deepen(part, branch, walk) for part, branch in zip(parts, walk.branches, strict=True)):
        return None
    if not _date(parts[0], walk, view):
        return None
    plan, *others = parts
    if walk.branches[0].name is None:
        return _about_a_label(plan, walk)
    if others:
        plan["intersect" if walk.join == "whether" else walk.join] = others
    return plan | _returning(walk)


def _branch(branch: Branch, view: View) -> Plan:
    labels = branch.reading.labels[0]
    start = argument_for(view, branch.name, labels) if branch.name else {"label": min(labels)}
    steps = [leg.as_step() for leg in branch.reading.legs]
    return {"start": start} | ({"steps": steps} if steps else {})


def _deepen(part: Plan, branch: Branch, walk: Walk) -> bool:
    """Gives a depth to the first step that can be taken again and again."""
    asked, reading = walk.parse.quantities, branch.reading
    repeating = [at for at in range(len(reading.legs)) if reading.labels[at] & reading.labels[at + 1]]
    # What is taken away, or said not to be so, must be followed to its end.
    thorough = walk.join == "whether" or (walk.join == "subtract" and branch is walk.branches[-1])
    if asked.depth is not None and repeating:
        part["steps"][repeating[0]]["max_hops"] = asked.depth
    elif repeating and (
        asked.any_depth or walk.parse.says("hierarchy") or (thorough and reading.legs[repeating[0]].hops > 1)
    ):
        part["steps"][repeating[0]]["max_hops"] = MOST_HOPS
    return asked.depth is None or bool(repeating) or asked.depth >= len(reading.legs)


def _date(part: Plan, walk: Walk, view: View) -> bool:
    """Applies "in the last week" to the one time that the things asked for have."""
    asked = walk.parse.quantities
    if asked.minutes is None:
        return True
    shapes = (view.schema.labels[label].properties for label in walk.ends)
    times = {name for shape in shapes for name, kind in shape.items() if kind in ("date", "datetime")}
    if len(times) != 1:
        return asked.vague
    holder = part["steps"][-1] if walk.branches[0].name and "steps" in part else part["start"]
    if not isinstance(holder, dict):
        return False
    holder["where"] = holder.get("where", {}) | {
        times.pop(): {"next" if asked.ahead else "last": asked.duration}
    }
    return True


def _about_a_label(plan: Plan, walk: Walk) -> Plan:
    if walk.branches[0].reading.property or "steps" not in plan:
        return plan | _returning(walk)
    if walk.figure:
        order = "-count" if walk.figure == "max" else "count"
        return plan | {
            "aggregates": [{"op": "count"}],
            "group_by": "start",
            "order_by": [order],
            "limit": _TOP_GROUPS,
        }
    return {"start": plan["start"], walk.join: [{"steps": plan["steps"]}]} | _returning(walk)


def _returning(walk: Walk) -> Plan:
    field = walk.branches[0].reading.property
    if field and walk.figure in ("max", "min"):
        return {
            "properties": [field],
            "order_by": [f"-{field}" if walk.figure == "max" else field],
            "limit": 1,
        }
    if field and walk.figure:
        return {"aggregates": [{"op": walk.figure, "of": field}]}
    return {"properties": [field]} if field else {}


def drawn(walk: Walk, plan: Plan | None = None) -> str:
    """How the question was read, such as `Ada -[PLAYS_FOR]-> Club, and also Lyon <-[BORN_IN]- Player`."""
    parts = [plan, *plan.get(walk.join, ())] if plan and walk.branches[0].name else []
    branches = []
    for at, branch in enumerate(walk.branches[:1] if walk.join == "whether" else walk.branches):
        steps = parts[at].get("steps", ()) if parts else ()
        reading = (
            branch.reading.with_hops([step.get("max_hops", 1) for step in steps]) if steps else branch.reading
        )
        branches.append(reading.drawn(branch.name.text if branch.name else min(reading.labels[0])))
    text = f", {_JOINS.get(walk.join)} ".join(branches)
    if walk.branches[0].name is None and walk.join == "subtract":
        text = f"each {min(walk.ends)} with no {text}"
    if field := walk.branches[0].reading.property:
        text = f"the {f'{walk.figure} ' if walk.figure else ''}{field.removeprefix('edge.')} of {text}"
    return f"{text}, where {listed([str(test) for test in walk.tests])}" if walk.tests else text


def said(walk: Walk, result: Result, sentence: str) -> str:
    """The answer in words, given the tool's own sentence."""
    field = walk.branches[0].reading.property
    if walk.join == "whether" and result.outcome == "answered":
        return "Yes, the graph records that."
    if walk.join == "whether" and result.outcome == "not_in_graph":
        return "The graph doesn't record that, which may be a gap in the graph."
    if (
        field
        and result.outcome == "answered"
        and result.rows
        and (len(result.rows) == result.total == 1 or "limit" in _returning(walk))
    ):
        [row], name = result.rows, field.removeprefix("edge.")
        value = row.get(field, row.get(name))
        if value is None:
            return f"The graph records no {name} for {row['name']}."
        return f"{row['name']} has {name} {in_words(value)}."
    return sentence
