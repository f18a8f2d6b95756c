"""A question as terms: names, numbers, words of grammar, and phrases with their senses."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hopline.questions.language.amounts import NUMBER_WORDS
from hopline.questions.language.asked_periods import unit_of_time
from hopline.questions.language.lexicon import Lexicon, Phrase, WordDirection, grammar_kind, roots
from hopline.text.words import Word, is_gerund, is_participle, spaced, stem, words_in

_NUMBER = re.compile(r"\d{1,3}(,\d{3})+|\d{1,15}(\.\d+)?")
SHORT_LENGTH = re.compile(r"(\d{1,5})(m|mins?|h|hrs?)")
_GENERATIONS = re.compile(r"grand-?((?:parent|father|mother|son|daughter|kid)s?|child(?:ren)?)")
_FELLOWS = re.compile(r"co-(\w{4,})|co(star\w*|author\w*|writers?)|(team|class|club|band)-?mates?")
_IN_FULL = {"sev": "severity"}
_CONTRACTED = ("question", "that", "pronoun", "filler")
_BEFORE_A_FIGURE = ("total", "combined", "average", "mean", "avg", "much", "most", "least", "longest")
_BEFORE_A_COUNT = frozenset({"exactly", "only", "just", "than", "least", "most", "with"})
_BEFORE_A_LENGTH = frozenset({"than", "least", "most", "over", "under"})
_BETWEEN_VERB_AND_PARTICLE = ("it", "them")


class Span(NamedTuple):
    """Words from `first` up to, and without, `last`."""

    first: int
    last: int

    def overlaps(self, other: Span) -> bool:
        return self.first < other.last and other.first < self.last


@dataclass(frozen=True, eq=False)
class Term:
    kind: str
    """`name`, `number`, `content`, `unknown`, `possessive`, `comma`, or a kind of the lexicon's."""
    text: str
    span: Span
    forms: tuple[str, ...] = ()
    senses: Mapping[str, WordDirection] = field(default_factory=dict)
    """The lexicon's senses, and the term's own stems after `=`."""

    @property
    def form(self) -> str:
        return " ".join(self.forms)

    @property
    def meaningful(self) -> bool:
        return self.kind in ("content", "unknown")

    @property
    def participle(self) -> bool:
        return bool(self.forms) and is_participle(self.forms[0])

    @property
    def gerund(self) -> bool:
        return bool(self.forms) and is_gerund(self.forms[0])

    @property
    def is_a_noun(self) -> bool:
        """Whether it names one end of a relation, as "director" does."""
        return any(turn.noun and not turn.verb for turn in self.senses.values())

    @property
    def number(self) -> int | float:
        digits = str(NUMBER_WORDS.get(self.form, self.form)).replace(",", "")
        return float(digits) if "." in digits else int(digits)

    def means(self, *senses: str) -> bool:
        return any(sense in self.senses for sense in senses)


NOTHING = Term("edge", "", Span(0, 0))


class Terms(list[Term]):
    def at(self, place: int) -> Term:
        """The term there, or one that is nothing past either end."""
        return self[place] if 0 <= place < len(self) else NOTHING

    def places(self, kind: str) -> list[int]:
        return [at for at, term in enumerate(self) if term.kind == kind]

    def next(self, place: int, step: int, over: Collection[str] = ()) -> int:
        """The nearest place on one side whose kind is not among those to pass over."""
        place += step
        while self.at(place).kind in over:
            place += step
        return place


def terms_of(text: str, words: Sequence[Word], names: Collection[Span], lexicon: Lexicon) -> Terms:
    """The terms, given which words are names. Words that only pad the question out are left out."""
    pieces = _pieces(text, words, names, lexicon)
    terms, at = Terms(), 0
    while at < len(pieces):
        taken, between, phrases = _longest_phrase(pieces, at, lexicon)
        if _counts_one(pieces, at):
            terms.append(replace(pieces[at], kind="number", forms=("1",)))
        elif phrases:
            terms += [_phrase_term(taken, phrases, lexicon, pieces[at + 1 : at + 2]), *between]
        else:
            terms.append(_lone_term(pieces[at], terms.at(len(terms) - 1), lexicon))
        at += max(1, len(taken) + len(between))
    # An aside such as "what relies, exactly, on X" takes its commas with it.
    kept = Terms(term for term in terms if term.kind != "filler")
    return Terms(
        term
        for at, term in enumerate(kept)
        if term.kind != "comma" or "comma" not in (kept.at(at - 1).kind, kept.at(at + 1).kind)
    )


