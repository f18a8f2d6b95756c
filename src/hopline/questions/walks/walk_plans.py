"""A walk as the arguments of `follow`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from hopline.questions.explore.cues import question_word
from hopline.questions.explore.readings import goes_back
from hopline.questions.explore.schema_words import Vocabulary
from hopline.questions.language.asked_periods import Period, as_duration
from hopline.questions.mentions import Mention, argument_for, meant_by
from hopline.questions.walks.asked_walk import AskedBranch, AskedWalk, place_of
from hopline.sources.vocabulary import ONCALL_FOR, OWNS, PERSON, PLUMBING, SERVICE, TEAM
from hopline.traversal.plans.language import MOST_HOPS
from hopline.traversal.view import View

Plan = dict[str, Any]

_CALLS = ("call", "calls", "calling", "talk", "talks", "invoke", "invokes")
_TOP_GROUPS = 5
_MOST_NESTED = 4


def plan_for(walk: AskedWalk, view: View, vocabulary: Vocabulary) -> Plan | None:
    """None where the question gives a depth or a period that no step can take."""
    parts = [_branch(branch, view) for branch in walk.branches]
    for test in walk.tests:
        if place := place_of(test, walk, view):
            number, leg, key = place
            for part in parts if walk.parse.listed else [parts[number]]:
                holder = part["start"] if leg < 0 else part["steps"][leg]
                holder[key] = test.added_to(holder.get(key, {}))
                if key == "edge_where":
                    holder.pop("max_hops", None)  # What calls X over grpc calls it directly.
    if not all(_deepen(part, branch, walk) for part, branch in zip(parts, walk.branches, strict=True)):
        return None
    if not _date(parts[0], walk, view) or _needs_the_time_of_a_shift(walk):
        return None
    for part, branch in zip(parts, walk.branches, strict=True):
        _only_what_is_meant(part, branch, walk, vocabulary)
        _through_nested_places(part, branch, vocabulary)
        _friends_both_ways(part, walk, vocabulary)
    if (walk.parse.depth and walk.parse.depth.skips_direct) or walk.parse.excludes_its_team:
        return None
    plan, *others = parts
    if walk.branches[0].name is None and not others:
        return without(_about_a_label(plan, walk), walk.parse.excluded, view)
    if others:
        plan["intersect" if walk.join == "whether" else walk.join] = others
    else:
        _not_back_to_the_start(plan, walk)
    return without(plan | _returned_by(walk), walk.parse.excluded, view)


def without(plan: Plan, names: Sequence[Mention], view: View) -> Plan:
    left_out = [argument_for(view, name) for name in names]
    if not left_out:
        return plan
    if "group_by" in plan:  # The groups are of its starts, and `subtract` takes from its ends.
        where = plan["start"].get("where", {}) | {"name": {"not_in": left_out}}
        return plan | {"start": plan["start"] | {"where": where}}
    others: list[Plan] = [{"start": left_out}]
    if OWNS in view.schema.types and all(name.labels & {TEAM, PERSON} for name in names):
        others.append({"start": left_out, "steps": [{"relation": OWNS, "direction": "out"}]})
    return plan | {"subtract": [*plan.get("subtract", ()), *others]}


def _needs_the_time_of_a_shift(walk: AskedWalk) -> bool:
    """A walk along a rota finds all who are ever on it, which says nothing of tomorrow, or of who isn't on call."""
    is_of_a_rota = any(ONCALL_FOR in leg.types for each in walk.branches for leg in each.reading.legs)
    return is_of_a_rota and bool(walk.parse.period or walk.join in ("subtract", "whether"))


def _branch(branch: AskedBranch, view: View) -> Plan:
    labels = branch.reading.labels[0]
    start = argument_for(view, branch.name, labels) if branch.name else {"label": min(labels)}
    steps = [leg.as_step() for leg in branch.reading.legs]
    return {"start": start} | ({"steps": steps} if steps else {})


def _not_back_to_the_start(plan: Plan, walk: AskedWalk) -> None:
    """Nobody is their own teammate, and X is not among the films that its director also directed."""
    [branch], steps = walk.branches, plan.get("steps", [])
    legs = branch.reading.legs
    comes_back = len(legs) > 1 and goes_back(*legs[:2]) and walk.parse.has_word("also", "other", "else")
    comes_back |= [each["direction"] for each in steps] == ["both", "both"] and legs[0].types == legs[1].types
    turn = branch.reading.turn or int(comes_back)
    if turn == len(steps) - 1 > 0:
        plan["subtract"] = [{"start": plan["start"]}]
    elif turn == 1 and branch.name and (ref := meant_by(branch.name, branch.reading.labels[0])):
        steps[1]["where"] = steps[1].get("where", {}) | {"name": {"ne": ref.name}}


def _deepen(part: Plan, branch: AskedBranch, walk: AskedWalk) -> bool:
    """Gives a depth to the first step that can be taken again and again."""
    depth, reading = walk.parse.depth, branch.reading
    hops = depth.hops if depth else None
    repeating = [at for at in range(len(reading.legs)) if reading.labels[at] & reading.labels[at + 1]]
    # "Has 3 dependencies" is about direct ones. So is "calls A but not B", or whatever calls B's caller would go.
    is_direct = walk.tally.having or (walk.join == "subtract" and walk.parse.has_word(*_CALLS))
    hops = 1 if is_direct and reading.dependent and not depth else hops
    far = [at for at in repeating if "max_hops" in part["steps"][at]]
    if hops is not None and repeating:
        # With both ends of the range given, nothing is said to lie beyond it.
        part["steps"][repeating[0]] |= {"min_hops": 1, "max_hops": hops}
    else:
        for at in far or (repeating[:1] if depth or walk.parse.says("hierarchy") else ()):
            part["steps"][at]["max_hops"] = MOST_HOPS
    return hops is None or bool(repeating) or hops >= len(reading.legs)


