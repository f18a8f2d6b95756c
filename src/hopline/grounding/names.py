"""Names that no result holds: real ones from elsewhere in the graph, and invented ones."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hopline.grounding.evidence import Evidence
from hopline.grounding.invented import Inventions, candidates
from hopline.grounding.mentions import Line, Reading, Stray
from hopline.grounding.places import Place, Surroundings
from hopline.grounding.words import (
    NEGATION,
    NEVER_NAMES,
    is_form_of,
    is_generic,
    is_ordinary,
    is_ordinary_compound,
    key_of,
    words_in,
)
from hopline.traversal.view import View

_ADDRESS = re.compile(
    r"\b(?:https?://|www\.)[^\s)>\]]*\w|\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?<!\w)@[\w-]+/[\w-]+"
)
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
        self._evidence, self._around = evidence, Surroundings(reading, evidence.schema.labels)
        self._inventions = Inventions(evidence, view, self._around)

    def unheld(self, line: Line) -> Iterator[str]:
        for address in _ADDRESS.findall(line.passage.text):
            if address not in self._evidence.held and not self._is_accounted_for(address, line):
                yield address
        for stray in line.strays:
            text = line.text[slice(*stray.span)]
            if self._is_used_as_a_name(text, stray, line) and not self._was_only_tried(text, line):
                yield text
        for span in candidates(line):
            text = line.text[slice(*span)]
            if not self._is_accounted_for(text, line) and self._inventions.is_invented(
                text, Place.of(line, span), line
            ):
                yield text

    def _is_used_as_a_name(self, text: str, stray: Stray, line: Line) -> bool:
        """The more a real name is like English, the more plainly the sentence must use it as a name."""
        place, words = Place.of(line, stray.span), text.split()
        as_written = text in (stray.ref.name, stray.ref.key)
        is_listed = self._around.is_among_names(place, line) or self._around.fills_a_field(place, line)
        is_proper = as_written and not (text.islower() or text == "I" or place.starts_sentence)
        if key_of(text) in self._evidence.terms or text.casefold() in NEVER_NAMES:
            return as_written and (is_listed or line.is_set_as("literal", text))
        if all(map(is_generic, words)):
            is_set_apart = line.is_set_as("literal", text) or (
                len(text) > 3 and self._around.has_label(place)
            )
            return as_written and (is_listed or is_proper or is_set_apart)
        is_english = all(map(is_ordinary, words)) or (
            "-" in text and is_ordinary_compound(text) and not as_written
        )
        # The airport SAP isn't in the word "sap".
        is_a_code = text.isalpha() and text.islower() and text.upper() in (stray.ref.name, stray.ref.key)
        if not (is_english or is_a_code) or is_proper or (as_written and len(words) > 1):
            return True
        if is_listed or line.is_set_as("literal", text) or self._around.has_label(place):
            return True
        stands_out = line.is_set_as("stressed", text) or place.is_an_object or place.is_a_subject
        return stands_out and (as_written or stray.ref.name.islower())

    def _is_accounted_for(self, text: str, line: Line) -> bool:
        evidence = self._evidence
        for form in {text, text.removesuffix("s")}:
            if form in evidence.held or form in evidence.asked or key_of(form) in evidence.terms:
                return True
        if f"{text}*" in line.text and any(name.startswith(text) for name in evidence.nodes.values()):
            return True
        is_a_term = text.replace(" ", "").isalpha() and all(
            is_form_of(word, evidence.term_roots) for word in words_in(text)
        )
        return is_a_term or _FIGURE.fullmatch(text) is not None or self._was_only_tried(text, line)

    def _was_only_tried(self, text: str, line: Line) -> bool:
        return text in self._evidence.tried and bool(
            NEGATION.search(line.text) or _LOOKED_FOR.search(line.text)
        )
