"""Names that no result holds: real ones from elsewhere in the graph, and invented ones."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from hopline.agent.grounding.evidence import Evidence
from hopline.agent.grounding.mentions import NAME, Line, Reading, Stray
from hopline.agent.grounding.passages import Span
from hopline.agent.grounding.places import Place
from hopline.agent.grounding.words import (
    NEGATION,
    TOKEN,
    is_form_of,
    is_generic,
    is_ordinary,
    is_ordinary_compound,
    key_of,
    listed_as,
    words_in,
)
from hopline.traversal.paths import first_by_name
from hopline.traversal.view import View

_MOST_LABELS_SAMPLED = 20
_LARGEST_SAMPLED = 5_000
_SAMPLE = 200

_URL = re.compile(r"\b(?:https?://|www\.)[^\s)>\]]+")
_FIGURE = re.compile(
    r"[\d.+-]+(?:st|nd|rd|th|[kmbxshdw]|ms|xx|am|pm|min|hrs?|[kmg]b|t[\d.]*z?|z)?|[pqhv]\d{1,2}|(?:sev|tier)\d|[ap]\.m",
    re.IGNORECASE,
)
_LOOKED_FOR = re.compile(r"\b(?:search|look|tri|quer|filter|match|mean|spel)|\?", re.IGNORECASE)


def unheld_names(reading: Reading, evidence: Evidence, view: View) -> Iterator[str]:
    judge = _Judge(reading, evidence, view)
    found = dict.fromkeys(name for line in reading.lines for name in judge.unheld(line))
    if found:
        # Real and invented names get the same words, so the model learns nothing that it didn't look up.
        yield f"No result holds {', '.join(repr(name[:80]) for name in list(found)[:8])}."


class _Judge:
    def __init__(self, reading: Reading, evidence: Evidence, view: View) -> None:
        self._evidence, self._view = evidence, view
        self._headed_by_names = Counter(
            line.passage.siblings
            for line in reading.lines
            if (head := re.match(rf"\W*?({NAME})", line.text))
            and reading.mentions[head[1]].is_entity
            and (line.passage.kind != "prose" or len(line.text.strip()) == 1)
        )

    def unheld(self, line: Line) -> Iterator[str]:
        for url in _URL.findall(line.passage.text):
            if url not in self._evidence.held and url not in self._evidence.asked:
                yield url
        for stray in line.strays:
            text = line.text[slice(*stray.span)]
            if self._is_used_as_a_name(text, stray, line) and not self._was_only_tried(text, line):
                yield text
        for span in _candidates(line):
            text = line.text[slice(*span)]
            if not self._is_accounted_for(text, line) and self._is_invented(text, Place.of(line, span), line):
                yield text

    def _is_used_as_a_name(self, text: str, stray: Stray, line: Line) -> bool:
        place, words = Place.of(line, stray.span), text.split()
        as_written = text in (stray.ref.name, stray.ref.key)
        if key_of(text) in self._evidence.terms or (
            "-" in text and is_ordinary_compound(text) and not as_written
        ):
            return as_written and self._is_among_names(place, line)
        if all(map(is_generic, words)) or text.casefold() in ("on-call", "read-only"):
            is_set_apart = line.is_set_as("literal", text) or (len(text) > 3 and self._has_label(place))
            is_proper = not text.islower() and text != "I" and not place.starts_sentence
            return as_written and (is_set_apart or is_proper or self._is_among_names(place, line))
        if not all(map(is_ordinary, words)):
            # The airport SAP isn't in the word "sap".
            return not (stray.ref.name.isupper() or key_of(text) != key_of(stray.ref.name)) or not (
                text.islower() and text.isalpha() and not as_written
            )
        if as_written and (len(words) > 1 or not (text.islower() or place.starts_sentence)):
            return True
        if self._is_among_names(place, line) or line.is_set_as("literal", text) or self._has_label(place):
            return True
        same_case = as_written or stray.ref.name.islower()
        return same_case and (line.is_set_as("stressed", text) or place.is_an_object or place.is_a_subject)

    def _is_accounted_for(self, text: str, line: Line) -> bool:
        evidence = self._evidence
        forms = {text, text.removesuffix("s")}
        return (
            any(
                form in evidence.held or form in evidence.asked or key_of(form) in evidence.terms
                for form in forms
            )
            or all(is_form_of(word, evidence.term_roots) for word in words_in(text))
            * text.replace(" ", "").isalpha()
            or _FIGURE.fullmatch(text) is not None
            or self._was_only_tried(text, line)
        )

    def _was_only_tried(self, text: str, line: Line) -> bool:
        return text in self._evidence.tried and bool(
            NEGATION.search(line.text) or _LOOKED_FOR.search(line.text)
        )

    def _is_invented(self, text: str, place: Place, line: Line) -> bool:
        if " " in text:
            return self._is_invented_phrase(text, place, line)
        if is_generic(text) or ("-" in text and self._is_english_compound(text)):
            return False
        if self._is_among_names(place, line):
            return not (is_ordinary(text) and text.endswith("ed")) and not self._is_a_lead_in(
                text, place, line
            )
        if line.passage.kind == "field" and place.heads_line and not place.after:
            return not is_ordinary(text) or bool(re.search(r"name|s$", str(line.passage.siblings)))
        if not text.isalpha() or re.search(r"[a-z][A-Z]", text):
            return not is_ordinary(text) and self._is_invented_identifier(text, place, line)
        return self._is_invented_word(text, place, line)

    def _is_a_lead_in(self, text: str, place: Place, line: Line) -> bool:
        """Such as "Coverage: …" in a list whose other items start with names that aren't written so."""
        return text.istitle() and is_ordinary(text) and place.starts_sentence and place.precedes("[:,]")

    def _is_english_compound(self, text: str) -> bool:
        first, *_, last = text.casefold().split("-")
        if last in self._name_ends:
            return text.casefold() in ("on-call", "read-only") or first in ("non", "per", "cross", "multi")
        return is_ordinary_compound(text)

    def _is_invented_identifier(self, text: str, place: Place, line: Line) -> bool:
        if (
            line.is_set_as("literal", text)
            or self._has_label(place)
            or place.is_an_object
            or place.is_a_subject
        ):
            return True
        if not any(_shape(name) & _shape(text) for name in self._names):
            return False
        *parts, last = re.split(r"[-_.]", text.casefold())
        if last in self._name_ends or last in listed_as("name_ends") or _shape(text) != {"-"}:
            return True
        # English compounds come before a noun, as in "the order-processing flow".
        following = place.neighbours[1]
        modifies = following and not following.endswith("ly") and following not in _NOT_NOUNS
        return not (modifies or (last.endswith("ing") and is_ordinary(last)))

    def _is_invented_word(self, text: str, place: Place, line: Line) -> bool:
        if is_ordinary(text):
            is_the = place.follows(r"\bthe ") and place.precedes(
                rf" \w+ (?:also|is|will|would|depends|breaks)\b"
            )
            is_named = line.is_set_as("literal", text) or (
                is_the and self._has_label(place) and not text.endswith("ed")
            )
            return is_named and text not in self._evidence.tried and text.islower() and self._has_plain_names
        if line.is_set_as("literal", text) and not text.isupper():
            return True
        if text.islower():
            stands_out = line.is_set_as("stressed", text) or self._has_label(place)
            return self._has_plain_names and (stands_out or place.is_an_object or place.is_a_subject)
        if (
            place.is_an_object
            or self._has_label(place)
            or (place.is_a_subject and not text.endswith(("ing", "ion")))
        ):
            return True
        if text.isupper():
            return any(name.isupper() and name.isalpha() and len(name) == len(text) for name in self._names)
        return self._has_proper_names and not place.starts_sentence and line.passage.kind != "heading"

    def _is_invented_phrase(self, text: str, place: Place, line: Line) -> bool:
        """Several capitalised words."""
        words = text.split()
        if all(is_generic(word) or is_form_of(word, self._evidence.term_roots) for word in words):
            return False
        is_english = all(is_ordinary(word) or ("-" in word and is_ordinary_compound(word)) for word in words)
        is_title = line.passage.kind == "heading" or (place.starts_sentence and place.precedes(r":|\s*$"))
        if self._is_among_names(place, line) or line.passage.kind == "field":
            return not (is_english and place.precedes(":")) or self._has_proper_names
        if is_title:
            return not any(map(is_ordinary, words)) and self._has_proper_names
        return self._has_proper_names or (not is_english and (place.is_a_subject or place.is_an_object))

    def _is_among_names(self, place: Place, line: Line) -> bool:
        in_a_column = place.heads_line and self._headed_by_names[line.passage.siblings] > 0
        if line.passage.kind == "prose" and place.after.strip():
            in_a_column = False
        return in_a_column or place.is_listed_with_names or place.is_on_an_arrow

    def _has_label(self, place: Place) -> bool:
        """As in "the search service" or "the team called search"."""
        before, after = place.neighbours
        return (before == "the" and after in self._singular_labels) or before in ("called", "named")

    @cached_property
    def _singular_labels(self) -> set[str]:
        return {word for label in self._evidence.schema.labels for word in words_in(label)[-1:]}

    @cached_property
    def _names(self) -> list[str]:
        """Names that show what this graph's look like."""
        sampled = self._view.reader.cache.get("names for grounding", lambda: _sampled_names(self._view))
        return [*sampled, *self._evidence.nodes.values()]

    @cached_property
    def _name_ends(self) -> set[str]:
        return {name.casefold().rpartition("-")[2] for name in self._names if "-" in name}

    @cached_property
    def _has_plain_names(self) -> bool:
        return any(name.isalpha() and name.islower() for name in self._names)

    @cached_property
    def _has_proper_names(self) -> bool:
        return any(name[:1].isupper() and name[1:2].islower() for name in self._names)


