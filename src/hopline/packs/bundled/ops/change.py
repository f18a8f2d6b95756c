"""`change_impact`: the services that some changed files belong to, and all that depends on them."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hopline.core.arrays import NONE, distinct, numbers
from hopline.core.columns import values_of
from hopline.core.errors import Refusal
from hopline.core.phrases import counted, listed
from hopline.core.results import Result, Unresolved
from hopline.engines.reader import Move
from hopline.packs.bundled.ops import estate
from hopline.packs.bundled.ops.estate import GAP, MOST_NAMED, Radius, first_names, without
from hopline.packs.bundled.ops.radius import summary_said, summed_up
from hopline.sources.discovery.ownership import PathOwners, is_inside
from hopline.sources.vocabulary import CHANGE, LIBRARY, LOCK_FILE, PATHS, PLUMBING, SERVICE, SHIPS, TOUCHED
from hopline.tools.bounds import report_bounds
from hopline.tools.definition import Paged
from hopline.tools.sentences import capitalised, counted_as
from hopline.traversal.coverage import say_what_is_unseen
from hopline.traversal.paths import page_of, rows_for
from hopline.traversal.view import ResolvedEntity, View
from hopline.traversal.walk import Walk

_SHORTEST_SHA = 7
_HEX_DIGITS = frozenset("0123456789abcdef")


def change_impact(view: View, arguments: Any) -> Result:
    """From a commit that the graph knows, from files that someone is changing, or from both."""
    if not (arguments.files or arguments.change):
        raise Refusal("Give 'files', the paths that changed, or 'change', a commit.")
    touched: dict[int, list[str]] = defaultdict(list)
    values: dict[str, Any] = {}
    if arguments.change:
        commit = _commit(view, arguments.change)
        links = view.reader.expand(numbers([commit.node]), Move(frozenset({TOUCHED}) & {*view.schema.types}))
        touched.update((node, []) for node in links.reached.tolist())
        values["change"] = commit.ref.as_json()
    if arguments.files:
        values |= unmatched_values(_attribute(view, arguments.files, touched))
    return at_risk(view, touched, arguments, arguments.depth, values)


def _commit(view: View, text: str) -> ResolvedEntity:
    """Like git, it takes the start of a hash."""
    try:
        return view.resolve(text, CHANGE)
    except Unresolved:
        start = text.lower()
        if (
            len(start) < _SHORTEST_SHA
            or not _HEX_DIGITS.issuperset(start)
            or CHANGE not in view.schema.labels
        ):
            raise
        alike = view.reader.identify(view.reader.search(start, CHANGE).nodes)
        if len(fitting := [ref for ref in alike if ref.key.startswith(start)]) != 1:
            raise
        return view.resolve(fitting[0].id)


def units_by_path(view: View) -> dict[str, list[int]]:
    """The services and libraries that each file or folder belongs to."""
    reader = view.reader
    found = [reader.scan(label) for label, shape in view.schema.labels.items() if PATHS in shape.properties]
    if any(total > len(nodes) for nodes, total in found):
        raise Refusal(f"The services are over the bound of {view.max_nodes:,} nodes. Name a commit.")
    nodes = np.concatenate([NONE, *(nodes for nodes, _ in found)])
    units = defaultdict(list)
    for node, paths in zip(nodes.tolist(), values_of(reader.node_column(nodes, PATHS)), strict=True):
        for path in paths if isinstance(paths, list) else [paths]:
            if isinstance(path, str):
                units[path].append(node)
    return dict(units)


def _services_by_lock_file(view: View) -> dict[str, list[int]]:
    """A workspace's lock file lies in the folder of none of the services that ship from it."""
    if SHIPS not in view.schema.types or SERVICE not in view.schema.labels:
        return {}
    reader, services = view.reader, defaultdict(list)
    links = reader.expand(reader.scan(SERVICE).nodes, Move(outgoing=frozenset({SHIPS})))
    for node, path in zip(
        links.origin.tolist(), values_of(reader.edge_column(links.edge, LOCK_FILE)), strict=True
    ):
        if isinstance(path, str):
            services[path].append(node)
    return services


