"""What may be behind an outage: recent changes, and what the failing services share."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hopline.core.arrays import Mask, Numbers, distinct, numbers
from hopline.core.columns import TIMESTAMP, values_of
from hopline.core.errors import Refusal
from hopline.core.filters import as_moment
from hopline.core.names import aliases_in, fold
from hopline.core.phrases import counted, listed
from hopline.core.results import Reason, Result, Row
from hopline.core.values import shown, to_json
from hopline.engines.reader import Links, Move
from hopline.packs.bundled.ops import estate
from hopline.packs.bundled.ops.estate import GAP, Radius
from hopline.sources.vocabulary import ALIASES, KUBERNETES_SERVICE, PERSON, PLUMBING, TOUCHED
from hopline.tools.bounds import report_bounds
from hopline.tools.sentences import capitalised, total_of
from hopline.traversal.coverage import say_what_is_unseen
from hopline.traversal.paths import best_into_each, hops_in, rows_for
from hopline.traversal.plans.periods import in_words
from hopline.traversal.view import ResolvedEntity, View
from hopline.traversal.walk import Walk

Ages = NDArray[np.float64]
"""Seconds before a moment. Infinite for what has no time, or comes after that moment."""

_MOST_SAID = 5
_MOMENTS = ("at", "since", "until")


def recent_changes(view: View, arguments: Any) -> Result:
    """The changes to an entity and to what it needs, by a person, or to anything, newest first."""
    start, radius = view.resolve(arguments.entity) if arguments.entity else None, None
    view = view.of_services(start) if start else view
    reader, at = view.reader, arguments.at or view.now
    values: dict[str, Any] = {
        name: to_json(moment) for name in _MOMENTS if (moment := getattr(arguments, name))
    }
    if not (arguments.since or arguments.until):
        values = {"window": in_words(arguments.window)} | values
    if start and start.ref.label != PERSON:
        move = estate.dependencies(view)
        walk = Walk(
            view, numbers([start.node]), move.reversed() if arguments.direction == "dependents" else move
        )
        radius = Radius(view, walk.run(arguments.depth) if arguments.depth else walk)
        touched = radius.pointing_at(TOUCHED)
        values = {
            "entity": start.ref.as_json(),
            **({"direction": arguments.direction} if walk.depth else {}),
            **values,
        }
    else:
        touched = reader.edges(frozenset({TOUCHED})).flipped()
        if start:
            touched = touched[_is_by(view, start, touched.reached)]
            values["author"] = start.ref.name
    stopped: Reason | None = radius.stopped if radius else None if touched.complete else "node_limit"

    changes = distinct(touched.reached)
    ages = _ages(view, changes, at)
    order = np.lexsort((reader.ranks(changes, "id"), ages))
    in_period = order[_is_in_period(ages[order], arguments, at)]
    total, page = len(in_period), changes[in_period[arguments.offset :][: arguments.limit]]
    result = Result(rows=_changes(view, radius, touched, page, at), total=total, values=values)
    if not total:
        result.outcome = "not_in_graph"
        result.message = f"The graph records no change {_scope(values)}."
        if len(changes) and np.isfinite(ages[order[0]]):
            [latest] = _details(view, changes[order[:1]], at)
            name = view.ref(int(changes[order[0]])).name
            remedy = "; widen the window to see it" if "window" in values else ""
            result.message += f" The latest is {name}, {_when(latest, values)}{remedy}."
        result.message += f" {GAP}"
    return report_bounds(result, view, arguments, stopped, arguments.depth, "window or depth")


def _is_by(view: View, person: ResolvedEntity, changes: Numbers) -> Mask:
    """Which of the changes have one of the person's names as their author."""
    [known] = view.reader.node_properties(numbers([person.node]))
    names = [person.ref.name, person.ref.key, known.get("title"), *aliases_in(known.get(ALIASES))]
    spellings = {fold(str(name)) for name in names if name}
    authors = values_of(view.reader.node_column(changes, "author"))
    return np.array([author is not None and fold(str(author)) in spellings for author in authors], bool)


def _is_in_period(ages: Ages, arguments: Any, at: datetime) -> Mask:
    """From `since` up to `until`. With neither, within the `window`."""
    fits = np.isfinite(ages)
    if arguments.until:
        fits &= ages > (at - arguments.until).total_seconds()
    if arguments.since:
        fits &= ages <= (at - arguments.since).total_seconds()
    if not (arguments.since or arguments.until):
        fits &= ages <= arguments.window.total_seconds()
    return fits


