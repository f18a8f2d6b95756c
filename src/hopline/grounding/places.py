"""Whether a word stands where a name would, judged from the masked text on each side of it."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass

from hopline.grounding.mentions import NAME, Line, Reading
from hopline.grounding.passages import Span
from hopline.grounding.words import is_form_of, words_in

ARROW = (
    r"(?:<?[-─=]{1,3}(?:\[[^\]\n]{0,80}\]|[A-Z][A-Z_]+)[-─=]{1,3}[>→]?"
    r"|<[-─]{1,2}|[-─=]{1,2}>|[→←⟶⟵⇒➜➔↔]|(?<= )>(?! ?\d))"
)

_CONTEXT = 160
_ITEM = rf"{NAME}(?:'s)?[\"']?(?: \([^()]*\))?"
_AND = r"(?:,? (?:and|or|plus|as well as|along with|together with|followed by)(?: also| then| finally)?|, then| &|/)"
_LEAD = r" ?(?:the )?[\"']?"
_ADVERBS = r"(?:(?:\w+ly|also|all|both|then|too|still|in turn) )*"
_PREDICATE = (
    rf" {_ADVERBS}(?:is|are|was|were|will|would|has|have|gets?|goes|go|breaks?|fails?|stops?|depends?|rel(?:y|ies)"
    r"|needs?|uses?|calls?|owns?|knows?|lives?|works?|sits?|runs?|reads?|could|may|might|should|can)\b"
)
_GRAPH_PREDICATE = (
    rf" {_ADVERBS}(?:(?:will|would) {_ADVERBS})?(?:depends?|rel(?:y|ies)|breaks?|fails?|owns|calls|knows|go(?:es)? down"
    rf"|(?:is|are|be|gets) {_ADVERBS}(?:affected|impacted|degraded|broken|unavailable"
    r"|at risk|down|owned|on[ -]call|hit)"
    r"|(?:does|is) too)\b"
)
_ENDS = (
    r"[\"']?(?:\s*$|[.,;:!?)]|\s[(—–-]|[—–]| (?:and|or|too|as well|via|through|at|within|in|which|directly"
    r"|indirectly|if|when|because|for|are|is)\b)"
)
_GOVERNED = (
    r"\b(?:(?:depends?|depending|dependent|rel(?:y|ies)|relying) (?:\w+ly )?(?:up)?on|(?:owned|used|needed|supplied|run"
    r"|called|managed) by|via|through|affect(?:s|ing)?|impacts?|breaks|hits|reach(?:es)?|owns?|calls?"
    r"|includ(?:es?|ing)"
    r"|(?:takes?|brings?|knocks?) (?:down|out)|(?:spreads?|cascades?|extends?|belongs?|connected"
    r"|linked) to|such as|page|wake"
    r"|so (?:does|do|is|are|will|would)|as (?:does|is|will))"
)
_CLAUSE = r"(?:^\s*|[.:;!?(—–]\s*|, |\b(?:that|so|then|and|but|because|also|both|only) )"


@dataclass(frozen=True)
class Place:
    before: str
    after: str

    @staticmethod
    def of(line: Line, span: Span) -> Place:
        start, end = span
        before = line.text[:start] if start <= _CONTEXT else "…" + line.text[start - _CONTEXT : start]
        return Place(before, line.text[end : end + _CONTEXT])

    def follows(self, pattern: str) -> bool:
        return re.search(rf"(?:{pattern})$", self.before, re.IGNORECASE) is not None

    def precedes(self, pattern: str) -> bool:
        return re.match(pattern, self.after, re.IGNORECASE) is not None

    @property
    def starts_sentence(self) -> bool:
        return self.follows(r"(?:^|[.!?:—–(]|\s-)[^\w\U000f0000-\U000ffffd]*")

    @property
    def heads_line(self) -> bool:
        """It is all that the line holds, or what the rest of the line is about."""
        return self.follows(r"^\W*") and self.precedes(rf"[\"']?(?:\s*$|[.:,]|\s*[(—–]| - |{_PREDICATE})")

    @property
    def is_listed_with_names(self) -> bool:
        joins_next = self.precedes(rf"[\"']?(?: \([^()]*\))?(?:{_AND}|,){_LEAD}{NAME}")
        if self.follows(rf"{_ITEM}{_AND}{_LEAD}"):
            # In "it takes down cart and orders will fail", a new clause has begun.
            is_subject = self.follows(rf"{_CLAUSE}(?:{_ITEM}, )*{_ITEM}{_AND}{_LEAD}") or self.follows(
                rf"{_ITEM}, {_ITEM}{_AND}{_LEAD}"
            )
            return is_subject if self.precedes(_PREDICATE) else self.precedes(_ENDS)
        if self.follows(rf"{_ITEM}; {_ITEM}; ") and self.precedes(r"\s*(?:$|[.;(])"):
            return True
        if self.follows(rf"{_ITEM},{_LEAD}"):
            is_last = self.follows(rf"(?:{_ITEM},|:) {_ITEM},{_LEAD}") and self.precedes(r"\s*(?:$|[.;()])")
            return joins_next or is_last or self.precedes(rf"{_AND} |, [\w-]+(?:,|{_AND}) ")
        if self.follows(rf"(?:[:(]|{_GOVERNED}){_LEAD}"):
            return joins_next
        opens = self.follows(rf"(?:{_CLAUSE}|\b(?:are|were) )(?:the )?")
        return opens and self.precedes(rf"{_AND}{_LEAD}{NAME}|, {NAME}(?:,|{_AND}){_LEAD}{NAME}")

    @property
    def is_on_an_arrow(self) -> bool:
        return (self.follows(rf"{ARROW}\s*\(?") and self.precedes(rf"{_ENDS}|\s*{ARROW}")) or (
            self.precedes(rf"\)?\s*{ARROW}") and self.follows(rf"{_CLAUSE}|{ARROW}\s*")
        )

    @property
    def is_an_object(self) -> bool:
        return self.follows(rf"{_GOVERNED} [\"']?") and self.precedes(_ENDS)

    @property
    def is_a_subject(self) -> bool:
        return (
            self.follows(_CLAUSE)
            and self.precedes(rf"(?:'s \w+)?{_PREDICATE}")
            and not self.follows(_ITEM + _AND + _LEAD)
        )

    def acts_like_an_entity(self, relation_roots: Collection[str]) -> bool:
        """It is the subject of what only a node does: "fails", "is affected", or one of the graph's relations."""
        verb = re.match(rf" {_ADVERBS}([a-z]+s)\b", self.after)
        has_relation = (
            verb is not None and is_form_of(verb[1], relation_roots) and verb[1] not in ("is", "has")
        )
        return self.follows(rf"{_CLAUSE}(?:the )?") and (has_relation or self.precedes(_GRAPH_PREDICATE))

    @property
    def neighbours(self) -> tuple[str, str]:
        """The word on each side, where only a space is between."""
        before, after = re.search(r"(\w+) $", self.before), re.match(r" (\w+)", self.after)
        return before[1].casefold() if before else "", after[1].casefold() if after else ""


class Surroundings:
    """What the rest of the reply, and the graph's labels, say about a place."""

    def __init__(self, reading: Reading, labels: Collection[str]) -> None:
        self._labels = {word for label in labels for word in words_in(label)[-1:]}
        self._headed_by_names = {
            line.passage.siblings
            for line in reading.lines
            if (head := re.match(rf"\W*?({NAME})", line.text))
            and reading.mentions[head[1]].is_entity
            and (line.passage.kind != "prose" or len(line.text.strip()) == 1)
        }

    def is_among_names(self, place: Place, line: Line) -> bool:
        is_an_item = place.heads_line and not (line.passage.kind == "prose" and place.after.strip())
        in_a_column = is_an_item and line.passage.siblings in self._headed_by_names
        return in_a_column or place.is_listed_with_names or place.is_on_an_arrow

    def has_label(self, place: Place) -> bool:
        """As in "the search service" or "a team called search"."""
        before, after = place.neighbours
        return (before == "the" and after in self._labels) or before in ("called", "named")

    @staticmethod
    def fills_a_field(place: Place, line: Line) -> bool:
        return line.passage.kind == "field" and not (place.before or place.after)