_NOT_NOUNS = frozenset(
    "and or is are was were will would has have too also as at in on to via through which that who with if when "
    "because depends breaks fails goes owns needs uses calls for from by but so may might could can".split()
)


def _shape(name: str) -> set[str]:
    marks = {"-": "[-_]", ".": r"\w[.@]\w", "9": r"\d", "aA": "[a-z][A-Z]"}
    return {mark for mark, pattern in marks.items() if re.search(pattern, name)}


def _sampled_names(view: View) -> list[str]:
    reader = view.reader
    small = sorted(label for label, shape in view.schema.labels.items() if shape.count <= _LARGEST_SAMPLED)
    return [
        ref.name
        for label in small[:_MOST_LABELS_SAMPLED]
        for ref in reader.identify(first_by_name(reader, reader.scan(label).nodes, _SAMPLE))
    ]


def _candidates(line: Line) -> Iterator[Span]:
    """Each word that isn't a real name. A run of capitalised words is one candidate."""
    text, run = line.text, list[Span]()
    for found in (*TOKEN.finditer(text), None):
        is_free = found and not any(start <= found.start() < end for (start, end), _ in line.strays)
        is_capitalised = found and is_free and found[0][0].isupper() and not is_generic(found[0])
        if run and not (found and is_capitalised and text[run[-1][1] : found.start()] == " "):
            if len(run) > 1 and is_ordinary(text[slice(*run[0])]) and Place.of(line, run[0]).starts_sentence:
                # "Page Dana Reyes" starts with a verb, and "Summit Freight" doesn't.
                yield from run[:1] if len(run) > 2 else ()
                run = run[1:] if len(run) > 2 else run
            yield run[0][0], run[-1][1]
            run = []
        if found and is_capitalised:
            run.append(found.span())
        elif found and is_free:
            yield found.span()
