"""Reads each statement as a row of pieces: names that the results hold, figures, other words, and marks.

Nothing here judges it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby, pairwise, product

from hopline.answers.passages import Passage
from hopline.grounding.evidence import Evidence, term_of
from hopline.text.name_finder import find_names, plain_words, word_spans
from hopline.text.numerals import Figure, blanked, figures_in
from hopline.text.small_words import small_words
from hopline.text.words import stem

ARROW = re.compile(r"(?P<back>[<←⟵])?[-─—=]*(?:\[:?(?P<type>\w+)\])?[-─—=]*(?(back)|[>→➜➔⟶⇒])")
_ADDRESS = re.compile(
    r"https?://[^\s)>\]]*\w|[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?<!\w)@[\w-]+/[\w-]+", re.ASCII
)
_GLOSS = re.compile(r"((?:[A-Z][^\W\d]+ )*[A-Z][^\W\d]+)\** \(\**([A-Z]{2,4})\**\)")
_MARK = re.compile(r"[,;:|—–/&+()?…]|(?<= )-(?= )|\.\.\.")
_LONGEST_PHRASE = 3
_LONGEST_NAME = 16
# Up to this, a number is in most results by chance.
_SMALL = 30


@dataclass(eq=False)
class Piece:
    start: int
    text: str
    term: str = ""
    """For a name that a result holds, or that was asked about."""
    labels: frozenset[str] = frozenset()
    """For a name that the graph has, whether or not a result holds it."""
    figure: Figure | None = None
    is_mark: bool = False
    senses: frozenset[str] = frozenset()
    """The lists of `languages.yaml` that have the word, or a phrase that it is part of."""
    bound: int = 0
    """1 after "over" or "more than", and -1 after "under" or "nearly"."""
    at: int = 0
    clause: int = 0

    @property
    def is_word(self) -> bool:
        return not (self.term or self.figure or self.is_mark)

    @property
    def value(self) -> Figure:
        assert self.figure is not None
        return self.figure

    @property
    def is_large(self) -> bool:
        """For a figure: whether it is a date, or a number that wouldn't be in the results by chance."""
        return bool(self.value.moments) or self.value.amounts[0].value > _SMALL or self.value.has_decimals

    @property
    def stem(self) -> str:
        return stem(self.text.casefold())


