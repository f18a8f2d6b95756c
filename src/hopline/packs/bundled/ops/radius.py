"""What an outage reaches, how critical that is, and who owns it."""

from __future__ import annotations

from typing import Any

from hopline.core.arrays import Numbers, distinct, numbers
from hopline.core.phrases import listed
from hopline.core.results import Result
from hopline.packs.bundled.ops import estate
from hopline.packs.bundled.ops.estate import MOST_NAMED, Radius, first_names, without
from hopline.sources.vocabulary import ENTRANCES, LIBRARY, OWNS
from hopline.tools.builtin.impact import ImpactArguments, impact_sentence, walked
from hopline.traversal.contraction import ContractedReader
from hopline.traversal.view import View


def blast_radius(view: View, arguments: Any) -> Result:
    """`impact` through the plumbing, with tiers and owners. The counts in `values` cover every page of rows."""
    start, label = view.resolve(arguments.entity), arguments.label and view.label(arguments.label)
    view = view.of_services(start, listing=label)
    # A library doesn't run, so it can't go down: what is asked about is a change to it.
    relations = sorted(estate.carrying_a_change(view).incoming) if start.ref.label == LIBRARY else None
    result, walk, page = walked(view, start, ImpactArguments(**dict(arguments), relations=relations))
    affected = view.reader.with_label(walk.reached(), label) if label else walk.reached()
    estate.add_tiers_and_owners(view, result.rows, page)
    if entrances := _entrances(view):
        result.values["entrances"] = entrances
        if not result.total:
            result.message = f"{result.message}{_entrances_said(result)}"
    return summed_up(result, Radius(view, walk), affected) if result.total else result


def summed_up(result: Result, radius: Radius, affected: Numbers) -> Result:
    """Adds what is critical and who the owners are, for all these nodes, where the graph has such data."""
    view = radius.view
    if noun := estate.common_label(view, affected):
        result.values["label"] = noun
    if estate.has_tiers(view):
        critical = affected[estate.critical(view, affected)]
        result.values |= {"critical_count": len(critical), "critical": radius.names(critical)}
    if OWNS in view.schema.types:
        owned = radius.pointing_at(OWNS, affected)
        if radius.stopped and radius.stopped != radius.walk.stopped:
            return result.cut(
                radius.stopped, "The owners of the whole radius couldn't be counted; lower depth."
            )
        result.values |= {
            "owner_count": len(distinct(owned.reached)),
            "owners": first_names(view.reader, owned.reached),
            "unowned_count": len(without(affected, owned.origin)),
        }
    return result


def _entrances(view: View) -> list[str]:
    """The routes from outside that the walk met. No row stands for the users who come in by them."""
    reader: object = view.reader
    if not isinstance(reader, ContractedReader) or not reader.crossed:
        return []
    refs = reader.stored.identify(numbers(sorted(reader.crossed)))
    return sorted({f"{ref.label} {ref.name}" for ref in refs if ref.label in ENTRANCES})[:MOST_NAMED]


def blast_sentence(result: Result) -> str:
    return impact_sentence(result) + summary_said(result) + _entrances_said(result)


def summary_said(result: Result) -> str:
    """The words for what `summed_up` adds."""
    values, said = result.values, ""
    if count := values.get("critical_count"):
        said += f" {count:,} {'is' if count == 1 else 'are'} critical: {listed(values['critical'], count)}."
    if count := values.get("owner_count"):
        said += f" {'Owner' if count == 1 else 'Owners'}: {listed(values['owners'], count)}."
        if unowned := values["unowned_count"]:
            said += f" No owner is recorded for {unowned:,} of them."
    elif count == 0:
        said += f" No owner is recorded for {'it' if result.total == 1 else 'any of them'}."
    return said


def _entrances_said(result: Result) -> str:
    entrances = result.values.get("entrances")
    return f" Traffic from outside is affected too, through {listed(entrances, most=5)}." if entrances else ""
