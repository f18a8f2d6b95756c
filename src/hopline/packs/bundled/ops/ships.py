"""`who_ships`: the services that contain a package, or one that an advisory is about."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any

from hopline.core.arrays import Numbers, distinct, numbers
from hopline.core.names import NodeRef
from hopline.core.phrases import counted, listed
from hopline.core.results import Citation, Result, Row, Unresolved
from hopline.engines.reader import Move
from hopline.facts.fact_tables import Claim
from hopline.packs.bundled.ops import estate
from hopline.packs.bundled.ops.advisories import AdvisoryFacts, advisory_called
from hopline.packs.bundled.ops.estate import GAP, MOST_NAMED, first_names, without
from hopline.packs.bundled.ops.shipments import Shipment, Shipments
from hopline.sources.packages.package_urls import PackageName, full_name
from hopline.sources.vocabulary import DEPENDS_ON, OR_LATER, OWNS, PACKAGE, SERVICE, SHIPS, VIA, present
from hopline.tools.bounds import report_bounds
from hopline.tools.sentences import capitalised
from hopline.traversal.citations import cite_claims
from hopline.traversal.package_lookup import (
    Fitting,
    named_after,
    packages_called,
    versions_of,
    with_version,
    within,
)
from hopline.traversal.paths import rows_for
from hopline.traversal.view import MOST_CANDIDATES, View

_ADVISORY_ID = re.compile(r"(?i)(CVE|PYSEC|RUSTSEC|GO|OSV|MAL)-\d{4}-\d+|GHSA(-\w{4}){3}")
_MOST_SAID = 8


def who_ships(view: View, arguments: Any) -> Result:
    reader, text = view.reader, arguments.package.strip()
    advisory = advisory_called(view, text)
    known, fitting, values = _wanted(view, text, arguments.versions, advisory)
    walked = Shipments(view, fitting.certain)
    # Where no file is joined to a service, what each file describes is all that there is to name.
    has_services = any(source == SERVICE and target == PACKAGE for source, _, target in view.schema.triples)
    found = _Found(view, walked, fitting, advisory)
    by_holder = found.by_holder(walked.to_services if has_services else walked.to_others)
    holders = list(by_holder)
    page = holders[arguments.offset :][: arguments.limit]
    result = Result(total=len(holders), values=values | {"label": SERVICE if has_services else PACKAGE})
    result.rows, result.citations = found.rows([by_holder[node] for node in page])
    estate.add_tiers_and_owners(view, result.rows, page)
    for row in result.rows:
        row.setdefault("owners", [])
    result.values |= found.summary(by_holder)
    if has_services:
        others = (walked.refs[node].name for node in found.by_holder(walked.to_others))
        result.values |= present(unjoined=list(dict.fromkeys(others))[:MOST_NAMED])
    _say_what_is_unseen(view)
    if not holders:
        result.outcome = "not_in_graph"
        locked = sorted({version for version in versions_of(reader, known).values() if version})
        result.message = _nothing_said(result.values, [] if fitting.certain else locked)
    return report_bounds(result, view, arguments, walked.stopped, view.max_depth, "versions")


def _wanted(
    view: View, text: str, versions: str | None, advisory: AdvisoryFacts | None
) -> tuple[dict[int, NodeRef], Fitting, dict[str, Any]]:
    """Every version of the package, those that are asked about, and how the answer names them."""
    reader = view.reader
    if advisory:
        nodes = numbers(list(advisory.packages.certain))
        known = dict(zip(nodes.tolist(), reader.identify(nodes), strict=True))
        fitting = within(reader, known, versions).certain
        certain = {node: is_sure and advisory.packages.certain[node] for node, is_sure in fitting.items()}
        return known, Fitting(certain), present(advisory=advisory.summary, versions=versions)
    # A name may itself end in what looks like a version.
    spellings = dict.fromkeys([PackageName(text), PackageName.of(text)])
    name, known = next(
        ((one, found) for one in spellings if (found := packages_called(reader, one))), (None, {})
    )
    if name is None:
        raise _unknown(view, text)
    names = sorted({full_name(ref) for ref in known.values()})
    if len(names) > 1 and not any(map(name.is_whole_name_of, known.values())):
        each = {full_name(ref): ref for ref in sorted(known.values())}
        message = f"'{name.name}' is the end of several packages' names: {listed(names)}. Ask again with one."
        raise Unresolved("ambiguous", message, list(each.values())[:MOST_CANDIDATES])
    if others := [each for each in named_after(reader, name) if each not in names]:
        view.caveats.append(f"Packages with longer names aren't counted: {listed(others, most=5)}.")
    own = within(reader, known, name.versions).certain
    also = within(reader, {node: known[node] for node in own}, versions).certain
    asked = ", ".join(filter(None, dict.fromkeys([name.versions, versions])))
    values = present(package=names[0] if len(names) == 1 else name.name, versions=asked)
    return known, Fitting({node: is_sure and own[node] for node, is_sure in also.items()}), values


def _unknown(view: View, text: str) -> Unresolved:
    if _ADVISORY_ID.fullmatch(text):
        cure = "Hopline looks nothing up: load its OSV file, or a scanner's report as CycloneDX."
        return Unresolved("unknown_entity", f"The graph has no advisory '{text}'. {cure}")
    _say_what_is_unseen(view)
    name = PackageName.of(text).name
    near = [ref for ref in view.candidates(name, PACKAGE) if ref.label == PACKAGE]
    return Unresolved(
        "unknown_entity", f"No bill of materials or lock file in the graph lists '{name}'.", near
    )


class _Found:
    """Turns shipments into rows and values."""

    def __init__(
        self, view: View, walked: Shipments, fitting: Fitting, advisory: AdvisoryFacts | None
    ) -> None:
        self._view, self._walked, self._fitting, self._advisory = view, walked, fitting, advisory
        packages = {node: walked.refs[node] for node in fitting.certain if node in walked.refs}
        self._versions = versions_of(view.reader, packages)

    def _clearance(self, shipment: Shipment) -> str | None:
        return self._advisory.clearing(shipment, self._walked) if self._advisory else None

    def _concern(self, shipment: Shipment) -> tuple[bool, bool, bool]:
        """Lowest for what certainly runs and is affected."""
        return (
            bool(self._clearance(shipment)),
            shipment.is_development,
            not self._fitting.certain[shipment.package],
        )

    def by_holder(self, shipments: list[Shipment]) -> dict[int, list[Shipment]]:
        """For each holder, one chain to each package. Holders and chains that matter most come first."""
        refs = self._walked.refs
        best: dict[int, dict[int, Shipment]] = defaultdict(dict)
        shipments = list(filter(self._advisory.is_about, shipments)) if self._advisory else shipments
        for each in sorted(
            shipments, key=lambda one: (self._concern(one), len(one.chain), refs[one.package])
        ):
            best[each.holder].setdefault(each.package, each)
        products = self._advisory.only_cleared if self._advisory else set()
        found = {
            holder: [each for each in chains.values() if each.package not in products]
            or list(chains.values())
            for holder, chains in best.items()
        }
        order = sorted(
            found, key=lambda node: (self._concern(found[node][0]), refs[node].name, refs[node].key)
        )
        return {node: found[node] for node in order}

    def rows(self, page: list[list[Shipment]]) -> tuple[list[Row], list[Citation]]:
        shown = [each for shipments in page for each in shipments[:MOST_NAMED]]
        chains = [[claimed.hop for claimed in each.chain] for each in shown]
        made = dict(
            zip(
                map(id, shown),
                rows_for(self._view.reader, [each.holder for each in shown], chains),
                strict=True,
            )
        )
        rows: list[Row] = []
        cited: list[tuple[Row, Claim]] = []
        for first, *others in page:
            versions = (self._versions[each.package] for each in (first, *others))
            row = (
                made[id(first)]
                | self._about(first)
                | {"versions": list(filter(None, dict.fromkeys(versions)))}
            )
            others = others[: MOST_NAMED - 1]
            if others:
                row["others"] = list(map(self._about, others))
                row["also"] = [made[id(each)]["path"] for each in others]
            rows.append(row)
            for each in (first, *others):
                cited += zip(made[id(each)]["path"], (claimed.claim for claimed in each.chain), strict=True)
        return rows, cite_claims(self._view, cited)

    def _about(self, shipment: Shipment) -> Row:
        refs = self._walked.refs
        # The first hop from a service leads only to its project.
        below = shipment.chain[1:] if refs[shipment.holder].label == SERVICE else shipment.chain
        is_direct = len(below) == 1 and below[0].claim.said.get(VIA) not in ("indirect", "contains")
        about = {
            "package": with_version(full_name(refs[shipment.package]), self._versions[shipment.package]),
            "direct": is_direct,
            "development": shipment.is_development,
        }
        return about | present(
            through=full_name(refs[below[0].hop.reached]) if len(below) > 1 else None,
            not_affected=self._clearance(shipment),
            or_later=any(each.claim.said.get(VIA) == OR_LATER for each in below) or None,
            version_unknown=not self._fitting.certain[shipment.package] or None,
        )

    def summary(self, by_holder: dict[int, list[Shipment]]) -> dict[str, Any]:
        """What holds for all the rows, and not only for one page of them."""
        view, reader = self._view, self._view.reader
        concerns = {node: self._concern(shipments[0]) for node, shipments in by_holder.items()}
        cleared = [node for node, (is_cleared, _, _) in concerns.items() if is_cleared]
        tooling = [node for node, (is_cleared, is_tool, _) in concerns.items() if is_tool and not is_cleared]
        running = distinct(numbers([node for node in concerns if node not in {*cleared, *tooling}]))
        values: dict[str, Any] = {
            "shipping_count": len(running),
            "development_count": len(tooling),
            "not_affected_count": len(cleared),
        }
        if OWNS in view.schema.types and len(running):
            values["owners"] = first_names(
                reader, reader.expand(running, Move(incoming=frozenset({OWNS}))).reached
            )
        if len(callers := without(_callers(view, running), numbers(list(by_holder)))):
            values |= {"callers": first_names(reader, callers), "callers_count": len(callers)}
        return values


def _callers(view: View, services: Numbers) -> Numbers:
    if DEPENDS_ON not in view.schema.types or not len(services):
        return services[:0]
    reader = view.of_services().reader
    links = reader.expand(reader.with_label(services, SERVICE), Move(incoming=frozenset({DEPENDS_ON})))
    return reader.with_label(distinct(links.reached), SERVICE)


def _say_what_is_unseen(view: View) -> None:
    if SERVICE not in view.schema.labels:
        return
    reader, types = view.reader, frozenset({SHIPS, DEPENDS_ON}.intersection(view.schema.types))
    services = reader.scan(SERVICE).nodes
    listing = reader.expand(services, Move(outgoing=types, labels=frozenset({PACKAGE, "File"}))).origin
    if len(unseen := without(services, listing)):
        names = listed(first_names(reader, unseen), len(unseen), most=5)
        view.caveats.append(
            f"The packages of {len(unseen):,} of {counted(len(services), 'service')} are unknown ({names}). "
            "To add them: syft IMAGE -o cyclonedx-json"
        )


def _subject(values: dict[str, Any]) -> str:
    named = f"a package with {values['advisory']['id']}" if "advisory" in values else values["package"]
    return f"{named} {values['versions']}" if "versions" in values else str(named)


def _nothing_said(values: dict[str, Any], other_versions: list[str]) -> str:
    if withdrawn := values.get("advisory", {}).get("withdrawn"):
        return f"{values['advisory']['id']} was withdrawn on {str(withdrawn)[:10]}."
    others = f" It has only {listed(other_versions)}." if other_versions else ""
    return (
        f"The graph records no service that ships {_subject(values)}.{others}{_unjoined_said(values)} {GAP}"
    )


def _unjoined_said(values: dict[str, Any]) -> str:
    names = values.get("unjoined")
    return f" It is in {listed(names, most=5)}, which no service is known to ship." if names else ""


def ships_sentence(result: Result) -> str:
    values, noun = result.values, "service" if result.values["label"] == SERVICE else "project"
    cleared = [row for row in result.rows if "not_affected" in row]
    tooling = [row for row in result.rows if row["development"] and "not_affected" not in row]
    running = [row for row in result.rows if not row["development"] and "not_affected" not in row]
    if count := values["shipping_count"]:
        some = (
            f"{'' if result.total_exact else 'at least '}{counted(count, f'{noun} ships', f'{noun}s ship')}"
        )
        said = f"{capitalised(some)} {_subject(values)}{_named(running, count)}."
    elif values["not_affected_count"]:
        said = f"No {noun} is known to be affected by {values['advisory']['id']} in production."
    else:
        said = f"No {noun} is known to ship {_subject(values)} to production."
    if count := values["development_count"]:
        said += f" {capitalised(counted(count, f'{noun} has', f'{noun}s have'))} it only for development"
        said += f"{_named(tooling, count)}."
    if count := values["not_affected_count"]:
        said += f" {capitalised(counted(count, f'{noun} is', f'{noun}s are'))} stated to be not affected"
        said += f"{_named(cleared, count)}."
    if count := values.get("callers_count"):
        said += f" Not counted: {counted(count, 'service that only calls', 'services that only call')} one of these."
    return said + _unjoined_said(values)


def _named(rows: list[Row], total: int) -> str:
    def with_details(row: Row) -> str:
        details = [listed(list(map(_how, [row, *row.get("others", ())])), most=3)]
        details += [f"owned by {listed(row['owners'], most=3)}"] if row["owners"] else []
        return f"{row['name']} ({'; '.join(details)})"

    return f": {listed(list(map(with_details, rows)), total, most=_MOST_SAID)}" if rows else ""


def _how(copy: Row) -> str:
    way = f" through {copy['through']}" if "through" in copy else " directly" * copy["direct"]
    notes = [
        " for development" * (copy["development"] and "id" not in copy),
        ", whose version can't be compared" * ("version_unknown" in copy),
        f", {copy['not_affected']}" if "not_affected" in copy else "",
    ]
    return f"{copy['package']}{' or later' * ('or_later' in copy)}{way}{''.join(notes)}"
