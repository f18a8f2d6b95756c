"""Whether a word that names nothing in the graph is offered as if it did."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from hopline.grounding.evidence import Evidence
from hopline.grounding.mentions import Line
from hopline.grounding.passages import Span
from hopline.grounding.places import Place, Surroundings
from hopline.grounding.words import (
    NEVER_NAMES,
    TOKEN,
    is_form_of,
    is_generic,
    is_ordinary,
    is_ordinary_compound,
    listed_as,
)
from hopline.traversal.paths import first_by_name
from hopline.traversal.view import View

_MOST_LABELS_SAMPLED = 20
_LARGEST_SAMPLED = 5_000
_SAMPLE = 200
_NUMBERED = "numbered"
_MARKS = {"joined": "[-_]", "dotted": r"\w\.\w", _NUMBERED: r"\d", "camel": "[a-z][A-Z]"}
_ABSTRACT = (
    "tion",
    "sion",
    "ment",
    "ness",
    "ity",
    "ance",
    "ence",
    "ency",
    "ing",
    "ism",
    "ship",
    "ive",
    "ous",
)


class Inventions:
    def __init__(self, evidence: Evidence, view: View, surroundings: Surroundings) -> None:
        self._evidence, self._view, self._around = evidence, view, surroundings

    def is_invented(self, text: str, place: Place, line: Line) -> bool:
        if " " in text:
            return self._is_invented_phrase(text, place, line)
        if is_generic(text) or ("-" in text and self._is_english_compound(text)):
            return False
        if self._around.is_among_names(place, line):
            # "Coverage: …" may head one item, where names head the others.
            is_a_lead_in = text.istitle() and place.starts_sentence and place.precedes("[:,]")
            return not (is_ordinary(text) and (text.endswith("ed") or is_a_lead_in))
        if self._around.fills_a_field(place, line):
            return not is_ordinary(text) or bool(re.search(r"name|(?<![su])s$", str(line.passage.siblings)))
        if is_ordinary(text):
            return self._is_a_word_made_a_name(text, place, line)
        if _marks_in(text):
            return self._is_invented_identifier(text, place, line)
        return self._is_invented_word(text, place, line)

    def _is_english_compound(self, text: str) -> bool:
        """Where other names end in -team, so may an invented one, but cross-team is still English."""
        first, *_, last = text.casefold().split("-")
        if text.casefold() in (*NEVER_NAMES, *listed_as("compounds")):
            return True
        return (
            first in listed_as("compound_starts") if last in self._name_ends else is_ordinary_compound(text)
        )

    def _is_a_word_made_a_name(self, text: str, place: Place, line: Line) -> bool:
        """As in "the inventory service also breaks"."""
        if not (text.islower() and self._has_plain_names) or text in self._evidence.tried:
            return False
        subject = Place("", re.sub(r"^ \w+", "", place.after))
        is_labelled = self._around.has_label(place) and not text.endswith("ed") and self._acts(subject)
        return is_labelled or line.is_set_as("literal", text)

    def _is_invented_identifier(self, text: str, place: Place, line: Line) -> bool:
        marks = _marks_in(text)
        if line.is_set_as("literal", text) or self._acts(place) or (place.is_an_object and "-" not in text):
            return True
        # Names such as C-1 are no reason to doubt "cost-benefit".
        if not any(
            shape & marks and (_NUMBERED in marks or _NUMBERED not in shape) for shape in self._shapes
        ):
            return ("-" not in text and self._around.has_label(place)) or text.endswith(
                ("-service", "-api", "-db")
            )
        first, last = ["", *re.split(r"[-_.]", text.casefold())][-2:]
        is_like_a_name = last in self._name_ends or last in listed_as("name_ends")
        if is_like_a_name or "-" not in text or _NUMBERED in marks or self._around.has_label(place):
            return True
        if place.is_an_object or line.is_set_as("stressed", text):
            return not last.endswith(("ing", "ed"))
        # An English compound comes before a noun, as in "the order-processing flow", or takes an article or a plural.
        before, after = place.neighbours
        modifies = after and not after.endswith("ly") and after not in listed_as("not_nouns")
        describes = before in ("is", "are", "be") and is_ordinary(first) and is_ordinary(last)
        return not (modifies or describes or before in ("a", "an") or last.endswith(("s", *_ABSTRACT)))

    def _is_invented_word(self, text: str, place: Place, line: Line) -> bool:
        if line.is_set_as("literal", text) and not text.isupper():
            return True
        if text.islower() and any(
            text.endswith(end) and len(text) > len(end) + 2 for end in self._run_on_ends
        ):
            return True
        is_used = place.is_an_object or self._around.has_label(place) or self._acts(place)
        if text.isupper():
            return is_used or any(
                name.isupper() and name.isalpha() and len(name) == len(text) for name in self._names
            )
        if text.islower() or place.starts_sentence:
            fits = self._has_plain_names or (self._has_proper_names and not text.islower())
            return (
                fits
                and is_used
                and not text.endswith(_ABSTRACT)
                and not place.precedes(r" (?:are|fail|break)\b")
            )
        return is_used or (
            self._has_proper_names and line.passage.kind != "heading" and not place.precedes(":")
        )

    def _is_invented_phrase(self, text: str, place: Place, line: Line) -> bool:
        """Several capitalised words."""
        words = text.split()
        if all(is_form_of(word, self._evidence.term_roots) for word in words):
            return False
        english = [is_ordinary(word) or ("-" in word and is_ordinary_compound(word)) for word in words]
        if self._around.is_among_names(place, line) or self._around.fills_a_field(place, line):
            return not (all(english) and place.precedes(":") and not self._has_proper_names)
        if line.passage.kind == "heading" or (place.starts_sentence and place.precedes(r":|\s*$")):
            return self._has_proper_names and not any(english)
        if all(english) and place.follows(r': "[\w ]*'):
            return False  # Wording that it suggests, such as a subject line.
        return self._has_proper_names or (not all(english) and (self._acts(place) or place.is_an_object))

    def _acts(self, place: Place) -> bool:
        return place.acts_like_an_entity(self._evidence.relation_roots)

    @cached_property
    def _names(self) -> list[str]:
        """Names that show what this graph's look like."""
        sampled = self._view.reader.cache.get("names for grounding", lambda: _sampled_names(self._view))
        return [*sampled, *self._evidence.nodes.values()]

    @cached_property
    def _shapes(self) -> set[frozenset[str]]:
        return {frozenset(_marks_in(name)) for name in self._names}

    @cached_property
    def _name_ends(self) -> set[str]:
        return {name.casefold().rpartition("-")[2] for name in self._names if "-" in name}

    @cached_property
    def _run_on_ends(self) -> set[str]:
        """Such as the "service" of cartservice."""
        plain = [name for name in self._names if name.isalpha() and not is_ordinary(name)]
        return {
            end for end in listed_as("name_ends") if any(name.endswith(end) and name != end for name in plain)
        }

    @cached_property
    def _has_plain_names(self) -> bool:
        return any(name.isalpha() and name.islower() for name in self._names)

    @cached_property
    def _has_proper_names(self) -> bool:
        return any(name[:1].isupper() and name[1:2].islower() for name in self._names)


