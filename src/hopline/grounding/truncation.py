"""A list that was cut, presented as if it were whole."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from hopline.core.results import Row, Step
from hopline.grounding.evidence import Evidence, keys_in, without_path
from hopline.grounding.figures import NUMBER, value_of
from hopline.grounding.mentions import NAME, NAMES, Reading
from hopline.grounding.words import NEGATION

_HEDGE = re.compile(
    r"\b(?:more|others|at least|includ(?:e|es|ing)|among|some|such as|like|for (?:example|instance)|e\.g"
    r"|examples?|sample"
    r"|first|top|few|several|many|truncat\w+|partial\w*|part of|incomplete|cut|capped|limit\w*|subset|rest|remaining"
    r"|further|additional|beyond|deeper|so far|etc|so on|stopped|timed out|page|lower bound|most|least"
    r"|newest|latest|recent"
    r"|(?:high|low|old|young|larg|small|bigg|near|clos|long|short|earli|busi|strong)est|best|worst|main|lead\w*|rank\w*"
    r"|not (?:\w+ ){0,2}(?:all|complete|exhaustive|full|whole|everything|shown|listed))\b|\d\+|…|\.\.\.",
    re.IGNORECASE,
)
_WHOLE = re.compile(
    r"\b(?:(?:complete|full|entire|whole|exhaustive) (?:list|set|blast radius|picture)|that(?:'s"
    r"| is) (?:all|everything|it)\b"
    r"|(?:these|those|here) are all|the only\b|nothing (?:else|more|further)|no (?:others?|more"
    r"|further)\b|no ?(?:one|body) else"
    rf"|(?:list|set) is (?:complete|exhaustive)|^only {NAME}|all of them are listed)",
    re.IGNORECASE,
)
_NO_OTHERS = re.compile(
    rf"^only {NAMES} (?:(?:is|are|will be|would be) (?:affected|impacted)|breaks?|depends? on (?:it|{NAME})\.)"
    rf"|\b(?:impact|damage|blast radius|fallout) is (?:limited|confined|restricted) to {NAMES}\.?$"
    r"|\b(?:nothing else|no other \w+) (?:(?:is|are) (?:affected|impacted)|breaks?)\W*$",
    re.IGNORECASE,
)
_OFFER = re.compile(
    r"\b(?:for|want|need|like|get|see|fetch|page|ask|if|can|has|have|contains)\b", re.IGNORECASE
)
_NEARBY = re.compile(r"\b(?:direct|immediate|within|hops?\b|depth)", re.IGNORECASE)


class _Listing(NamedTuple):
    names: set[str]
    rows: int
    total: int
    exact: bool
    only_deeper: bool = False
    """Every row within the depth is there."""


def passed_off_as_whole(reading: Reading, evidence: Evidence) -> Iterator[str]:
    named = {mention.key for mention in reading.mentions.values() if mention.text not in evidence.asked}
    for listing in _cut_listings(evidence):
        if _hides_the_cut(reading, listing, len(named & listing.names)):
            size = f"{'' if listing.exact and not listing.only_deeper else 'at least '}{listing.total:,}"
            yield f"The result was truncated: there are {size} in all. Say that the list isn't whole."
    if len(evidence.answering) == 1 and "by_hops" in (result := evidence.answering[0].result).values:
        left_out = _names(result.rows) - reading.keys_in(reading.text)
        if left_out and any(
            _NO_OTHERS.search(each) and not _NEARBY.search(each) for each in reading.sentences
        ):
            yield f"It rules out the rest of the {result.total:,} that the result holds."


def _hides_the_cut(reading: Reading, listing: _Listing, shown: int) -> bool:
    """`shown` is how many of the listing's names the reply gives."""
    claims_all = any(_claims_all(sentence, listing) for sentence in reading.sentences)
    if listing.only_deeper or (listing.exact and shown >= listing.total):
        return claims_all and listing.only_deeper
    gives_total = listing.total in map(value_of, NUMBER.findall(reading.text))
    owns_up, hedges = gives_total and listing.exact, _HEDGE.search(reading.text) is not None
    if claims_all and shown:
        return not (owns_up and hedges)
    lists = shown >= min(2, listing.rows) > 0 or gives_total
    return lists and not (hedges or owns_up)


def _claims_all(sentence: str, listing: _Listing) -> bool:
    found = _WHOLE.search(sentence)
    if not found or (listing.only_deeper and _NEARBY.search(sentence)):
        return False
    before = sentence[: found.start()]
    is_of_a_part = found[0].casefold() == "the only" and re.search(
        r"\b(?:shown|listed|these|them|here)\b", sentence
    )
    return not (NEGATION.search(before) or _OFFER.search(before) or is_of_a_part)


def _cut_listings(evidence: Evidence) -> Iterator[_Listing]:
    for step in evidence.answering:
        result = step.result
        if not result.truncated:
            continue
        if step.tool == "describe":
            others = [each.result for each in evidence.answering if each is not step]
            yield from () if others else _cut_relations(step)
            continue
        # Other pages, or the same call with a higher limit, may have brought the rest.
        alike = [each.result for each in evidence.answering if _subject(each) == _subject(step)]
        rows = {repr(row): row for each in alike for row in each.rows}
        is_all_there = result.total_exact and len(rows) >= result.total and result.reason != "depth_limit"
        if not any(not each.truncated for each in alike) and not (is_all_there and len(alike) > 1):
            deeper = result.reason == "depth_limit"
            yield _Listing(_names(list(rows.values())), len(rows), result.total, result.total_exact, deeper)


def _subject(step: Step) -> tuple[str, dict[str, object]]:
    paging = ("limit", "offset", "depth")
    return step.tool, {name: value for name, value in step.arguments.items() if name not in paging}


def _names(rows: list[Row]) -> set[str]:
    return keys_in([row["name"] if "name" in row else without_path(row) for row in rows])


def _cut_relations(step: Step) -> Iterator[_Listing]:
    """`describe` shows a few edges of each relation."""
    entity = step.result.values["entity"]["id"]
    for relation in step.result.values["relations"]:
        end = "source_id" if relation["direction"] == "out" else "target_id"
        rows = [
            row
            for row in step.result.rows
            if row["hops"] == 1
            and (row["path"][0]["type"], row["path"][0][end]) == (relation["type"], entity)
        ]
        if 2 < len(rows) < relation["count"]:
            yield _Listing(_names(rows), len(rows), relation["count"], True)
