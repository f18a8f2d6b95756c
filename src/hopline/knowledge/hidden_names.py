"""Finds the texts that name something hidden from a reader, whenever that thing was loaded."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from hopline.text.name_finder import find_names, word_spans
from hopline.traversal.view import View

_HOW_PEOPLE_FIND_THINGS = """
    access admin alert alerts answer api app audit backend backup board branch browser build call calls change chart
    chat check client code comment commit config console dashboard data database default deploy deployment design
    diagram docs document email error event events export file graph history host import incident index issue job
    link list log login logs lookup mail main meeting message metrics monitor monitoring network note notes page plan
    profile query release report reports request review run runbook scan script search server service settings site
    source staging status support system task team test tests ticket trace traces update upload user users web wiki
"""
EVIDENCE_WORDS = frozenset(_HOW_PEOPLE_FIND_THINGS.split())
"""In a proposal's evidence, "found by a search of the logs" doesn't name a service called search."""


def name_something_hidden(view: View, texts: Sequence[str], ordinary: Sequence[frozenset[str]]) -> list[bool]:
    """For each text. Its `ordinary` words name nothing where they stand alone."""
    found = [False] * len(texts)
    if view.caller.access.unrestricted or not any(texts):
        return found
    # As one text, so that a server is asked once.
    joined, starts = "\n".join(texts), [0, *accumulate(len(text) + 1 for text in texts)]
    names = find_names(joined, view.lookup_for_policy, inside_words=True)
    written = list({name.written for name in names})
    hidden = {name for name, nodes in zip(written, view.lookup(written), strict=True) if not len(nodes)}
    whole_words = set(word_spans(joined)) if hidden else set()
    for name in names:
        at = bisect_right(starts, name.start) - 1
        is_ordinary = name.written.casefold() in ordinary[at] and (name.start, name.end) in whole_words
        found[at] |= name.written in hidden and not is_ordinary
    return found
