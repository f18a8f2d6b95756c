"""What an outage reaches, and who answers for it."""

from __future__ import annotations

from collections import defaultdict
from datetime import datetime
from typing import Any

import numpy as np

from hopline.core.arrays import Numbers, distinct, numbers
from hopline.core.columns import values_of
from hopline.core.errors import Refusal
from hopline.core.filters import as_moment
from hopline.core.results import Result, Row
from hopline.core.values import shown, to_json
from hopline.core.wording import counted, listed
from hopline.engines.reader import Links
from hopline.packs.bundled.ops import estate
from hopline.packs.bundled.ops.estate import GAP, Radius, first_names, without
from hopline.sources.vocabulary import MEMBER_OF, ONCALL_FOR, OWNS, PERSON, TEAM
from hopline.tools.bounds import report_bounds
from hopline.tools.builtin.impact import ImpactArguments, impact_sentence, walked
from hopline.traversal.paths import backwards, hops_in, page_of, rows_for
from hopline.traversal.view import View
from hopline.traversal.walk import Walk


def blast_radius(view: View, arguments: Any) -> Result:
    """`impact`, with tiers and owners. The counts in `values` cover every row, not only this page."""
    result, walk, page = walked(view, ImpactArguments(**dict(arguments)))
    radius, affected = Radius(view, walk), walk.reached()
    if arguments.label:
        affected = view.reader.with_label(affected, view.label(arguments.label))
    estate.add_tiers_and_owners(view, result.rows, page)
    if result.total and estate.has_tiers(view):
        critical = affected[estate.critical(view, affected)]
        result.values |= {"critical_count": len(critical), "critical": radius.names(critical)}
    if result.total and OWNS in view.schema.types:
        owned = radius.pointing_at(OWNS, affected)
        if radius.stopped != walk.stopped and radius.stopped:
            return result.cut(
                radius.stopped, "The owners of the whole radius couldn't be counted; lower depth."
            )
        result.values |= {
            "owner_count": len(distinct(owned.reached)),
            "owners": first_names(view.reader, owned.reached),
            "unowned_count": len(without(affected, owned.origin)),
        }
    return result


def blast_sentence(result: Result) -> str:
    values, said = result.values, impact_sentence(result)
    if count := values.get("critical_count"):
        said += f" {count:,} {'is' if count == 1 else 'are'} critical: {listed(values['critical'], count)}."
    if count := values.get("owner_count"):
        said += f" {'Owner' if count == 1 else 'Owners'}: {listed(values['owners'], count)}."
        if unowned := values["unowned_count"]:
            said += f" No owner is recorded for {unowned:,} of them."
    return said


def who_to_wake(view: View, arguments: Any) -> Result:
    """Whoever is on call for the entity or anything that depends on it, directly or through its owner."""
    reader, at = view.reader, arguments.at or view.now
    start = view.resolve(arguments.entity) if arguments.entity else None
    walk = Walk(
        view, numbers([start.node]) if start else _with_a_rota(view), estate.dependencies(view).reversed()
    )
    radius = Radius(view, walk.run(arguments.depth) if start and arguments.depth else walk)
    owned = radius.pointing_at(OWNS)
    owners = radius.nearest(owned)
    shifts = _current(
        view, radius.pointing_at(ONCALL_FOR, distinct(np.append(owners.reached, radius.nodes))), at
    )

    # A shift is for an owner, one hop past the radius, or else for something in the radius itself.
    hops = walk.hops_to(shifts.origin)
    via_owner = hops < 0
    hops[via_owner] = walk.hops_to(owners.origin[owners.reached.searchsorted(shifts.origin[via_owner])]) + 1
    best = radius.nearest(shifts, hops)
    distance = dict(zip(shifts.origin.tolist(), hops.tolist(), strict=True))
    levels = numbers([distance[origin] for origin in best.origin.tolist()])
    groups = [best.reached[levels == level] for level in distinct(levels)]
    people = page_of(reader, groups, arguments.offset, arguments.limit)

    rows = _people(radius, best[best.reached.searchsorted(people)], owners, shifts, owned)
    values = {"entity": start.ref.as_json(), "affected": len(radius.nodes) - 1} if start else {}
    result = Result(rows=rows, total=len(best), values=values | _gaps(radius, owned, shifts))
    if arguments.at:
        result.values["at"] = to_json(at)
    if not result.total:
        result.outcome = "not_in_graph"
        result.message = f"The graph records nobody on call for {_scope(result)}.{_gaps_said(result)} {GAP}"
    return report_bounds(result, view, arguments, radius.stopped, arguments.depth, "depth")


def _with_a_rota(view: View) -> Numbers:
    """Every team, and whatever else has ever had someone on call."""
    teams, shifts = view.reader.scan(TEAM), view.reader.edges(frozenset({ONCALL_FOR}))
    if teams.total > len(teams.nodes) or not shifts.complete:
        raise Refusal(f"The rotas are over the bound of {view.max_nodes:,} nodes. Name an entity or a team.")
    return distinct(np.append(teams.nodes, shifts.reached))