@dataclass(eq=False)
class ReplyClaim:
    """A statement that has been read."""

    passage: Passage
    pieces: list[Piece]
    runs: list[list[Piece]] = field(default_factory=list)
    """Its names, as the lists that they form. Most are a list of one."""
    parent: ReplyClaim | None = None
    earlier: list[Piece] = field(default_factory=list)
    """The names of the sentence before it."""
    items: list[ReplyClaim] = field(default_factory=list)
    """The items or rows that stand under it."""
    siblings: list[ReplyClaim] = field(default_factory=list)

    @cached_property
    def names(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.term]

    @cached_property
    def terms(self) -> set[str]:
        return {name.term for name in self.names}

    @cached_property
    def figures(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.figure]

    @cached_property
    def topic(self) -> list[Piece]:
        """The names in the item or the short heading that it stands under."""
        above = self.parent
        is_long = above and above.passage.kind != "item" and sum(each.is_word for each in above.pieces) > 6
        return [] if not above or is_long or says(above.pieces, "not") else above.names

    @property
    def excerpt(self) -> str:
        return self.passage.text[:120].strip()

    def between(self, one: Piece, other: Piece) -> list[Piece]:
        return self.pieces[one.at + 1 : other.at]

    def name_before(self, piece: Piece) -> Piece | None:
        return next((name for name in reversed(self.names) if name.at < piece.at), None)

    def clause_of(self, piece: Piece) -> list[Piece]:
        return [each for each in self.pieces if each.clause == piece.clause and not each.is_mark]

    def label_of(self, piece: Piece) -> list[Piece]:
        """The clause before the colon or bracket that a piece follows. In a table it is the column's title."""
        is_labelled = piece.at > 1 and self.pieces[piece.at - 1].text in ":("
        return self.clause_of(self.pieces[piece.at - 2]) if is_labelled else []

    def is_a_span(self, word: Piece) -> bool:
        """Whether a word only bounds a figure, as in "at least 5" and "the last 30 days"."""
        following = self.pieces[word.at + 1 :][:1]
        return "bound" in word.senses or (says([word], "top") and any(each.figure for each in following))

    def whole_after(self, piece: Piece) -> Piece | None:
        """The 5 in "4 of the 5" or "half of 5"."""
        following = self.pieces[piece.at + 1 : piece.at + 4]
        whole = next((each for each in following[1:] if "the" not in each.senses), None)
        return whole if whole and whole.figure and says(following[:1], "out of") else None

    def run_of(self, name: Piece) -> list[Piece]:
        return next((run for run in self.runs if name in run), [name])

    def sharing(self, name: Piece) -> list[Piece]:
        """The items of its list that share a figure with a name: those that no figure or bracket parts from it."""
        breaks = [each.at for each in self.pieces if each.figure or each.text == "("]
        spans = ((each, sorted((each.at, name.at))) for each in self.run_of(name))
        return [each for each, (start, end) in spans if not any(start < at < end for at in breaks)]

    def is_denied(self, one: Piece, other: Piece | None = None) -> bool:
        """Whether a word such as "not" or "unlike" stands in the clause of either, or between them."""
        first, last = sorted((one, other or one), key=lambda piece: piece.at)
        around = [*self.clause_of(first), *self.between(first, last), *self.clause_of(last)]
        return says(around, "not", "spared")

    def joint(self, one: Piece, other: Piece) -> str | None:
        """ "and" or "," where two pieces are joined as items of a list. A bracket after the first doesn't count."""
        gap = self.between(one, other)
        if gap and gap[0].text == "(":
            gap = gap[next((at for at, each in enumerate(gap) if each.text == ")"), len(gap)) + 1 :]
        if len(gap) > 3 or not all(each.text in ",/&+" or each.senses & {"and", "the"} for each in gap):
            return None
        if says(gap, "and") or any(each.text in "&+" for each in gap):
            return "and"
        return "," if any(each.is_mark for each in gap) else None


def says(pieces: Sequence[Piece], *senses: str) -> bool:
    return any(not piece.senses.isdisjoint(senses) for piece in pieces)


def read(passages: Sequence[Passage], evidence: Evidence) -> list[ReplyClaim]:
    reader = _PieceFinder(evidence, " ".join(passage.text for passage in passages))
    claims = {passage: ReplyClaim(passage, reader.pieces_of(passage)) for passage in passages}
    previous, loose_items = None, list[ReplyClaim]()
    for passage, claim in claims.items():
        above = passage.parent
        if passage.kind in ("item", "row"):
            claim.siblings = claims[above].items if above else loose_items
            claim.siblings.append(claim)
        elif not above:
            loose_items = []
        for piece in claim.pieces if passage.cells else ():
            # A first column may just number the rows.
            if piece.start == passage.cells[0][0] and piece.text == str(len(claim.siblings)):
                piece.figure = None
        claim.runs = _runs(claim, evidence)
        _number_clauses(claim)
        above = above.parent if above and above.kind == "titles" else above
        claim.parent = claims[above] if above else None
        claim.earlier = previous.names if previous and passage.kind == "prose" else []
        previous = claim if passage.kind in ("prose", "item") else None
    return list(claims.values())


def _runs(claim: ReplyClaim, evidence: Evidence) -> list[list[Piece]]:
    runs, waiting = [], list(claim.names)
    while waiting:
        run, joint = [waiting.pop(0)], None
        for name in waiting:
            if joint != "and" and evidence.are_alike(run[-1].term, name.term) and claim.joint(run[-1], name):
                joint = claim.joint(run[-1], name)
                run.append(name)
        # In "if a fails, b stops", the comma ends a clause.
        goes_on = any(each.is_word and not each.senses for each in claim.pieces[run[-1].at + 1 :][:1])
        if len(run) == 2 and goes_on and any(each.text == "," for each in claim.between(*run)):
            run.pop()
        waiting = [name for name in waiting if name not in run]
        runs.append(run)
    return runs


