"""`who_to_wake`: who answers for an entity and for all that depends on it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np

from hopline.core.arrays import NONE, Numbers, distinct, numbers
from hopline.core.columns import values_of
from hopline.core.errors import Refusal
from hopline.core.phrases import listed
from hopline.core.results import Result, Row
from hopline.core.values import shown, to_json
from hopline.engines.reader import Links, Move
from hopline.packs.bundled.ops import estate
from hopline.packs.bundled.ops.contacts import contacts, ways_to_reach, with_contact
from hopline.packs.bundled.ops.estate import GAP, MOST_NAMED, Radius, first_names, without
from hopline.packs.bundled.ops.rota import NEVER, Duty, duties_at
from hopline.sources.shifts import BACKUP_ROLES
from hopline.sources.vocabulary import MEMBER_OF, ONCALL_FOR, OWNS, PERSON, SERVICE, TEAM
from hopline.tools.bounds import report_bounds
from hopline.tools.sentences import counted_as
from hopline.traversal.coverage import say_what_is_unseen
from hopline.traversal.paths import Hop, backwards, page_of, rows_for
from hopline.traversal.view import ResolvedEntity, View
from hopline.traversal.walk import Walk


def who_to_wake(view: View, arguments: Any) -> Result:
    """Whoever is on call for the entity or anything that depends on it. With no rota at all, the owners."""
    start = view.resolve(arguments.entity) if arguments.entity else None
    scope = _Scope(view.of_services(start) if start else view, start, arguments.depth)
    values: dict[str, Any] = {}
    if start:
        values = {"entity": start.ref.as_json()}
    # Nothing is walked for a team or at depth 0, and a count of 0 would say that nothing depends on it.
    if start and start.ref.label != TEAM and arguments.depth:
        values["affected"] = len(scope.affected)
        if label := estate.common_label(scope.view, scope.affected):
            values["label"] = label
    has_rota = ONCALL_FOR in view.schema.types
    result = _on_call(scope, arguments) if has_rota else _owners(scope, arguments)
    result.values = values | result.values
    if not result.total:
        result.outcome = "not_in_graph"
        lacking = "nobody on call" if has_rota else "no rota and no owner"
        gaps = _gaps_said(result) if has_rota else ""
        result.message = f"The graph records {lacking} for {_scope_said(result)}.{gaps} {GAP}"
    if start and start.ref.label != TEAM and arguments.depth:
        say_what_is_unseen(view)
    return report_bounds(result, view, arguments, scope.radius.stopped, arguments.depth, "depth")


class _Scope:
    """What was asked about, and who owns it: an outage's radius, one team, or everything."""

    def __init__(self, view: View, start: ResolvedEntity | None, depth: int) -> None:
        self.view, self.reader = view, view.reader
        is_team = start is not None and start.ref.label == TEAM
        self.is_whole = True
        """False where the graph is too large to look at all that could have an owner."""
        asked = numbers([start.node]) if start else self._everything()
        self.teams = self.reader.with_label(asked, TEAM)
        theirs = self.reader.expand(self.teams, Move(outgoing=frozenset({OWNS}) & {*view.schema.types}))
        walk = Walk(view, distinct(np.append(asked, theirs.reached)), estate.dependencies(view).reversed())
        self.radius = Radius(view, walk.run(depth) if start and depth and not is_team else walk)
        self.affected = walk.reached()
        self.owned = theirs.flipped() if is_team else self.radius.pointing_at(OWNS)
        self._nearest = self.radius.nearest(self.owned)
        self.owners = self._nearest.reached
        self.holders = distinct(np.append(self.owners, asked if is_team else self.radius.nodes))
        """All that someone may be on call for."""
        self.is_whole = self.is_whole and theirs.complete

    def _everything(self) -> Numbers:
        """Every team, whatever else has ever had someone on call, and all of the labels that have owners."""
        view, reader = self.view, self.reader
        teams, shifts = reader.scan(TEAM), reader.edges(frozenset({ONCALL_FOR}) & {*view.schema.types})
        if teams.total > len(teams.nodes) or not shifts.complete:
            raise Refusal(
                f"The rotas are over the bound of {view.max_nodes:,} nodes. Name an entity or a team."
            )
        labels = {SERVICE, *(triple.target for triple in view.schema.triples if triple.type == OWNS)}
        found = [reader.scan(label) for label in labels if label in view.schema.labels]
        self.is_whole = all(total == len(nodes) for nodes, total in found)
        return distinct(np.concatenate([teams.nodes, shifts.reached, *(nodes for nodes, _ in found)]))

    def distances(self, holders: Numbers) -> Numbers:
        """An owner is one hop past the nearest thing that it owns."""
        walk = self.radius.walk
        hops = walk.hops_to(holders)
        outside = hops < 0
        hops[outside] = walk.hops_to(self._ownership_of(holders[outside]).origin) + 1
        return hops

    def chains(self, holders: Numbers) -> list[list[Hop]]:
        """From what was asked about to each of these."""
        inside = self.radius.walk.hops_to(holders) >= 0
        direct = iter(self.radius.walk.chains(holders[inside].tolist()))
        by_owning = iter(self.radius.chains(self._ownership_of(holders[~inside])))
        return [next(direct if is_inside else by_owning) for is_inside in inside]

    def _ownership_of(self, owners: Numbers) -> Links:
        return self._nearest[self.owners.searchsorted(owners)]

    def covered_by(self, holders: Sequence[int]) -> list[str]:
        """What these own here, and those of them that are here themselves."""
        owned = self.owned.origin[np.isin(self.owned.reached, holders)]
        own_selves = without(numbers(holders), self.teams) if len(owned) else numbers(holders)
        covered = distinct(np.append(owned, own_selves))
        return self.radius.names(covered[self.radius.walk.hops_to(covered) >= 0])

    def described(self, owners: Sequence[int], *, with_members: bool) -> list[dict[str, Any]]:
        """Each owner's name, what it owns here, and how to reach it and its members."""
        members = self.radius.pointing_at(MEMBER_OF, distinct(numbers(owners)) if with_members else NONE)
        found = contacts(self.reader, owners)
        for owner, each in zip(owners, found, strict=True):
            each["owns"] = self.radius.names(distinct(self.owned.origin[self.owned.reached == owner]))
            if with_members:
                people = page_of(
                    self.reader, [distinct(members.reached[members.origin == owner])], 0, MOST_NAMED
                )
                reachable = contacts(self.reader, people)
                each |= {"members": [person["name"] for person in reachable], "contacts": reachable}
        return found

    def unowned(self, on_call_for: Numbers = NONE) -> dict[str, Any]:
        if not self.is_whole:
            return {"unowned": None, "unowned_count": None}
        nodes = without(self.radius.nodes, np.concatenate([self.owned.origin, on_call_for, self.teams]))
        return {"unowned": self.radius.names(nodes), "unowned_count": len(nodes)}


