"""Finds the graph's names in a question."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hopline.core.names import NodeRef
from hopline.engines.reader import Reader
from hopline.questions.language.lexicon import Lexicon, grammar_kind, is_everyday
from hopline.questions.language.terms import Span, is_number, parts_of
from hopline.text.words import Word

_LONGEST_NAME = 16
_QUOTED = re.compile(r"""(?<!\w)(?:"([^"]+)"|“([^”]+)”|`([^`]+)`|«([^»]+)»|['‘](.+?)['’](?!\w))""")


@dataclass(frozen=True)
class Mention:
    span: Span
    text: str
    refs: tuple[NodeRef, ...]
    """What it can mean, by id. There is nothing for a name that the graph lacks."""
    certain: bool = False
    """False where the words could as well be ordinary ones, as "down" could in a graph with such a node."""

    @property
    def labels(self) -> frozenset[str]:
        return frozenset(ref.label for ref in self.refs)


def mentions_in(reader: Reader, question: str, words: Sequence[Word], lexicon: Lexicon) -> list[Mention]:
    """Quoted text and the graph's names, in order. None lies inside a longer one that is certain."""
    quoted = set(_quoted(question, words))
    plain = {
        Span(first, last)
        for first in range(len(words))
        for last in range(first + 1, min(first + _LONGEST_NAME, len(words)) + 1)
    }
    spans = sorted(quoted | plain, key=lambda span: (span not in quoted, span.first - span.last, span.first))
    texts = [text_of(question, words, span) for span in spans]
    found: list[Mention] = []
    for span, text, nodes in zip(spans, texts, reader.lookup(texts), strict=True):
        if not len(nodes) and span not in quoted:
            continue
        refs = _meant(text, reader.identify(nodes) if len(nodes) else [])
        forms = [word.form for word in words[span.first : span.last]]
        if span in quoted:
            found.append(Mention(span, text, refs, certain=True))
        elif _could_be_a_name(text, forms, refs) and not any(
            m.certain and m.span.overlaps(span) for m in found
        ):
            found.append(Mention(span, text, refs, _is_certain(text, forms, refs, lexicon, span)))
    return sorted(found, key=lambda mention: mention.span)


def text_of(question: str, words: Sequence[Word], span: Span) -> str:
    return question[words[span.first].start : words[span.last - 1].end]


def is_ordinary(form: str, lexicon: Lexicon) -> bool:
    return all(
        lexicon.knows(part)
        or is_everyday(part)
        or is_number(part)
        or (not any(map(str.isalnum, part)) and part.isascii())
        or part == "'s"
        for part in parts_of(form, lexicon)
    )


def _quoted(question: str, words: Sequence[Word]) -> list[Span]:
    spans = []
    for match in _QUOTED.finditer(question):
        start, end = match.span(match.lastindex or 0)
        if inside := [at for at, word in enumerate(words) if start <= word.start and word.end <= end]:
            spans.append(Span(inside[0], inside[-1] + 1))
    return spans


def _meant(text: str, refs: Sequence[NodeRef]) -> tuple[NodeRef, ...]:
    by_id = [ref for ref in refs if ref.id == text]
    return tuple(sorted(by_id or refs, key=lambda ref: ref.id))


def _is_exact(text: str, refs: Sequence[NodeRef]) -> bool:
    return any(text in (ref.name, ref.key, ref.id) for ref in refs)


def _could_be_a_name(text: str, forms: Sequence[str], refs: Sequence[NodeRef]) -> bool:
    """Many airport codes are words, so "the" and "for" are names only if written as the graph has them."""
    if any(form in ("-", "_", "–", "—") for form in (forms[0], forms[-1])) or all(map(grammar_kind, forms)):
        return _is_exact(text, refs)
    return True


def _is_certain(
    text: str, forms: Sequence[str], refs: Sequence[NodeRef], lexicon: Lexicon, span: Span
) -> bool:
    if not all(is_ordinary(form, lexicon) for form in forms):
        return True
    # Nobody writes an ordinary word as "Data Platform" or "data-platform" by chance.
    marked = (text != text.lower() and span.first > 0 and text != "I") or ("-" in text and len(forms) == 1)
    return marked and _is_exact(text, refs)