def _number_clauses(claim: ReplyClaim) -> None:
    """A bracket is a clause within another, and the commas of a list end none."""
    open_clauses, neighbours = [0], [pair for run in claim.runs for pair in pairwise(run)]
    for piece in claim.pieces:
        is_in_a_list = any(a.at < piece.at < b.at and a.clause == open_clauses[-1] for a, b in neighbours)
        if piece.text == "(":
            open_clauses.append(piece.at + 1)
        elif piece.text == ")" and len(open_clauses) > 1:
            open_clauses.pop()
        elif piece.is_mark and piece.text in ",;:|—–-" and not is_in_a_list:
            open_clauses[-1] = piece.at + 1
        piece.clause = open_clauses[-1]


class _PieceFinder:
    def __init__(self, evidence: Evidence, reply: str) -> None:
        self._evidence = evidence
        self._held = evidence.aliases | {term: term for term in evidence.spellings}
        self._asked = f" {' '.join(plain_words(evidence.question))} "
        # A person is often called by one of two names, and a code by what the reply says that it stands for.
        names = [(evidence.spellings[term], term) for term in evidence.labels if term.count(" ") == 1]
        parts = [(part, term) for name, term in names if name.istitle() for part in name.split()]
        parts += [
            (name, term_of(code)) for name, code in _GLOSS.findall(reply) if term_of(code) in evidence.labels
        ]
        uses = Counter(part for part, _ in set(parts))
        self._nicknames = {part: term for part, term in parts if uses[part] == 1 and len(part) > 2}

    def pieces_of(self, passage: Passage) -> list[Piece]:
        pieces, rest = list[Piece](), passage.text
        for find in (partial(_marks, pattern=ARROW), self._names, _figures, _marks, _words):
            for piece in list(find(rest)):
                end = piece.start + len(piece.text)
                if "\0" not in rest[piece.start : end]:
                    rest = blanked(rest, piece.start, end)
                    pieces.append(piece)
        for piece in pieces if passage.cells else ():
            # A column's title says what its cells are, and claims nothing itself.
            if not any(start <= piece.start < end for start, end in passage.cells):
                piece.term, piece.labels, piece.figure = "", frozenset(), None
        pieces.sort(key=lambda piece: piece.start)
        _give_senses(pieces)
        # An adverb may split a phrase: "depends directly on".
        _give_senses([each for each in pieces if not each.senses & {"direct", "indirect"}])
        for at, piece in enumerate(pieces):
            piece.at, lead = at, [each for each in pieces[max(0, at - 2) : at] if "the" not in each.senses]
            piece.bound = says(lead[-1:], "over") - says(lead[-1:], "under")
        return pieces

    def _names(self, text: str) -> Iterator[Piece]:
        """The longest first, and of those the surest, since only the first of two that overlap is kept."""
        view, found = self._evidence.view, []
        for held in find_names(text, self._look_up, most_words=_LONGEST_NAME, inside_words=True):
            term = held.matches[0]
            found.append(
                Piece(held.start, held.written, term, frozenset(self._evidence.labels.get(term, ())))
            )
        for real in find_names(text, view.lookup):
            [ref] = view.reader.identify(real.matches[:1])
            # "Once" may open a sentence, and "is stream" isn't the package `is-stream`.
            is_prose = not real.start and real.written.isalpha() and real.written != ref.name
            is_prose |= " " in real.written and " " not in ref.name and real.written.islower()
            if not (is_prose or _is_numeric(real.written)) and _is_spelt_like(
                real.written, ref.name, ref.key
            ):
                is_known = term_of(ref.name) in self._held or self._is_asked(real.written)
                term = term_of(ref.name) if is_known else ""
                found.append(Piece(real.start, real.written, term, frozenset([ref.label])))
        compounds = [
            (a, b) for a, b in word_spans(text) if self._is_one_name(text[a:b], text[b : b + 1] == "`")
        ]
        pairs = ((one[0], other[1]) for one, other in pairwise(word_spans(text)))
        compounds += (span for span in pairs if self._nicknames.keys() >= set(text[slice(*span)].split()))
        for start, end in (*(each.span() for each in _ADDRESS.finditer(text)), *compounds):
            found.append(Piece(start, word := text[start:end], term_of(word) if self._is_asked(word) else ""))
        yield from sorted(found, key=lambda piece: -len(piece.text))

    def _is_asked(self, written: str) -> bool:
        return f" {' '.join(plain_words(written))} " in self._asked

    def _look_up(self, phrases: list[str]) -> list[list[str]]:
        def terms_for(phrase: str) -> list[str]:
            term = self._held.get(term_of(phrase))
            if term is None or _is_numeric(phrase):
                return [self._nicknames[phrase]] if phrase in self._nicknames else []
            is_an_alias = term != term_of(phrase)
            return [term] if is_an_alias or _is_spelt_like(phrase, self._evidence.spellings[term]) else []

        return list(map(terms_for, phrases))

    def _is_one_name(self, word: str, is_code: bool) -> bool:
        """Such as `fraud-api`, `a_b` or `INC-7`, unlike `JFK-LHR`, `tier-1`, `4-hop`, `40k` and `on-call`."""
        first, *rest = re.split("[-/:=+*~]", word := word.strip("_"))
        if "_" in word or re.fullmatch(r"(?=.*\d)[\da-f]*[a-f][\da-f]*", word):
            return True
        if first[:1].isdigit() or "/" in word or first.casefold() in small_words().values["numbers"]:
            return False
        if rest and first.casefold() in small_words().values["places"] and small_words().senses_of(rest):
            return False
        if not rest:
            return bool(re.search(r"\d", word))
        if all(term_of(part) in self._held for part in (first, *rest)):
            return False
        if rest[-1].isdigit():
            return stem(first.casefold()) not in self._evidence.words
        return len(first) > 2 and (is_code or not rest[-1].endswith(("ed", "ing")))