def _page(scope: _Scope, nodes: Numbers, distances: Numbers, arguments: Any) -> list[int]:
    groups = [nodes[distances == level] for level in distinct(distances)]
    return page_of(scope.reader, groups, arguments.offset, arguments.limit)


def _owners(scope: _Scope, arguments: Any) -> Result:
    page = _page(scope, scope.owners, scope.distances(scope.owners), arguments)
    rows = rows_for(scope.reader, page, list(map(backwards, scope.chains(numbers(page)))))
    has_members = MEMBER_OF in scope.view.schema.types
    for row, described in zip(rows, scope.described(page, with_members=has_members), strict=True):
        row |= described
    return Result(rows=rows, total=len(scope.owners), values={"has_rota": False} | scope.unowned())


def _on_call(scope: _Scope, arguments: Any) -> Result:
    reader, at = scope.reader, arguments.at or scope.view.now
    duties, ends = duties_at(scope.radius, scope.holders, at)
    holders = numbers([duty[0].origin for duty in duties])
    distances = scope.distances(holders) + numbers(list(map(len, duties)))
    rotas = numbers([duty[-1].origin for duty in duties])
    # At each distance, the primary comes before those who back them up.
    roles = values_of(reader.edge_column(numbers([duty[-1].edge for duty in duties]), "role"))
    distances = 2 * distances + numbers([str(role).casefold() in BACKUP_ROLES for role in roles])
    of_each: dict[int, list[Duty]] = defaultdict(list)
    nearest: dict[int, int] = {}
    for place in np.lexsort((reader.ranks(rotas, "id"), reader.ranks(holders, "id"), distances)).tolist():
        person = duties[place][-1].reached
        of_each[person].append(duties[place])
        nearest.setdefault(person, int(distances[place]))

    people = numbers(list(nearest))
    page = _page(scope, people, numbers(list(nearest.values())), arguments)
    values = _gaps(scope, holders, people) | ({"at": to_json(at)} if arguments.at else {})
    return Result(
        rows=_people(scope, [of_each[person] for person in page], ends), total=len(people), values=values
    )


