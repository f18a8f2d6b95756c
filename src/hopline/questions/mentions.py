"""The names in a question: those that the graph has, and quoted text, files and commits, which it may not."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from hopline.core.names import NodeRef
from hopline.core.results import Unresolved
from hopline.questions.language.lexicon import Lexicon, grammar_kind, is_everyday
from hopline.questions.language.terms import Span, is_number, parts_of
from hopline.questions.short_names import short_names_in
from hopline.sources.vocabulary import CHANGE, PACKAGE, PLUMBING, SERVICE
from hopline.text.name_finder import find_names
from hopline.text.words import Word
from hopline.traversal.view import View

Form = Literal["name", "file", "commit", "advisory", "release"]

BACKGROUND = PLUMBING | {PACKAGE}
"""The labels that a question about services seldom means."""

_LONGEST_NAME = 16
_QUOTES = ('"([^"]+)"', "“([^”]+)”", "`([^`]+)`", "«([^»]+)»", r"['‘](.+?)['’](?!\w)")
_QUOTED = re.compile(rf"(?<!\w)(?:{'|'.join(_QUOTES)})")
_FORMS: dict[Form, re.Pattern[str]] = {
    "advisory": re.compile(r"(?i)(?:CVE|GHSA|PYSEC|RUSTSEC|GO|OSV)-\w{4}-[\w-]+"),
    "commit": re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{7,40}|HEAD(?:[~^]\d*)?"),
    "release": re.compile(r"pkg:\S+|\S+(?:@|==)v?\d\S*"),
    "file": re.compile(r"[\w.-]{2,}/[\w./-]{3,}|[\w-]{2,}\.[a-z]{1,10}|Dockerfile"),
}


@dataclass(frozen=True)
class Mention:
    span: Span
    text: str
    refs: tuple[NodeRef, ...]
    """What it can mean, by id. There is nothing for a name that the graph lacks."""
    certain: bool = False
    """False where the words could as well be ordinary ones, as "down" could in a graph with such a node."""
    respelt: bool = False
    """The graph writes it another way, as `cartservice` for "cart service" or "cart"."""
    in_background: bool = False
    """In a graph of services, it means only packages or plumbing, whose names may be any word: `once`, `debug`."""

    @property
    def labels(self) -> frozenset[str]:
        return frozenset(ref.label for ref in self.refs)

    @property
    def form(self) -> Form:
        """What its spelling shows it to be. A package called `chart.js` is no file."""
        forms = (form for form, pattern in _FORMS.items() if pattern.fullmatch(self.text))
        form: Form = "commit" if self.labels == {CHANGE} else next(forms, "name")
        return "name" if form == "file" and self.refs else form


def mentions_in(view: View, question: str, words: Sequence[Word], lexicon: Lexicon) -> list[Mention]:
    """In order. None overlaps one that is quoted, or a longer one that is certain."""
    quoted = _quoted(question, words)
    found: list[Mention] = []
    span: Span | None
    for span, nodes in zip(
        quoted, view.lookup([text_of(question, words, each) for each in quoted]), strict=True
    ):
        text = text_of(question, words, span)
        found.append(
            Mention(span, text, _meant(text, view.reader.identify(nodes) if len(nodes) else []), True)
        )
    names = find_names(question, partial(_lookup, view), most_words=_LONGEST_NAME, nested=True)
    for name in sorted(names, key=lambda name: name.start - name.end):
        span = _span_of(words, name.start, name.end)
        if span is None or any(each.certain and each.span.overlaps(span) for each in found):
            continue
        forms = [word.form for word in words[span.first : span.last]]
        refs = _meant(name.written, [ref for ref, _ in name.matches])
        is_exact = any(name.written in (ref.name, ref.key, ref.id) for ref in refs)
        # Many airport codes are words, so "the" and "for" are names only if written as the graph has them.
        if is_exact or not all(map(grammar_kind, forms)):
            certain = (is_exact and _stands_out(name.written, span)) or not all(
                is_ordinary(form, lexicon) for form in forms
            )
            in_background = SERVICE in view.schema.labels and all(ref.label in BACKGROUND for ref in refs)
            # "debug 4.3" is a name and a version.
            if not (in_background and " " in name.written):
                found.append(Mention(span, name.written, refs, certain, name.matches[0][1], in_background))
    found += _files_and_commits(question, words, found)
    return sorted(found, key=lambda mention: mention.span)


def meant_by(mention: Mention, labels: Collection[str] = ()) -> NodeRef | None:
    """The one entity that it means, where these labels are wanted. An exact spelling wins."""
    fitting = [ref for ref in mention.refs if not labels or ref.label in labels]
    fitting = [ref for ref in fitting if mention.text in (ref.name, ref.key)] or fitting
    return fitting[0] if len(fitting) == 1 else None


def argument_for(view: View, mention: Mention, labels: Collection[str] = ()) -> str:
    """The plainest text that resolves to what was meant, or else what was typed, for the tool to refuse."""
    if (ref := meant_by(mention, labels)) is None:
        return mention.text
    try:
        return ref.name if view.resolve(ref.name).ref == ref else ref.id
    except Unresolved:
        return ref.id


def text_of(question: str, words: Sequence[Word], span: Span) -> str:
    return question[words[span.first].start : words[span.last - 1].end]


def is_ordinary(form: str, lexicon: Lexicon) -> bool:
    def is_a_word(part: str) -> bool:
        is_a_mark = part == "'s" or (part.isascii() and not any(map(str.isalnum, part)))
        return is_a_mark or is_number(part) or lexicon.knows(part) or is_everyday(part)

    return all(map(is_a_word, parts_of(form, lexicon)))


def _lookup(view: View, phrases: list[str]) -> list[list[tuple[NodeRef, bool]]]:
    """For each phrase, the nodes that it names, each with whether that took a short name."""
    short_names = short_names_in(view.reader)

    def matches(phrase: str, refs: list[NodeRef]) -> list[tuple[NodeRef, bool]]:
        words = phrase.lower().split()
        is_a_clause = grammar_kind(words[0]) or grammar_kind(words[-1])
        if SERVICE not in view.schema.labels:
            return [(ref, False) for ref in refs]
        # A service outranks the Kubernetes objects and the packages that share its name.
        foremost = [(ref, False) for ref in refs if ref.label not in BACKGROUND]
        short = [] if is_a_clause else [(ref, True) for ref in short_names.meant_by(phrase)]
        return foremost or short or [(ref, False) for ref in refs if not is_a_clause]

    found = (view.reader.identify(nodes) if len(nodes) else [] for nodes in view.lookup(phrases))
    return list(map(matches, phrases, found))


def _span_of(words: Sequence[Word], start: int, end: int) -> Span | None:
    """None where the characters are only part of a word."""
    inside = [at for at, word in enumerate(words) if start <= word.start and word.end <= end]
    is_whole = inside and (words[inside[0]].start, words[inside[-1]].end) == (start, end)
    return Span(inside[0], inside[-1] + 1) if is_whole else None


def _quoted(question: str, words: Sequence[Word]) -> list[Span]:
    spans = []
    for match in _QUOTED.finditer(question):
        start, end = match.span(match.lastindex or 0)
        if inside := [at for at, word in enumerate(words) if start <= word.start and word.end <= end]:
            spans.append(Span(inside[0], inside[-1] + 1))
    return spans


def _files_and_commits(question: str, words: Sequence[Word], found: Sequence[Mention]) -> list[Mention]:
    taken = {at for each in found if each.certain for at in range(*each.span)}
    mentions = []
    for at, word in enumerate(words):
        # The dot of `.github/ci.yml` is a word of its own.
        dotted = word.start > 0 and question[word.start - 1] == "." and question[: word.start - 1][-1:] in " "
        mention = Mention(Span(at - dotted, at + 1), question[word.start - dotted : word.end], (), True)
        if at not in taken and mention.form != "name":
            mentions.append(mention)
    return mentions


def _meant(text: str, refs: Sequence[NodeRef]) -> tuple[NodeRef, ...]:
    by_id = [ref for ref in refs if ref.id == text]
    return tuple(sorted(by_id or refs, key=lambda ref: ref.id))


def _stands_out(text: str, span: Span) -> bool:
    """Nobody writes an ordinary word as "Data Platform" or "data-platform" by chance."""
    is_capitalised = text != text.lower() and span.first > 0 and text != "I"
    return is_capitalised or ("-" in text and span.last - span.first == 1)