def _give_senses(pieces: list[Piece]) -> None:
    forms = [each.text.casefold() if each.is_word else "" for each in pieces]
    for at, size in product(range(len(pieces)), range(1, _LONGEST_PHRASE + 1)):
        senses = small_words().senses_of(forms[at : at + size])
        for each in pieces[at : at + size]:
            each.senses |= senses


def _figures(text: str) -> Iterator[Piece]:
    return (Piece(each.start, each.written, figure=each) for each in figures_in(text))


def _marks(text: str, pattern: re.Pattern[str] = _MARK) -> Iterator[Piece]:
    return (Piece(each.start(), each[0], is_mark=True) for each in pattern.finditer(text))


def _words(text: str) -> Iterator[Piece]:
    """Capitalised words that follow one another are one piece, as they may be one name."""
    spans = word_spans(text.replace("_", " "), inside_words=True)
    for is_capitalised, group in groupby(spans, key=lambda span: text[slice(*span)].istitle()):
        stretch = list(group)
        stretch = stretch[1:] if re.search(r"(^|[:|.!?—–\"-])[^\w\0]*$", text[: stretch[0][0]]) else stretch
        if (
            is_capitalised
            and stretch
            and re.fullmatch(r"[\w ]+", name := text[stretch[0][0] : stretch[-1][1]])
        ):
            yield Piece(stretch[0][0], name)
    yield from (Piece(start, text[start:end]) for start, end in spans)


def _is_numeric(text: str) -> bool:
    return not any(map(str.isalpha, text)) and len(text.strip("#.)")) < 7 and not re.match(r"0\d", text)


def _is_spelt_like(written: str, name: str, key: str = "") -> bool:
    """Letter case makes no difference, except to a short name: the airport ARE isn't in "they are"."""
    return (
        written in (name, key)
        or len(name) > 4
        or (len(name) > 2 and name.islower() and not written.isupper())
    )