def _people(scope: _Scope, duties_of_each: list[list[Duty]], ends: dict[int, datetime]) -> list[Row]:
    """A row for each person, whose nearest duty comes first."""
    reader, best = scope.reader, [duties[0] for duties in duties_of_each]
    people = [duty[-1].reached for duty in best]
    leads = scope.chains(numbers([duty[0].origin for duty in best]))
    rows = rows_for(reader, people, [backwards(lead + duty) for lead, duty in zip(leads, best, strict=True)])
    own_ways = ways_to_reach(reader, people)
    team_ways = ways_to_reach(reader, [duty[-1].origin for duty in best])
    for row, duties, own, teams in zip(rows, duties_of_each, own_ways, team_ways, strict=True):
        shifts = [duty[-1] for duty in duties]
        nearest = numbers([shift.edge for shift in shifts if shift.origin == shifts[0].origin])
        until = max(ends[edge] for edge in nearest.tolist())
        row |= {
            "on_call_for": first_names(reader, numbers([shift.origin for shift in shifts])),
            "covers": scope.covered_by([duty[0].origin for duty in duties]),
            "until": None if until == NEVER else to_json(until),
        }
        if roles := [role for role in values_of(reader.edge_column(nearest, "role")) if role]:
            row["role"] = shown(roles[0])
        row |= own or {f"team_{way}": value for way, value in teams.items()}
    return rows


def _gaps(scope: _Scope, covered: Numbers, on_call: Numbers) -> dict[str, Any]:
    """The owners with nobody on call, and what has no owner. Each list holds the first few of its count."""
    reader = scope.reader
    uncovered = without(distinct(np.append(scope.owners, scope.teams)), np.append(covered, on_call))
    individuals = reader.with_label(uncovered, PERSON)
    teams = without(uncovered, individuals)
    return {
        "nobody_on_call": scope.described(page_of(reader, [teams], 0, MOST_NAMED), with_members=True),
        "nobody_on_call_count": len(teams),
        "individual_owners": scope.described(
            page_of(reader, [individuals], 0, MOST_NAMED), with_members=False
        ),
    } | scope.unowned(covered)


def wake_sentence(result: Result) -> str:
    if result.values.get("has_rota") is False:
        owners = listed([_owner_said(row) for row in result.rows], result.total)
        return f"The graph has no rota, so here are the owners of {_scope_said(result)}: {owners}.{_gaps_said(result)}"
    people = list(map(_person_said, result.rows))
    return f"On call for {_scope_said(result)}: {listed(people, result.total)}.{_gaps_said(result)}"


def _person_said(row: Row) -> str:
    role = f", {row['role']}" if "role" in row else ""
    return f"{row['name']} ({listed(row['on_call_for'])}{role})"


def _scope_said(result: Result) -> str:
    values = result.values
    everything = "everything" if values.get("has_rota") is False else "any team"
    scope: str = values["entity"]["name"] if "entity" in values else everything
    if affected := values.get("affected"):
        depend = "depends" if affected == 1 else "depend"
        scope += f" and the {counted_as(affected, values.get('label'))} that {depend} on it"
    return f"{scope} at {values['at']}" if "at" in values else scope


def _gaps_said(result: Result) -> str:
    values, said = result.values, ""
    if teams := [_owner_said(team) for team in values.get("nobody_on_call", ())]:
        said += f" Nobody is on call for {listed(teams, values['nobody_on_call_count'])}."
    if people := values.get("individual_owners"):
        owning = [f"{with_contact(each)} owns {listed(each['owns'], most=3)}" for each in people]
        said += f" With no rota: {listed(owning)}."
    if values["unowned"]:
        said += f" No owner is recorded for {listed(values['unowned'], values['unowned_count'])}."
    return said


def _owner_said(owner: dict[str, Any]) -> str:
    notes = []
    if owner["owns"]:
        notes.append(f"owns {listed(owner['owns'], most=3)}")
    if members := owner.get("contacts"):
        notes.append(f"try {listed(list(map(with_contact, members)), joiner='or', most=3)}")
    name = owner["name"] if members else with_contact(owner)
    return f"{name} ({'; '.join(notes)})" if notes else str(name)