def _changes(view: View, radius: Radius | None, touched: Links, page: Numbers, at: datetime) -> list[Row]:
    reader, touched = view.reader, touched[np.isin(touched.reached, page)]
    best = radius.nearest(touched) if radius else best_into_each(reader, touched)
    best = best[best.reached.searchsorted(page)]
    rows = rows_for(
        reader, page.tolist(), radius.chains(best) if radius else [[hop] for hop in hops_in(best)]
    )
    services = estate.names_by_origin(reader, touched.flipped(), page.tolist())
    return [
        row | {"touched": names} | details
        for row, names, details in zip(rows, services, _details(view, page, at), strict=True)
    ]


def _ages(view: View, changes: Numbers, at: datetime) -> Ages:
    times = view.reader.node_column(changes, "at")
    if times.type != TIMESTAMP:
        times = pa.array(map(as_moment, values_of(times)), TIMESTAMP)
    microseconds = times.cast(pa.int64()).to_numpy(zero_copy_only=False)
    ages = (pa.scalar(at, TIMESTAMP).value - microseconds) / 1e6
    return np.where(ages >= 0, ages, np.inf)


def _details(view: View, changes: Numbers, at: datetime) -> list[dict[str, Any]]:
    found = []
    for properties in view.reader.node_properties(changes):
        moment = as_moment(properties.get("at")) or at
        said: dict[str, Any] = {
            name: shown(properties[name]) for name in ("summary", "author") if name in properties
        }
        found.append({"at": to_json(moment), "minutes_ago": (at - moment) // timedelta(minutes=1), **said})
    return found


def changes_sentence(result: Result) -> str:
    def told(row: Row) -> str:
        by = f" by {row['author']}" if "author" in row else ""
        what = f" ({row['summary']})" if "summary" in row else ""
        return f"{row['name']} to {listed(row['touched'], most=3)}{by}, {_when(row, result.values)}{what}"

    changes = [told(row) for row in result.rows[:_MOST_SAID]]
    rest = [f"and {result.total - len(changes):,} more"] if result.total > len(changes) else []
    return f"{capitalised(total_of(result, 'change'))} {_scope(result.values)}: {'; '.join(changes + rest)}."


def _scope(values: dict[str, Any]) -> str:
    when = _period_said(values)
    if "entity" not in values:
        return f"by {values['author']} {when}" if "author" in values else when
    if "direction" not in values:
        return f"to {values['entity']['name']} {when}"
    around = "what depends on it" if values["direction"] == "dependents" else "what it depends on"
    return f"to {values['entity']['name']} or {around} {when}"


def _period_said(values: dict[str, Any]) -> str:
    if "window" not in values:
        ends = (("since", "since"), ("until", "before"))
        return " and ".join(f"{word} {values[name]}" for name, word in ends if name in values)
    window = values["window"].removeprefix("1 ")
    return f"in the {window} before {values['at']}" if "at" in values else f"in the last {window}"


def _when(change: dict[str, Any], values: dict[str, Any]) -> str:
    return f"{estate.ago(change['minutes_ago'])} {'earlier' if 'at' in values else 'ago'}"


def common_cause(view: View, arguments: Any) -> Result:
    """What all the failing entities need; failing that, what most of them do. One of them may be the cause."""
    failing = sorted({view.resolve(text) for text in arguments.entities}, key=lambda each: each.ref.id)
    if len(failing) < 2:
        raise Refusal(f"Every name means {failing[0].ref.name}. A common cause needs two or more entities.")
    say_what_is_unseen(view)
    result = _shared(view.of_services(*failing), failing, arguments)
    if result.values["shared_by"] < len(failing) and not PLUMBING.isdisjoint(view.schema.labels):
        # Where no service explains it, a secret or a volume that they all need may.
        closer = _shared(view.crossing({KUBERNETES_SERVICE}, *failing), failing, arguments)
        return closer if closer.values["shared_by"] > result.values["shared_by"] else result
    return result


def _shared(view: View, failing: list[ResolvedEntity], arguments: Any) -> Result:
    reader, at = view.reader, arguments.at or view.now
    move = estate.dependencies(view)
    walks = [Walk(view, numbers([each.node]), move).run(arguments.depth) for each in failing]
    nodes = distinct(np.concatenate([layer.nodes for walk in walks for layer in walk.layers]))
    hops = np.array([walk.hops_to(nodes) for walk in walks])
    sharing = (hops >= 0).sum(axis=0)
    shared = sharing == max(2, sharing.max())
    nodes, hops = nodes[shared], hops[:, shared]

    touched = reader.expand(nodes, Move(incoming=frozenset({TOUCHED}.intersection(view.schema.types))))
    changes, ages = _last_changes(view, nodes, touched, at)
    order = np.lexsort((reader.ranks(nodes, "name"), hops.clip(0).sum(axis=0), ages, hops.max(axis=0)))
    page = order[arguments.offset :][: arguments.limit]
    rows = _causes(view, failing, walks, nodes[page], hops[:, page])
    for row, place in zip(rows, page, strict=True):
        if np.isfinite(ages[place]):
            row["last_change"] = _change(view, int(changes[place]), at)

    values: dict[str, Any] = {
        "entities": [each.ref.name for each in failing],
        "shared_by": int(sharing.max()),
    }
    result = Result(
        rows=rows, total=len(nodes), values=values | ({"at": to_json(at)} if arguments.at else {})
    )
    if np.isfinite(ages).any():
        newest = order[ages[order].argmin()]
        touching = {"touched": view.ref(int(nodes[newest])).name}
        result.values["latest_change"] = touching | _change(view, int(changes[newest]), at)
    if not result.total:
        result.outcome, result.values["shared_by"] = "not_in_graph", 0
        result.message = f"The graph records no dependency that {listed(values['entities'])} share. {GAP}"
    bounds = [walk.stopped for walk in walks if walk.stopped] + ([] if touched.complete else ["node_limit"])
    stopped = min(bounds, key=lambda reason: reason == "depth_limit", default=None)
    return report_bounds(result, view, arguments, stopped, arguments.depth, "depth")


def _last_changes(view: View, nodes: Numbers, touched: Links, at: datetime) -> tuple[Numbers, Ages]:
    """For each of these ascending nodes, its latest change and how old that is."""
    changes, least = np.zeros(len(nodes), np.intp), np.full(len(nodes), np.inf)
    if len(touched):
        ages = _ages(view, touched.reached, at)
        order = np.lexsort((view.reader.ranks(touched.reached, "id"), ages))
        places, first = np.unique(nodes.searchsorted(touched.origin[order]), return_index=True)
        changes[places], least[places] = touched.reached[order[first]], ages[order[first]]
    return changes, least


def _change(view: View, change: int, at: datetime) -> dict[str, Any]:
    return {"change": view.ref(change).name, **_details(view, numbers([change]), at)[0]}


def _causes(
    view: View, failing: list[ResolvedEntity], walks: list[Walk], nodes: Numbers, hops: Numbers
) -> list[Row]:
    """`path` is from the failing entity that is furthest away, and `also` has the paths from the others."""
    routes: dict[int, list[Row]] = {node: [] for node in nodes.tolist()}
    for walk, away in zip(walks, hops, strict=True):
        reached = nodes[away > 0].tolist()
        for node, row in zip(reached, rows_for(view.reader, reached, walk.chains(reached)), strict=True):
            routes[node].append(row)
    rows = []
    for found, away in zip(routes.values(), hops.T, strict=True):
        furthest, *others = sorted(found, key=lambda row: -row["hops"])
        explained = [each.ref.name for each, count in zip(failing, away, strict=True) if count >= 0]
        rows.append(furthest | {"explains": explained, "also": [row["path"] for row in others]})
    estate.add_tiers_and_owners(view, rows, nodes.tolist())
    return rows


def cause_sentence(result: Result) -> str:
    values, failing = result.values, result.values["entities"]
    names = listed(
        [f"{row['name']} ({counted(row['hops'], 'hop')})" for row in result.rows], result.total, most=8
    )
    causes = total_of(result, "possible cause")
    if values["shared_by"] == len(failing):
        said = f"{listed(failing)} share {causes}, nearest first: {names}."
    else:
        said = (
            f"The graph records nothing that {listed(failing)} all need. "
            f"{capitalised(causes)} would each explain {values['shared_by']} of them: {names}."
        )
    if change := values.get("latest_change"):
        what = f" ({change['summary']})" if "summary" in change else ""
        latest = f"{change['change']} to {change['touched']}, {_when(change, values)}"
        said += f" The latest change among these is {latest}{what}."
    return said
