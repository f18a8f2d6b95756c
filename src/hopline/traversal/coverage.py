"""How much of an estate the graph can see, so that an answer from a thin one says so."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from hopline.core.arrays import Numbers
from hopline.core.phrases import counted
from hopline.sources.vocabulary import DEPENDS_ON, SERVICE
from hopline.traversal.view import View

_FEWEST_TO_JUDGE = 3
_MOST_TO_JUDGE = 10_000
"""Past this many services, reading all their edges would cost a server's call more than its walk does."""
_THIN_SHARE = 1 / 3


class Coverage(NamedTuple):
    services: int
    isolated: Numbers
    """The services with no known dependency, either way. What leads only to their own plumbing doesn't count."""

    @property
    def is_thin(self) -> bool:
        enough = max(2, self.services * _THIN_SHARE)
        return self.services >= _FEWEST_TO_JUDGE and len(self.isolated) >= enough


def coverage(view: View) -> Coverage | None:
    """None where the graph has no services, or too many to look at on every call."""
    shape = view.schema.labels.get(SERVICE)
    if shape is None or shape.count > _MOST_TO_JUDGE:
        return None

    def measure() -> Coverage | None:
        reader = view.of_services().reader
        services, links = reader.scan(SERVICE).nodes, reader.edges(frozenset({DEPENDS_ON}))
        links = links[links.origin != links.reached]
        is_linked = np.isin(services, np.append(links.origin, links.reached))
        return Coverage(len(services), services[~is_linked]) if links.complete else None

    if DEPENDS_ON not in view.schema.types:
        return Coverage(shape.count, view.reader.scan(SERVICE).nodes)
    return view.reader.cache.get("coverage", measure)


def say_what_is_unseen(view: View) -> None:
    """Adds to the view's caveats, for an answer that rests on the dependencies between services."""
    if SERVICE not in view.schema.labels:
        return
    details = view.source_details()
    inferable = sum(each["inferable"] for each in details if isinstance(each.get("inferable"), int))
    if thin := view.reader.lasting_cache.get("how thin", lambda: _how_thin(view)):
        view.caveats.append(thin)
    if inferable:
        more = counted(inferable, "more dependency", "more dependencies")
        view.caveats.append(f"With --infer, the same files would give {more}.")


def _how_thin(view: View) -> str | None:
    if (seen := coverage(view)) and seen.is_thin:
        return (
            f"The graph is thin: {len(seen.isolated):,} of its {seen.services:,} services have no known "
            "dependency either way, so this may be far from all."
        )
    return None