def _only_what_is_meant(part: Plan, branch: AskedBranch, walk: AskedWalk, vocabulary: Vocabulary) -> None:
    """ "Who is in India" isn't answered by the posts that are, nor "what does X need" by its service account."""
    reading, ends = branch.reading, branch.reading.labels[-1]
    asks_who = branch.name and question_word(walk.parse.terms) == "who" and not reading.dependent
    if asks_who and reading.legs and not ends <= vocabulary.agents and len(ends & vocabulary.people) == 1:
        part["steps"][-1]["label"] = min(ends & vocabulary.people)
    elif reading.dependent and SERVICE in ends and not PLUMBING.isdisjoint(ends) and not walk.tests:
        part["steps"][-1]["label"] = SERVICE


def _friends_both_ways(part: Plan, walk: AskedWalk, vocabulary: Vocabulary) -> None:
    """To know someone may go one way, but friendship doesn't."""
    for step in part.get("steps", ()) if walk.parse.says("friend") else ():
        if isinstance(step["relation"], str) and vocabulary.relation_means(step["relation"], "=know"):
            step["direction"] = "both"


def _through_nested_places(part: Plan, branch: AskedBranch, vocabulary: Vocabulary) -> None:
    """Who lives in a city lives in its country, where one label covers both."""
    reading, steps = branch.reading, part.get("steps", [])
    for at in {0, len(steps) - 1} if steps and len(vocabulary.schema.labels) > 1 else ():
        leg = reading.legs[at]
        places = reading.labels[at] if leg.direction == "in" else reading.labels[at + 1]
        nesting = [
            relation
            for source, relation, target in vocabulary.schema.triples
            if places == {source} == {target}
            and relation not in leg.types
            and vocabulary.points_at_container(relation)
        ]
        if not nesting or not vocabulary.relation_means(leg.types[0], "locate", "born"):
            continue
        within = {"relation": nesting[0], "direction": leg.direction, "min_hops": 0, "max_hops": _MOST_NESTED}
        if leg.direction == "in" and at == 0 and (branch.name or "where" in part["start"]):
            steps.insert(0, within)
        elif leg.direction == "out" and at == len(reading.legs) - 1 and "where" in steps[-1]:
            steps.append(within | {"where": steps[-1].pop("where")})


def _date(part: Plan, walk: AskedWalk, view: View) -> bool:
    """Applies "in the last week" to the one time that the things asked for have."""
    period = walk.parse.period
    if period is None:
        return True
    shapes = (view.schema.labels[label].properties for label in walk.ends)
    times = {name for shape in shapes for name, kind in shape.items() if kind in ("date", "datetime")}
    if len(times) != 1:
        # "Today" may be small talk, but "this year" never is.
        return period.casual and (bool(period.ahead) or period.since is None)
    holder = part["steps"][-1] if walk.branches[0].name and "steps" in part else part["start"]
    if not isinstance(holder, dict):
        return False
    holder["where"] = holder.get("where", {}) | {times.pop(): time_test(period)}
    return True


def time_test(period: Period) -> dict[str, str]:
    """The period as a plan's test of a time."""
    if period.length and (period.is_rolling or (period.ahead and not period.until)):
        return {"next" if period.ahead else "last": as_duration(period.length)}
    ends = {"ge": period.since, "lt": period.until}
    return {operator: moment.isoformat(timespec="minutes") for operator, moment in ends.items() if moment}


def _about_a_label(plan: Plan, walk: AskedWalk) -> Plan:
    field, tally = walk.branches[0].reading.property, walk.tally
    if tally.per is not None and field and not walk.figure and "steps" not in plan:
        return plan | {"aggregates": [{"op": "count"}], "group_by": field, "order_by": ["-count"]}
    if tally.per is not None and field and "steps" in plan:
        return plan | _returned_by(walk) | ({"group_by": "start"} if walk.figure in ("mean", "sum") else {})
    if field or "steps" not in plan:
        return plan | _returned_by(walk)
    if walk.figure or tally.having or tally.per is not None:
        order = "count" if walk.figure == "min" else "-count"
        plan |= {"aggregates": [{"op": "count"}], "group_by": "start", "order_by": [order]}
        plan |= {"having": {"count": dict([tally.having])}} if tally.having else {}
        return plan | ({"limit": tally.top or _TOP_GROUPS} if walk.figure else {})
    return {"start": plan["start"], walk.join: [{"steps": plan["steps"]}]}


def _returned_by(walk: AskedWalk) -> Plan:
    field = walk.branches[0].reading.property
    if field and walk.figure in ("max", "min"):
        order = f"-{field}" if walk.figure == "max" else field
        return {"properties": [field], "order_by": [order], "limit": walk.tally.top or 1}
    if field and walk.figure:
        return {"aggregates": [{"op": walk.figure, "of": field}]}
    return {"properties": [field]} if field else {}