def terms_of_identifier(identifier: str, lexicon: Lexicon) -> Terms:
    text = spaced(identifier)
    return terms_of(text, words_in(text), (), lexicon)


def is_number(form: str) -> bool:
    return form in NUMBER_WORDS or bool(_NUMBER.fullmatch(form))


def parts_of(form: str, lexicon: Lexicon) -> list[str]:
    """`on-call`, `unowned`, `grandson` and `teammate` are two words. `user-service` is one, and most likely a name."""
    if form.startswith("un") and form.endswith("ed") and not lexicon.knows(form) and lexicon.knows(form[2:]):
        return ["not", form[2:]]
    if (found := _GENERATIONS.fullmatch(form)) and not lexicon.in_schema(form):
        return ["parent" if found[1].startswith(("parent", "father", "mother")) else "child", found[1]]
    if (found := _FELLOWS.fullmatch(form)) and not lexicon.in_schema(form):
        shared = found[found.lastindex or 0]
        if lexicon.knows(shared):
            return ["same", shared]
    if (found := re.fullmatch(r"([a-z]{3,})(\d)", form)) and lexicon.in_schema(
        word := _IN_FULL.get(found[1], found[1])
    ):
        return [word, found[2]]
    if form in _IN_FULL and lexicon.in_schema(_IN_FULL[form]):
        return [_IN_FULL[form]]
    if found := SHORT_LENGTH.fullmatch(form):
        return [found[1], found[2]]
    parts = re.split("[-_]", form)
    if len(parts) == 1 or not all(parts):
        return [form]
    listed = any(phrase.fits(parts) for phrase in lexicon.starting(parts[0]))
    measured = len(parts) == 2 and (
        (is_number(parts[0]) and lexicon.knows(parts[1]))
        or (lexicon.in_schema(parts[0]) and is_number(parts[1]))
    )
    phrasal = len(parts) == 2 and is_participle(parts[0]) and grammar_kind(parts[1]) == "preposition"
    return parts if listed or measured or phrasal or parts[0] in ("most", "non", "first", "one") else [form]


def _pieces(text: str, words: Sequence[Word], names: Collection[Span], lexicon: Lexicon) -> list[Term]:
    starts = {span.first: span for span in names}
    pieces, at = [], 0
    while at < len(words):
        span = starts.get(at, Span(at, at + 1))
        typed = text[words[at].start : words[span.last - 1].end]
        if at in starts:
            pieces.append(Term("name", typed, span))
        elif typed in ("IT", "US") and not text.isupper():
            pieces.append(Term("code", typed, span, (words[at].form,)))
        else:
            length = _as_a_length(words, at, lexicon)
            parts = length or parts_of(words[at].form, lexicon)
            pieces += (
                Term("word", typed if length or len(parts) == 1 else part, span, (lexicon.corrected(part),))
                for part in parts
            )
        at = span.last
    return pieces


def _as_a_length(words: Sequence[Word], at: int, lexicon: Lexicon) -> list[str]:
    """In "total downtime" and "the most downtime", it stands for how long the incidents lasted."""
    before = words[at - 1].form if at else ""
    if words[at].form != "downtime" or before not in _BEFORE_A_FIGURE:
        return []
    if any(word.form in ("would", "will", "if") for word in words):
        return []  # It hasn't happened.
    has_its_label = any(stem(word.form) == stem("incident") for word in words)
    length = next(filter(lexicon.in_schema, ("downtime", "duration", "minutes")), "duration")
    return ["sum"] * (before in ("much", "most", "least")) + ["incident"] * (not has_its_label) + [length]


def _counts_one(pieces: Sequence[Term], at: int) -> bool:
    """As "one" does in "exactly one owner" and "an" in "over an hour". "Which one" and "the only one" don't."""
    before = [piece.form for piece in pieces[max(at - 2, 0) : at]]
    if pieces[at].form in ("a", "an", "one") and any(
        unit_of_time(each.form) for each in pieces[at + 1 : at + 2]
    ):
        return not _BEFORE_A_LENGTH.isdisjoint(before[-1:])
    is_before_a_noun = any(
        each.kind == "word" and not grammar_kind(each.form) for each in pieces[at + 1 : at + 2]
    )
    return (
        pieces[at].form == "one"
        and is_before_a_noun
        and "the" not in before
        and not _BEFORE_A_COUNT.isdisjoint(before[-1:])
    )


