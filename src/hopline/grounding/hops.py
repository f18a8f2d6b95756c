"""Hops that weren't walked, whether drawn with arrows or said in words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

from hopline.grounding.evidence import Evidence
from hopline.grounding.mentions import NAME, NAMES, Reading
from hopline.grounding.places import ARROW
from hopline.grounding.walks import Walks
from hopline.grounding.words import NEGATION, words_in

_DRAWN = re.compile(rf"({NAME})\)?(?: \([^()]*\))?\s*({ARROW})\s*(?=\(?({NAME}))")
_SAID = re.compile(rf"(?<!{NAME})({NAMES})(?: \([^()]*\))?((?:,? [a-zA-Z_-]+){{1,8}}?):? (?=({NAMES})(?!'s))")
_VIA = re.compile(rf"\b(?:via|through|by way of) (?:the )?({NAMES})")
_STARTS_CLAUSE = re.compile(
    r"(?:^|[:;,(—–]|\b(?:that|because|since|as|so|and|but|while|also|only|both|yes))\s*(?:the )?$",
    re.IGNORECASE,
)
_UNASSERTED = re.compile(
    r"\b(?:if|whether|unless|propos\w+|suggest\w*|noted?|remember\w*)\b|\?", re.IGNORECASE
)
_ROUNDABOUT = re.compile(r"\b(?:via|through|indirect|transitive|hops?\b|ultimately)", re.IGNORECASE)


def unwalked_hops(reading: Reading, evidence: Evidence) -> Iterator[str]:
    walks = Walks(evidence)
    for sentence, rule in product(reading.sentences, (_drawn, _said, _via)):
        for claim in () if sentence.endswith("?") else rule(sentence, reading, walks):
            yield f"No result holds the hop {reading.quoted(claim)}."


def _entities(text: str, reading: Reading) -> list[str]:
    return [mention.key for mention in reading.named_in(text) if mention.is_entity]


def _is_asserted(before: str) -> bool:
    """`before` is the sentence up to the claim. The "if" of "If db fails, …" ends at its comma."""
    clause = re.split(r"[,;:—–]", before)[-1]
    return not (
        NEGATION.search(clause) or _UNASSERTED.search(clause) or re.search(r"propos|suggest", before, re.I)
    )


def _drawn(sentence: str, reading: Reading, walks: Walks) -> Iterator[str]:
    for found in _DRAWN.finditer(sentence):
        ends, arrow = _entities(found[1] + found[3], reading), found[2].strip()
        if len(ends) < 2 or not _is_asserted(sentence[: found.start()]):
            continue
        source, target = ends[::-1] if arrow[0] in "<←⟵" else ends
        written = re.search(r"\w[\w ]*", arrow.rpartition(":")[2])
        relation = walks.relation_called(written[0]) if written else None
        if relation and (arrow[0] == "<" or arrow[-1] in ">→"):
            is_walked = target in walks.onward(relation).get(source, ())
        else:
            # A bare arrow may show which way a failure spreads, so either direction will do.
            is_walked = walks.are_adjacent(source, target)
        if not is_walked and not walks.share_a_row(source, target):
            yield f"{found[1]} {arrow} {found[3]}"


def _said(sentence: str, reading: Reading, walks: Walks) -> Iterator[str]:
    for found in _SAID.finditer(sentence):
        before, rest = sentence[: found.start()], sentence[found.end() + len(found[3]) :]
        words = words_in(found[2])
        is_relative = words[:1] in (["which"], ["who"], ["that"])
        opens = _STARTS_CLAUSE.search(before) or re.search(r", (?:and )?.$", found[1])
        is_main = opens and not found[2].startswith(",")
        if not (
            (is_relative or is_main) and _is_asserted(before) and (relation := walks.relation_meant(words))
        ):
            continue
        is_passive = "by" in words and "by" not in words_in(relation)
        direct = "directly" in words or re.match(r" directly\b(?! or| and)", rest) is not None
        roundabout = _ROUNDABOUT.search(sentence) is not None
        direct |= "calls" in words and not roundabout
        for subject, end in product(_subjects(found[1], before, is_relative), _objects(found[3], rest)):
            if len(_entities(subject + end, reading)) < 2:
                continue
            # In "cart, owned by shop, which depends on db", "which" may mean any name before it.
            is_unclear = is_relative and not re.search(rf"{NAME}(?: [a-z]+){{1,3}} $", before)
            meant = _entities(before + found[1] if is_unclear else subject, reading)
            pairs = [(each, reading.mentions[end].key)[:: -1 if is_passive else 1] for each in meant]
            if not any(
                walks.supports(a, relation, b, direct=direct, roundabout=roundabout) for a, b in pairs
            ):
                yield f"{subject}{found[2].lstrip(',')} {end}"


def _subjects(names: str, before: str, is_relative: bool) -> list[str]:
    """In "it needs cart, and web needs db", the list "cart, and web" is two clauses."""
    masks: list[str] = re.findall(NAME, names)
    spans_clauses = re.search(r", (?:and )?.$", names) and (len(masks) == 2 or before.strip())
    return masks[-1:] if is_relative or spans_clauses else masks


def _objects(names: str, rest: str) -> list[str]:
    masks: list[str] = re.findall(NAME, names)
    starts_a_clause = re.match(
        r"(?: \([^()]*\))? (?!directly|via|through|too|as well|at|in|for|and|but|so)\w|'s", rest
    )
    if starts_a_clause and len(masks) > 1:
        return re.findall(NAME, re.split(r", and |, (?=. and )", names)[0])[: len(masks) - 1][:1]
    return masks


def _is_a_range(text: str, reading: Reading) -> bool:
    """As in "T-101 through T-120"."""
    shapes = {re.sub(r"\d+", "0", mention.text) for mention in reading.named_in(text)}
    return len(shapes) == 1 and re.fullmatch(rf"{NAME} through {NAME}", text) is not None


def _via(sentence: str, reading: Reading, walks: Walks) -> Iterator[str]:
    for found in _VIA.finditer(sentence):
        earlier = re.search(rf"{NAME}(?=[^\U000f0000-\U000ffffd;]*$)", sentence[: found.start()])
        if not earlier or NEGATION.search(sentence) or not walks.edges:
            continue
        if _is_a_range(sentence[earlier.start() : found.end()], reading):
            continue
        others = _entities(sentence[: found.start()] + sentence[found.end() :], reading)
        for mask in _objects(found[1], sentence[found.end() :]):
            for middle in _entities(mask, reading):
                # What the question is about is joined to every row, so it shows nothing.
                ends = [key for key in others if key != middle and key not in walks.starts] or others
                if re.search(rf"{NAME} \([^()]*$", sentence[: found.start()]):
                    ends = _entities(earlier[0], reading)
                if (
                    ends
                    and middle not in walks.starts
                    and not any(walks.are_joined(middle, end) for end in ends)
                ):
                    yield f"{earlier[0]} … through {mask}"