def _attribute(view: View, files: Sequence[str], touched: dict[int, list[str]]) -> list[str]:
    """Adds each file to the units that it belongs to, and gives the files that belong to none."""
    if not (units := units_by_path(view)):
        raise Refusal(
            "The graph doesn't say which files belong to which service. Load the repository's folder."
        )
    unmatched, locked = [], _services_by_lock_file(view)
    for file in dict.fromkeys(_as_stored(given, units | locked) for given in files):
        view.deadline.check()
        inside = (node for path in units if file == "." or is_inside(path, file) for node in units[path])
        owners = {*PathOwners(units).of(file), *inside, *locked.get(file, ())}
        for node in owners:
            touched[node].append(file)
        if not owners:
            unmatched.append(file)
    return unmatched


def _as_stored(given: str, units: Mapping[str, list[int]]) -> str:
    """The graph doesn't know where the repository is, so of an absolute path it takes the longest end that fits."""
    path = posixpath.normpath(given.strip().replace("\\", "/"))
    if not (path.startswith("/") or path[1:3] == ":/"):
        return path
    owners = PathOwners({known: nodes for known, nodes in units.items() if known != "."})
    parts = path.split("/")
    ends = ("/".join(parts[start:]) for start in range(1, len(parts)))
    return next((end for end in ends if owners.of(end)), path)


def unmatched_values(files: Sequence[str]) -> dict[str, Any]:
    return {"unmatched_files": sorted(files)[: 5 * MOST_NAMED], "unmatched_files_count": len(files)}


def at_risk(
    view: View, touched: Mapping[int, Sequence[str]], page: Paged, depth: int, values: Mapping[str, Any]
) -> Result:
    """The `touched` units, each with its changed files, then all that is built from them or needs them."""
    view = view.crossing({*PLUMBING, LIBRARY})
    reader, starts = view.reader, distinct(numbers(list(touched)))
    libraries = reader.with_label(starts, LIBRARY)
    walk = Walk(view, starts, estate.carrying_a_change(view))
    if depth:
        walk.run(depth)
    levels = [without(starts, libraries), *walk.levels]
    nodes = page_of(reader, levels, page.offset, page.limit)
    rows = rows_for(reader, nodes, walk.chains(nodes, backwards=True))
    estate.add_tiers_and_owners(view, rows, nodes)
    for row, node in zip(rows, nodes, strict=True):
        if files := touched.get(node):
            row |= {"files": sorted(files)[:MOST_NAMED], "files_count": len(files)}

    found = {
        "by_hops": {str(hops): len(level) for hops, level in enumerate(levels) if len(level)},
        "touched": first_names(reader, levels[0]),
        "libraries": first_names(reader, libraries),
    }
    result = Result(rows=rows, total=sum(map(len, levels)), values={**values, **found})
    if result.total:
        summed_up(result, Radius(view, walk), np.concatenate(levels))
    else:
        result.outcome = "not_in_graph"
        result.message = f"{_nothing_said(result.values)} {GAP}"
    say_what_is_unseen(view)
    return report_bounds(result, view, page, walk.stopped, depth, "files")


def _nothing_said(values: Mapping[str, Any]) -> str:
    if values["libraries"]:
        return f"The graph records no service that is built from {listed(values['libraries'], joiner='or')}."
    return f"The graph records no service that {_subject(values)} touches.{_unmatched_said(values)}"


def change_sentence(result: Result) -> str:
    values = result.values
    touched_count = values["by_hops"].get("0", 0)
    libraries = [f"the library {name}" for name in values["libraries"]]
    touched = listed([*libraries, *values["touched"]], len(libraries) + touched_count)
    said = f"{capitalised(_subject(values))} touches {touched}."
    if further := result.total - touched_count:
        names = listed([row["name"] for row in result.rows if row["hops"]], further)
        least = "" if result.total_exact else "at least "
        said += f" Through that it puts {least}{counted_as(further, values.get('label'))} at risk: {names}."
    else:
        said += " The graph records nothing else that depends on that."
    return said + summary_said(result) + _unmatched_said(values)


def _subject(values: Mapping[str, Any]) -> str:
    return f"commit {values['change']['name']}" if "change" in values else "the change"


def _unmatched_said(values: Mapping[str, Any]) -> str:
    if not (count := values.get("unmatched_files_count")):
        return ""
    files = listed(values["unmatched_files"], count, most=5)
    return f" {capitalised(counted(count, 'changed file belongs', 'changed files belong'))} to no service: {files}."