def _marks_in(name: str) -> set[str]:
    return {mark for mark, pattern in _MARKS.items() if re.search(pattern, name)}


def _sampled_names(view: View) -> list[str]:
    reader = view.reader
    small = sorted(label for label, shape in view.schema.labels.items() if shape.count <= _LARGEST_SAMPLED)
    return [
        ref.name
        for label in small[:_MOST_LABELS_SAMPLED]
        for ref in reader.identify(first_by_name(reader, reader.scan(label).nodes, _SAMPLE))
    ]


def candidates(line: Line) -> Iterator[Span]:
    """Each word that isn't a real name. A run of capitalised words is one candidate."""
    run: list[Span] = []
    for found in TOKEN.finditer(line.text):
        if any(start <= found.start() < end for (start, end), _ in line.strays):
            continue
        is_capitalised = found[0][0].isupper() and not is_generic(found[0])
        if run and not (is_capitalised and line.text[run[-1][1] : found.start()] == " "):
            yield _joined(run, line)
            run = []
        if is_capitalised:
            run.append(found.span())
        else:
            yield found.span()
    if run:
        yield _joined(run, line)


def _joined(run: list[Span], line: Line) -> Span:
    """Without the verb of "Page Dana Reyes". Two words, such as "Summit Freight", stay together."""
    has_verb = (
        len(run) > 2 and is_ordinary(line.text[slice(*run[0])]) and Place.of(line, run[0]).starts_sentence
    )
    return run[has_verb][0], run[-1][1]