def _longest_phrase(
    pieces: Sequence[Term], at: int, lexicon: Lexicon
) -> tuple[list[Term], list[Term], list[Phrase]]:
    """The words of the longest phrase here, any object that stands among them, and the entries that fit."""
    best: tuple[list[Term], list[Term], list[Phrase]] = ([], [], [])
    if pieces[at].kind != "word":
        return best
    gap = _object_after(pieces, at)
    for phrase in lexicon.starting(pieces[at].form):
        for skipped in dict.fromkeys((0, gap if _splits(phrase) else 0)):
            taken = [pieces[at], *pieces[at + 1 + skipped : at + skipped + len(phrase.forms)]]
            if len(taken) >= len(best[0]) and phrase.fits([piece.form for piece in taken]):
                between = [_object_term(piece) for piece in pieces[at + 1 : at + 1 + skipped]]
                best = (taken, between, [*best[2], phrase] if len(taken) == len(best[0]) else [phrase])
    return best


def _splits(phrase: Phrase) -> bool:
    """Whether an object can stand inside it, as in "pull X in" but not in "use X in"."""
    particles = ("in", "down", "out", "off", "up", "offline", "away", "over", "back")
    return (
        phrase.kind == "content"
        and len(phrase.forms) == 2
        and (
            phrase.forms[0] == "not" or (phrase.forms[1] in particles and not phrase.forms[0].endswith("ed"))
        )
    )


def _object_after(pieces: Sequence[Term], at: int) -> int:
    """How many of the next pieces make up an object such as "it" or "the kafka cluster"."""
    shape = "".join(
        "n" if piece.kind == "name" or piece.form in _BETWEEN_VERB_AND_PARTICLE
        else "d" if piece.form in ("the", "our")
        else "p" if grammar_kind(piece.form) or piece.form in ("down", "offline", "away")
        else "w"
        for piece in pieces[at + 1 : at + 5]
    )  # fmt: skip
    found = re.match("dnw(?=p)|d?n", shape)
    return found.end() if found else 0


def _object_term(piece: Term) -> Term:
    return piece if piece.kind == "name" else replace(piece, kind=grammar_kind(piece.form) or "filler")


def _phrase_term(
    taken: Sequence[Term], phrases: Sequence[Phrase], lexicon: Lexicon, after: Sequence[Term]
) -> Term:
    forms = tuple(piece.form for piece in taken)
    senses: dict[str, WordDirection] = {}
    for phrase in phrases:
        for sense, turn in phrase.senses.items():
            known = senses.get(sense, WordDirection())
            senses[sense] = WordDirection(known.verb or turn.verb, known.noun or turn.noun)
    kind = next((phrase.kind for phrase in phrases if phrase.kind != "content"), "content")
    # The graph's own words are never padding, and "called by" is no name.
    if kind == "filler" and len(forms) == 1 and lexicon.in_schema(forms[0]) and stem(forms[0]) != "nam":
        kind = "content"
    if forms == ("total",) and any(lexicon.in_schema(piece.form) for piece in after):
        kind = "content"
    if forms == ("called",) and not any(piece.kind == "name" for piece in after):
        kind = "content"
    span = Span(taken[0].span.first, taken[-1].span.last)
    return Term(kind, " ".join(piece.text for piece in taken), span, forms, _own_senses(forms) | senses)


def _lone_term(piece: Term, before: Term, lexicon: Lexicon) -> Term:
    form = piece.form
    if piece.kind == "name":
        return piece
    if piece.kind == "code":
        return replace(piece, kind="unknown")
    if form == "'s":
        is_verb = before.kind in _CONTRACTED
        return replace(piece, kind="be" if is_verb else "possessive")
    if (
        form in ("'", "’")
        and before.kind != "edge"
        and before.text.endswith("s")
        and before.span.last == piece.span.first
    ):
        return replace(piece, kind="possessive")
    if is_number(form):
        return replace(piece, kind="number")
    if not any(map(str.isalnum, form)):
        return replace(piece, kind="comma" if form == "," else "filler")
    return replace(
        piece, kind="content" if lexicon.knows(form) else "unknown", senses=_own_senses(piece.forms)
    )


def _own_senses(forms: Sequence[str]) -> dict[str, WordDirection]:
    kept = forms[:1] if len(forms) == 2 and grammar_kind(forms[1]) else forms
    own = {"=" + " ".join(map(stem, kept)): WordDirection(1, 1)}
    if len(kept) == 1:
        own |= {f"={root}": WordDirection(0, turn) for root, turn in roots(kept[0]).items()}
    return own
