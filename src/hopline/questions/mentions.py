"""The names in a question: those that the graph has, and quoted text, files and commits, which it may not."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from hopline.core.names import NodeRef, fold
from hopline.core.results import Unresolved
from hopline.questions.language.lexicon import Lexicon, grammar_kind, is_everyday
from hopline.questions.language.terms import Span, is_number, parts_of
from hopline.text.name_finder import find_names
from hopline.text.words import Word
from hopline.traversal.view import View

Form = Literal["name", "file", "commit", "advisory"]

_LONGEST_NAME = 16
_SERVICE = "Service"
_PACKAGE = "Package"
_BEFORE_A_PACKAGE = re.compile(r"(ship|contain|bundle|include|use|package|library)s?")
_MOST_WORDS_RESPELT = 4
_SPLIT_LENGTHS = range(6, 24)
_QUOTES = ('"([^"]+)"', "“([^”]+)”", "`([^`]+)`", "«([^»]+)»", r"['‘](.+?)['’](?!\w)")
_QUOTED = re.compile(rf"(?<!\w)(?:{'|'.join(_QUOTES)})")
_FORMS: dict[Form, re.Pattern[str]] = {
    "advisory": re.compile(r"(?i)(?:CVE|GHSA|PYSEC|RUSTSEC|GO|OSV)-\w{4}-[\w-]+"),
    "commit": re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{7,40}|HEAD(?:[~^]\d*)?"),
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

    @property
    def labels(self) -> frozenset[str]:
        return frozenset(ref.label for ref in self.refs)

    @property
    def form(self) -> Form:
        """What its spelling shows it to be. A package called `chart.js` is no file."""
        forms = (form for form, pattern in _FORMS.items() if pattern.fullmatch(self.text))
        form: Form = "commit" if self.labels == {"Change"} else next(forms, "name")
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
            found.append(Mention(span, name.written, refs, certain, respelt=name.matches[0][1]))
    if _SERVICE in view.schema.labels:
        found = [each for each in found if not _is_a_package_by_chance(each, found, words)]
    found += _files_and_commits(question, words, found)
    return sorted(found, key=lambda mention: mention.span)


def _is_a_package_by_chance(mention: Mention, found: Sequence[Mention], words: Sequence[Word]) -> bool:
    """Lock files hold packages called `which`, `once` and `open`, which a question about a service doesn't mean."""
    first = mention.span.first
    if (
        mention.certain
        or mention.labels != {_PACKAGE}
        or (first and _BEFORE_A_PACKAGE.fullmatch(words[first - 1].form))
    ):
        return False
    return bool(grammar_kind(words[first].form)) or any(_SERVICE in each.labels for each in found)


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
    """For each phrase, the nodes that it names, each with whether that took another spelling."""
    has_services = _SERVICE in view.schema.labels
    others = {phrase: list(_respellings(phrase)) if has_services else [] for phrase in phrases}
    texts = list(dict.fromkeys([*phrases, *(each for spellings in others.values() for each in spellings)]))
    refs = {
        text: view.reader.identify(nodes)
        for text, nodes in zip(texts, view.lookup(texts), strict=True)
        if len(nodes)
    }

    def matches(phrase: str) -> list[tuple[NodeRef, bool]]:
        respelt = {ref for each in others[phrase] for ref in refs.get(each, ()) if ref.label == _SERVICE}
        if phrase in refs and not (respelt and all(ref.label == _PACKAGE for ref in refs[phrase])):
            return [(ref, False) for ref in refs[phrase]]
        return [(ref, True) for ref in sorted(respelt)]

    return list(map(matches, phrases))


def _respellings(phrase: str) -> Iterator[str]:
    """People put spaces where they like in a service's name, and add or drop the word "service"."""
    parts = fold(phrase).split()
    if not parts or len(parts) > _MOST_WORDS_RESPELT or grammar_kind(parts[0]) or grammar_kind(parts[-1]):
        return
    joined = "".join(parts)
    yield joined
    if len(parts) == 1 and len(joined) in _SPLIT_LENGTHS:
        yield from (f"{joined[:at]} {joined[at:]}" for at in range(2, len(joined) - 1))
    bare = re.sub(" ?(?:service|svc)$", "", " ".join(parts))
    if bare:
        yield from (f"{bare} service", f"{bare.replace(' ', '')}service")
    if bare and " " not in phrase:
        yield bare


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
