"""Reads a passage as names, figures and the small words between them. Nothing here judges it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Literal, NamedTuple, Protocol

from hopline.grounding.evidence import Evidence, stems_of, term_of
from hopline.grounding.numerals import Figure, blanked, figures_in
from hopline.grounding.passages import Passage
from hopline.grounding.small_words import SECONDS_IN, small_words
from hopline.text.name_finder import find_names, word_spans
from hopline.text.words import stem

Standing = Literal["held", "asked", "real", "unknown"]

CLAUSE_END = re.compile(r"[,;:()\[\]|—–]| - ")
_ADDRESS = re.compile(
    r"https?://[^\s)>\]]*\w|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?<!\w)@[\w-]+/[\w-]+", re.ASCII
)
_LIST_GAP = re.compile(r"[\s*_`\"'{}«»„「」]*(?P<mark>[,/&+]?)[\s*_`\"'«»„「」]*")
_ASIDE = re.compile(r"\([^()]*\)")
_LONGEST_PHRASE = 3
_LONGEST_NAME = 16


class Place(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


class Word(NamedTuple):
    start: int
    end: int
    form: str
    senses: frozenset[str]
    """The lists of `languages.yaml` that have it, or a phrase that it ends."""


@dataclass(eq=False)
class Mention:
    start: int
    end: int
    written: str
    term: str
    standing: Standing
    """`held` by a result, only `asked` about, `real` but elsewhere in the graph, or `unknown` and like a name."""
    spelling: str = ""
    """How the results or the graph write it."""
    labels: frozenset[str] = frozenset()


@dataclass(eq=False)
class Run:
    """Names that follow one another as a list. Most are a list of one."""

    members: list[Mention]

    @property
    def start(self) -> int:
        return self.members[0].start

    @property
    def end(self) -> int:
        return self.members[-1].end

    @property
    def terms(self) -> list[str]:
        return [member.term for member in self.members]


@dataclass(eq=False)
class Sentence:
    """A passage that has been read."""

    passage: Passage
    bare: str
    """Its text, with the names and figures blanked."""
    mentions: list[Mention]
    figures: list[Figure]
    words: list[Word]
    runs: list[Run] = field(default_factory=list)
    parent: Sentence | None = None
    previous: Sentence | None = None
    items: list[Sentence] = field(default_factory=list)
    """The items or rows that stand under it."""
    siblings: list[Sentence] = field(default_factory=list)
    """All the items of its list, or the rows of its table."""

    @cached_property
    def known(self) -> list[Mention]:
        return [each for each in self.mentions if each.standing in ("held", "asked")]

    @cached_property
    def terms(self) -> set[str]:
        return {mention.term for mention in self.known}

    @cached_property
    def topic(self) -> list[Mention]:
        """The names in the item or the short heading that it stands under."""
        parent = self.parent
        if parent and parent.passage.kind == "titles":
            parent = parent.parent
        if not parent or parent.has("not") or (parent.passage.kind != "item" and len(parent.words) > 6):
            return []
        return parent.known

    def has(self, sense: str, start: int = 0, end: int | None = None) -> bool:
        return any(sense in word.senses for word in self.words_in(start, end))

    def words_in(self, start: int, end: int | None) -> list[Word]:
        return [word for word in self.words if start <= word.start and (end is None or word.end <= end)]

    def is_one_clause(self, one: Place, other: Place) -> bool:
        return not CLAUSE_END.search(self.bare, min(one.end, other.end), max(one.start, other.start))

    def clause_of(self, place: Place) -> tuple[int, int]:
        before = [mark.end() for mark in CLAUSE_END.finditer(self.bare, 0, place.start)]
        after = CLAUSE_END.search(self.bare, place.end)
        return max(before, default=0), after.start() if after else len(self.bare)

    def is_denied(self, *places: Place) -> bool:
        """Whether a word such as "not" or "unlike" stands in the clauses that run over these places."""
        clauses = [self.clause_of(place) for place in places]
        return self.has("not", min(clauses)[0], max(clauses)[1])

    def run_of(self, mention: Mention) -> Run:
        return next((run for run in self.runs if mention in run.members), Run([mention]))

    def list_mark(self, one: Place, other: Place) -> Literal["comma", "and"] | None:
        """What joins two places as items of a list, leaving aside a bracket after the first."""
        gap = _ASIDE.sub(lambda aside: " " * len(aside[0]), self.bare[one.end : other.start])
        words = [word for word in self.words_in(one.end, other.start) if gap[word.start - one.end] != " "]
        for word in words:
            gap = gap[: word.start - one.end] + " " * (word.end - word.start) + gap[word.end - one.end :]
        joined = _LIST_GAP.fullmatch(gap)
        if not joined or len(words) > 2 or not all(word.senses & {"and", "the"} for word in words):
            return None
        if any("and" in word.senses for word in words) or joined["mark"] in ("&", "+"):
            return "and"
        return "comma" if joined["mark"] else None


def read(passages: Sequence[Passage], evidence: Evidence) -> list[Sentence]:
    reader = _Reader(evidence)
    sentences = {passage: reader.read(passage) for passage in passages}
    previous, loose_items = None, list[Sentence]()
    for passage, sentence in sentences.items():
        sentence.parent = sentences[passage.parent] if passage.parent else None
        if passage.kind in ("item", "row"):
            sentence.siblings = sentence.parent.items if sentence.parent else loose_items
            sentence.siblings.append(sentence)
        elif not sentence.parent:
            loose_items = []
        sentence.previous = previous if passage.kind == "prose" else None
        previous = sentence if passage.kind == "prose" or passage.kind == "item" else None
    return list(sentences.values())


class _Reader:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._held = evidence.aliases | {term: term for term in evidence.spellings}
        self._asked = f" {' '.join(_forms(evidence.question))} "
        # A person is often called by one of two names.
        names = [(evidence.spellings[term], term) for term in evidence.labels if term.count(" ") == 1]
        parts = [(part, term) for name, term in names if name.istitle() for part in name.split()]
        uses = Counter(part for part, _ in parts)
        self._short = {part: term for part, term in parts if uses[part] == 1 and len(part) > 2}

    def read(self, passage: Passage) -> Sentence:
        text = bare = passage.text
        mentions = []
        for mention in self._names(text):
            if "\0" not in bare[mention.start : mention.end]:
                bare = blanked(bare, mention.start, mention.end)
                mentions.append(mention)
        figures = figures_in(bare)
        for figure in figures:
            bare = blanked(bare, figure.start, figure.end)
        if passage.kind == "row":
            # A column's title says what its cells are, and claims nothing itself.
            figures = [each for each in figures if _is_in_a_cell(each, passage)]
            flags = self._evidence.flags
            mentions = [each for each in mentions if _is_in_a_cell(each, passage) or each.term not in flags]
        mentions.sort(key=lambda mention: mention.start)
        sentence = Sentence(passage, bare, mentions, figures, list(_words(bare)))
        sentence.runs = self._runs(sentence)
        for figure in figures:
            figure.words = self._words_beside(figure, sentence)
        return sentence

    def _names(self, text: str) -> Iterator[Mention]:
        """The surest first. Of two that overlap, the first is kept."""
        reader = self._evidence.view.reader
        held = find_names(text, self._look_up, most_words=_LONGEST_NAME, inside_words=True)
        real = [name for name in find_names(text, reader.lookup) if not _is_numeric(name.written)]
        wholes = [*(each.span() for each in _ADDRESS.finditer(text)), *((x.start, x.end) for x in real)]
        wholes += [span for span in word_spans(text) if self._is_one_name(text[slice(*span)])]
        for name in held:
            if not any(
                start <= name.start and name.end <= end and end - start > len(name.written)
                for start, end in wholes
            ):
                term = name.matches[0]
                labels = frozenset(self._evidence.labels.get(term, ()))
                yield Mention(
                    name.start, name.end, name.written, term, "held", self._evidence.spellings[term], labels
                )
        for found in real:
            ref = reader.identify(found.matches[:1])[0]
            if _is_spelt_like(found.written, ref.name) or found.written in (ref.key, ref.id):
                term = term_of(ref.name)
                standing: Standing = "held" if term in self._held else "real"
                if standing == "real" and self.is_asked(found.written):
                    standing = "asked"
                yield Mention(
                    found.start, found.end, found.written, term, standing, ref.name, frozenset([ref.label])
                )
        for start, end in wholes:
            if self._is_one_name(written := text[start:end]) or _ADDRESS.fullmatch(written):
                is_asked = self.is_asked(written)
                yield Mention(start, end, written, term_of(written), "asked" if is_asked else "unknown")

    def is_asked(self, written: str) -> bool:
        return f" {' '.join(_forms(written))} " in self._asked

    def _look_up(self, phrases: list[str]) -> list[list[str]]:
        def terms_for(phrase: str) -> list[str]:
            term = self._held.get(term_of(phrase))
            if term is None or _is_numeric(phrase):
                return [self._short[phrase]] if phrase in self._short else []
            spelling = self._evidence.spellings[term]
            return [term] if term != term_of(phrase) or _is_spelt_like(phrase, spelling) else []

        return list(map(terms_for, phrases))

    def _is_one_name(self, word: str) -> bool:
        """Such as `fraud-api` or `INC-7`, unlike `JFK-LHR`, `tier-1`, `4-hop` and `40k`."""
        parts = re.split("[-/:=+*~]", word.strip("_"))
        if "_" in word.strip("_"):
            return True
        if word[0].isdigit() and not re.search(r"[a-f]\d", word):
            return False
        if len(parts) == 1:
            return bool(re.search(r"\d", word))
        known = (self._held.keys(), self._evidence.words, small_words().values["numbers"])
        if "/" in word or parts[0].casefold() in known[2]:
            return False
        if all(term_of(part) in known[0] for part in parts):
            return False
        if parts[-1].isdigit():
            return stem(parts[0].casefold()) not in known[1]
        # The likes of on-call and customer-facing are prose.
        return len(parts[0]) > 2 and not parts[-1].endswith(("ed", "ing"))

    def _runs(self, sentence: Sentence) -> list[Run]:
        """Two names with only a comma between them are no list: they more often end and start a clause."""
        runs: list[Run] = []
        waiting = list(sentence.known)
        while waiting:
            members, marks = [waiting.pop(0)], list[str]()
            for mention in list(waiting):
                mark = sentence.list_mark(members[-1], mention)
                if mark and self._evidence.are_alike(members[-1].term, mention.term) and "and" not in marks:
                    members.append(mention)
                    marks.append(mark)
            if len(members) == 2 and "," in _ASIDE.sub("", sentence.bare[members[0].end : members[1].start]):
                rest = sentence.words_in(members[1].end, sentence.clause_of(members[1])[1])
                members = members[:1] if rest and "and" not in rest[0].senses else members
            waiting = [mention for mention in waiting if mention not in members]
            runs.append(Run(members))
        return runs

    def _words_beside(self, figure: Figure, sentence: Sentence) -> frozenset[str]:
        """The word before it or its column's title, and the next few in its clause."""
        start, end = sentence.clause_of(figure)
        others = [each for each in sentence.figures if each is not figure]
        end = min([end, *(each.start for each in others if each.start > figure.start)])
        start = max([start, *(each.end for each in others if each.start < figure.start)])
        before, after = sentence.words_in(start, figure.start)[-1:], sentence.words_in(figure.end, end)[:3]
        after = list(takewhile(lambda word: "one" not in word.senses, after))
        if after and any(0 <= each.start - after[-1].end <= 1 for each in others):
            after.pop()
        if not before and sentence.bare[:start].rstrip("* ").endswith((":", "(")):
            label = Word(start - 2, start - 2, "", frozenset())
            before = sentence.words_in(sentence.clause_of(label)[0], start)[-3:]
        stems = {stem(word.form) for word in (*before, *after)} & self._evidence.words
        for mention in sentence.known:
            if figure.end <= mention.start <= figure.end + 12 and mention.end <= end and not mention.labels:
                stems |= stems_of(mention.term)
        if any("direct" in word.senses for word in (*before, *sentence.words_in(figure.end, end))):
            stems |= set() if sentence.has("indirect", start, end) else {"direct"}
        return frozenset(stems | {stem(name) for name, unit in SECONDS_IN.items() if unit == figure.unit})


def _words(bare: str) -> Iterator[Word]:
    spans = word_spans(bare.replace("_", " "), inside_words=True)
    forms = [bare[start:end].casefold() for start, end in spans]
    senses = small_words().senses
    for at, (start, end) in enumerate(spans):
        phrases = (tuple(forms[at - size : at + 1]) for size in range(min(at + 1, _LONGEST_PHRASE)))
        yield Word(start, end, forms[at], frozenset().union(*(senses.get(each, ()) for each in phrases)))


def _forms(text: str) -> list[str]:
    return [term_of(text[start:end]) for start, end in word_spans(text, inside_words=True)]


def _is_numeric(text: str) -> bool:
    return (
        not any(character.isalpha() for character in text) and len(text.strip("#.)")) < 7 and text[:1] != "0"
    )


def _is_spelt_like(written: str, name: str) -> bool:
    """Letter case makes no difference, except to a short name: the airport ARE isn't in "they are"."""
    return written == name or len(name) > 4 or (len(name) > 2 and name.islower() and not written.isupper())


def _is_in_a_cell(place: Place, row: Passage) -> bool:
    return any(start <= place.start < end for start, end in row.cells)
