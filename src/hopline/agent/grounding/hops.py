"""Hops that weren't walked, whether drawn with arrows or said in words."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import product

from hopline.agent.conclusion import has_answer
from hopline.agent.grounding.evidence import (
    Evidence,
    Wording,
    dicts_in,
    keys_in,
    strings_in,
    walked,
    without_path,
)
from hopline.agent.grounding.mentions import NAME, NAMES, Reading
from hopline.agent.grounding.places import ARROW
from hopline.agent.grounding.words import NEGATION, is_form_of, key_of, roots, words_in
from hopline.core.batches import DEFAULT_TYPE

_DRAWN = re.compile(rf"({NAME})\)?(?: \([^()]*\))?\s*({ARROW}| > )\s*(?=\(?({NAME}))")
_SAID = re.compile(rf"(?<!{NAME})({NAMES})(?: \([^()]*\))?((?:,? [a-zA-Z_-]+){{1,8}}?):? (?=({NAMES})(?!'s))")
_VIA = re.compile(rf"\b(?:via|through|by way of) (?:the )?({NAMES})")
_STARTS_CLAUSE = re.compile(
    r"(?:^|[:;,(—–]|\b(?:that|because|since|as|so|and|but|while|also|only|both|yes))\s*(?:the )?$",
    re.IGNORECASE,
)
_UNASSERTED = re.compile(
    r"\b(?:if|whether|unless|propos\w+|suggest\w*|noted?|remember\w*)\b|\?", re.IGNORECASE
)
_FILLER = frozenset(
    "is are was were has have had a an the also both all each still then in turn itself which who that on upon of to "
    "for at with from by only currently now does do".split()
)
_NEEDING = frozenset({"depend", "dependent", "rely", "need", "require", "call", "use"})
_MUTUAL = frozenset(
    {"know", "friend", "marry", "spouse", "sibling", "connect", "link", "relate", "similar", "border"}
)
_CHAINING = frozenset(
    {"depend", "part", "contain", "locate", "report", "require", "derive", "include", "use", "need"}
)


def unwalked_hops(reading: Reading, evidence: Evidence) -> Iterator[str]:
    walks = _Walks(evidence)
    for sentence in reading.sentences:
        for claim in (
            *_drawn(sentence, reading, walks),
            *_said(sentence, reading, walks),
            *_via(sentence, reading, walks),
        ):
            yield f"No result holds the hop {reading.quoted(claim)}."


def _entities(text: str, reading: Reading) -> list[str]:
    return [mention.key for mention in reading.named_in(text) if mention.is_entity]


def _drawn(sentence: str, reading: Reading, walks: _Walks) -> Iterator[str]:
    for found in _DRAWN.finditer(sentence):
        ends, arrow = _entities(found[1] + found[3], reading), found[2]
        if (
            len(ends) < 2
            or NEGATION.search(sentence[: found.start()])
            or _UNASSERTED.search(sentence[: found.start()])
        ):
            continue
        source, target = ends[::-1] if arrow[0] in "<←⟵" else ends
        words = re.search(r"\w[\w ]*", arrow)
        relation = words and walks.relation_called(words[0])
        if relation and arrow.strip("-─=")[-1] in ">→" or relation and arrow[0] == "<":
            is_walked = target in walks.onward(relation).get(source, ())
        else:
            # A bare arrow may show which way a failure spreads, so either direction will do.
            is_walked = walks.are_adjacent(source, target)
        if not is_walked and not walks.share_a_row(source, target):
            yield f"{found[1]} {arrow.strip()} {found[3]}"


def _said(sentence: str, reading: Reading, walks: _Walks) -> Iterator[str]:
    for found in _SAID.finditer(sentence):
        before, words, rest = (
            sentence[: found.start()],
            words_in(found[2]),
            sentence[found.end() + len(found[3]) :],
        )
        is_relative = words[0] in ("which", "who", "that") if words else False
        if NEGATION.search(before) or _UNASSERTED.search(before) or sentence.endswith("?"):
            continue
        if not (is_relative or (_STARTS_CLAUSE.search(before) and not found[2].startswith(","))):
            continue
        if not (relation := walks.relation_meant(words)):
            continue
        subjects, objects = _subjects(found[1], before, is_relative), _objects(found[3], rest)
        is_direct = "directly" in words or re.match(r" directly\b(?! or| and)", rest) is not None
        is_roundabout = bool(re.search(r"\b(?:via|through|indirect|transitive|hops?\b|ultimately)", sentence))
        for subject, end in product(subjects, objects):
            pair = _entities(subject + end, reading)
            source, target = (
                (pair[::-1] if "by" in words and "by" not in words_in(relation) else pair)
                or ("", "")[:0]
                or ["", ""]
                if len(pair) == 2
                else ("", "")
            )
            if source and not walks.supports(
                source,
                relation,
                target,
                direct=is_direct and "indirectly" not in words,
                roundabout=is_roundabout,
            ):
                others = _entities(before + found[1], reading) if is_relative else []
                if not any(
                    walks.supports(other, relation, pair[1], direct=False, roundabout=True)
                    for other in others
                    if other != pair[0]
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


def _via(sentence: str, reading: Reading, walks: _Walks) -> Iterator[str]:
    for found in _VIA.finditer(sentence):
        earlier = re.search(rf"{NAME}(?=[^\U000f0000-\U000ffffd;]*$)", sentence[: found.start()])
        if not earlier or NEGATION.search(sentence) or not walks.edges:
            continue
        others = _entities(sentence[: found.start()] + sentence[found.end() :], reading)
        for mask in _objects(found[1], sentence[found.end() :]):
            for middle in _entities(mask, reading):
                # What the question is about is joined to every row, so it shows nothing.
                ends = [key for key in others if key != middle and key not in walks.starts] or others
                if (
                    ends
                    and middle not in walks.starts
                    and not any(walks.are_joined(middle, end) for end in ends)
                ):
                    yield f"{earlier[0]} … through {mask}"


class _Walks:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self.edges = evidence, evidence.edges
        self._onward: dict[str | None, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for source, relation, target in self.edges:
            self._onward[relation][source].add(target)
            self._onward[None][source].add(target)
        self.starts = keys_in([step.result.values.get("entity") for step in evidence.steps])

    def onward(self, relation: str | None) -> dict[str, set[str]]:
        return self._onward[relation]

    def relation_called(self, text: str) -> str | None:
        return next((each for each in self._evidence.schema.types if key_of(each) == key_of(text)), None)

    def relation_meant(self, words: list[str]) -> str | None:
        """The one relation that the words between two names express, if they say nothing else."""
        content = [
            word for word in words if word not in _FILLER and not (word.endswith("ly") and word != "rely")
        ]
        content = [word for word in content if word not in ("service", "team")] or content
        types = self._evidence.schema.types
        fitting = [relation for relation in types if _expresses(content, relation)]
        if not fitting and DEFAULT_TYPE in types and len(content) == 1 and is_form_of(content[0], _NEEDING):
            return DEFAULT_TYPE
        return fitting[0] if len(fitting) == 1 else None

    def supports(self, source: str, relation: str, target: str, *, direct: bool, roundabout: bool) -> bool:
        if source == target or self.share_a_row(source, target):
            return True
        words = words_in(relation)
        if any(is_form_of(word, _MUTUAL) for word in words):
            return self.are_joined(source, target) if roundabout else self.are_adjacent(source, target)
        if not self._schema_allows(source, relation, target):
            # It sums up several hops, as in "Dana is on call for cart", or reads the type the other way.
            return self.are_joined(source, target)
        if direct:
            return target in self.onward(relation).get(source, ())
        if roundabout or any(is_form_of(word, _CHAINING) for word in words):
            return self._reaches(source, target, None)
        return target in self.onward(relation).get(source, ())

    def are_adjacent(self, one: str, other: str) -> bool:
        return other in self.onward(None).get(one, ()) or one in self.onward(None).get(other, ())

    def are_joined(self, one: str, other: str) -> bool:
        return (
            self._reaches(one, other, None)
            or self._reaches(other, one, None)
            or any({one, other} <= chain for chain in self._chains)
            or self.share_a_row(one, other)
        )

    def share_a_row(self, one: str, other: str) -> bool:
        """Whether a result puts them together without a path, as a column of owners or a Cypher row does."""
        return any(
            (one in these and other in those) or (other in these and one in those)
            for these, those in self._rows
        ) or any(one in text and other in text for text in self._prose)

    def _schema_allows(self, source: str, relation: str, target: str) -> bool:
        labels = self._evidence.labels
        return any(
            triple.type == relation
            and triple.source in labels.get(source, [triple.source])
            and triple.target in labels.get(target, [triple.target])
            for triple in self._evidence.schema.triples
        )

    def _reaches(self, source: str, target: str, relation: str | None) -> bool:
        onward, seen, frontier = self.onward(relation), {source}, {source}
        while frontier and target not in seen:
            frontier = {node for each in frontier for node in onward.get(each, ())} - seen
            seen |= frontier
        return target in seen

    @cached_property
    def _chains(self) -> list[set[str]]:
        """All that each row holds, on its path or beside it."""
        return [keys_in(record) for record in self._evidence.records if record.get("path")]

    @cached_property
    def _prose(self) -> list[Wording]:
        """Free text, such as a note or a summary, can say that two things are linked."""
        remembered = [step.result.rows for step in self._evidence.steps if step.tool == "recall"]
        return [Wording([text]) for text in strings_in(remembered) if " " in text]

    @cached_property
    def _rows(self) -> list[tuple[set[str] | Wording, set[str] | Wording]]:
        pairs: list[tuple[set[str] | Wording, set[str] | Wording]] = []
        for step in filter(has_answer, self._evidence.steps):
            result, asked = step.result, Wording(strings_in(step.arguments))
            if step.tool in ("find", "sample", "schema", "rank"):
                continue
            subject = keys_in(result.values.get("entity"))
            rest = {k: v for k, v in result.values.items() if not (isinstance(v, dict) and "id" in v)}
            for record in (*dicts_in(result.rows), *dicts_in(list(rest.values()))):
                if walked(record) or record.keys() <= {"id", "name", "label"}:
                    continue
                cells = keys_in(without_path(record))
                beside = (
                    cells - keys_in([record.get("id"), record.get("name")]) if record.get("path") else cells
                )
                pairs += [(cells, cells), (beside, asked), (beside, subject)]
            pairs.append((keys_in([v for v in rest.values() if not any(dicts_in(v))]), subject or asked))
        return pairs


def _expresses(words: list[str], relation: str) -> bool:
    own = [word for word in words_in(relation) if word not in _FILLER]
    if not words or not own:
        return False
    return "".join(words) == "".join(own) or (
        len(words) == len(own)
        and all(roots(said) & roots(word) for said, word in zip(words, own, strict=True))
    )