def _current(view: View, shifts: Links, at: datetime) -> Links:
    """A shift runs from `from` up to `to`. A missing end is open, and one that isn't a time covers nothing."""

    def covers(start: Any, end: Any) -> bool:
        first, last = as_moment(start), estate.end_of(end)
        has_begun = start is None or (first is not None and first <= at)
        return has_begun and (end is None or (last is not None and at < last))

    starts, ends = (values_of(view.reader.edge_column(shifts.edge, name)) for name in ("from", "to"))
    return shifts[np.array(list(map(covers, starts, ends)), bool)]


def _people(radius: Radius, best: Links, owners: Links, shifts: Links, owned: Links) -> list[Row]:
    reader = radius.view.reader
    in_radius = radius.walk.hops_to(best.origin) >= 0
    to_owner = iter(radius.chains(owners[owners.reached.searchsorted(best.origin[~in_radius])]))
    to_service = iter(radius.walk.chains(best.origin[in_radius].tolist()))
    chains = [
        backwards([*next(to_service if is_direct else to_owner), hop])
        for hop, is_direct in zip(hops_in(best), in_radius, strict=True)
    ]
    rows = rows_for(reader, best.reached.tolist(), chains)
    emails = values_of(reader.node_column(best.reached, "email"))
    for row, shift, email in zip(rows, hops_in(best), emails, strict=True):
        theirs = shifts[shifts.reached == shift.reached]
        covered = np.append(owned.origin[np.isin(owned.reached, theirs.origin)], theirs.origin)
        covered = distinct(covered[radius.walk.hops_to(covered) >= 0])
        ends = values_of(reader.edge_column(theirs.edge[theirs.origin == shift.origin], "to"))
        row |= {
            "on_call_for": first_names(reader, theirs.origin),
            "covers": radius.names(covered),
            "until": None if None in ends else to_json(max(filter(None, map(estate.end_of, ends)))),
        }
        if email is not None:
            row["email"] = shown(email)
    return rows


def _gaps(radius: Radius, owned: Links, shifts: Links) -> dict[str, Any]:
    """The owners with nobody on call, and what has no owner. Each list holds the first few of its count."""
    reader = radius.view.reader
    asked_about = reader.with_label(radius.groups[0], TEAM)
    uncovered = without(distinct(np.append(owned.reached, asked_about)), shifts.origin)
    individuals = without(reader.with_label(uncovered, PERSON), shifts.reached)
    teams = without(without(uncovered, individuals), shifts.reached)
    unowned = without(radius.nodes, np.concatenate([owned.origin, shifts.origin, asked_about]))
    services = _grouped(owned[np.isin(owned.reached, np.append(teams, individuals))])

    def described(owners: Numbers, *, with_members: bool) -> list[dict[str, Any]]:
        first = page_of(reader, [owners], 0, estate.MOST_NAMED)
        found: list[dict[str, Any]] = [
            {"name": ref.name, "owns": radius.names(distinct(numbers(services[owner])))}
            for owner, ref in zip(first, reader.identify(numbers(first)), strict=True)
        ]
        members = radius.pointing_at(MEMBER_OF, distinct(numbers(first)))
        for each, names in zip(found, estate.names_by_origin(reader, members, first), strict=True):
            each |= {"members": names} if with_members else {}
        return found

    return {
        "nobody_on_call": described(teams, with_members=True),
        "nobody_on_call_count": len(teams),
        "individual_owners": described(individuals, with_members=False),
        "unowned": radius.names(unowned),
        "unowned_count": len(unowned),
    }


def _grouped(owned: Links) -> dict[int, list[int]]:
    services = defaultdict(list)
    for service, owner in zip(owned.origin.tolist(), owned.reached.tolist(), strict=True):
        services[owner].append(service)
    return services


def wake_sentence(result: Result) -> str:
    people = [f"{row['name']} ({listed(row['on_call_for'])})" for row in result.rows]
    return f"On call for {_scope(result)}: {listed(people, result.total)}.{_gaps_said(result)}"


def _scope(result: Result) -> str:
    values = result.values
    scope: str = values["entity"]["name"] if "entity" in values else "any team"
    if affected := values.get("affected"):
        scope += f" and the {counted(affected, 'entity that depends', 'entities that depend')} on it"
    return f"{scope} at {values['at']}" if "at" in values else scope


def _gaps_said(result: Result) -> str:
    values, said = result.values, ""
    if teams := [_team_said(team) for team in values["nobody_on_call"]]:
        said += f" Nobody is on call for {listed(teams, values['nobody_on_call_count'])}."
    if people := [
        f"{each['name']} owns {listed(each['owns'], most=3)}" for each in values["individual_owners"]
    ]:
        said += f" With no rota: {listed(people)}."
    if values["unowned"]:
        said += f" No owner is recorded for {listed(values['unowned'], values['unowned_count'])}."
    return said


def _team_said(team: dict[str, Any]) -> str:
    owns = team["owns"] and f"owns {listed(team['owns'], most=3)}"
    members = team["members"] and f"try {listed(team['members'], joiner='or', most=3)}"
    notes = "; ".join(filter(None, [owns, members]))
    return f"{team['name']}{notes and f' ({notes})'}"
