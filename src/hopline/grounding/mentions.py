"""Finds the names in a reply. Those that are accounted for are masked, so that rules can read the rest.

A mask is one private-use character, which `NAME` matches. "cart depends on cache" becomes "§ depends on §".
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from hopline.core.names import NodeRef
from hopline.engines.reader import Reader
from hopline.grounding.evidence import Evidence
from hopline.grounding.figures import MOMENT
from hopline.grounding.passages import Passage, Span
from hopline.grounding.words import TOKEN, is_generic, is_ordinary, key_of, listed_as

_FIRST_MASK = 0xF0000
NAME = "[\U000f0000-\U000ffffd]"
NAMES = rf"{NAME}(?:(?:,? (?:and|or|&) |, )(?:the )?{NAME})*"
"""One name, or a list of them."""

_LONGEST_LOOKUP = 8
_LONGEST_PUNCTUATED = 3
_LONGEST_NAME = 40
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.)\s+")


class Mention(NamedTuple):
    text: str
    key: str
    """The same for every way of writing one name."""
    is_entity: bool


class Stray(NamedTuple):
    """A real name that no result holds, at its place in a line's masked text."""

    span: Span
    ref: NodeRef


@dataclass
class Line:
    passage: Passage
    text: str = ""
    strays: list[Stray] = field(default_factory=list)

    def is_set_as(self, style: Literal["literal", "stressed"], word: str) -> bool:
        return any(
            self.passage.text[start:end].strip() == word for start, end in getattr(self.passage, style)
        )


@dataclass
class Reading:
    typed: bool
    lines: list[Line] = field(default_factory=list)
    mentions: dict[str, Mention] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @cached_property
    def sentences(self) -> list[str]:
        return [sentence for line in self.lines for sentence in sentences_of(line)]

    def mask(self, mention: Mention) -> str:
        mask = chr(_FIRST_MASK + len(self.mentions))
        self.mentions[mask] = mention
        return mask

    def named_in(self, text: str) -> list[Mention]:
        return [self.mentions[mask] for mask in re.findall(NAME, text)]

    def keys_in(self, text: str) -> set[str]:
        return {mention.key for mention in self.named_in(text)}

    def quoted(self, text: str) -> str:
        return '"' + re.sub(NAME, lambda found: self.mentions[found[0]].text, text).strip()[:120] + '"'


def sentences_of(line: Line) -> list[str]:
    return [" ".join(each.split()) for each in _SENTENCE_END.split(line.text) if each.strip()]


def read(passages: Sequence[Passage], evidence: Evidence, reader: Reader, *, typed: bool) -> Reading:
    tokens = [[found.span() for found in TOKEN.finditer(passage.text)] for passage in passages]
    phrases = {
        phrase: None
        for passage, spans in zip(passages, tokens, strict=True)
        for phrase in _phrases(passage.text, spans)
    }
    real = {
        key_of(phrase): min(reader.identify(nodes), key=lambda ref: (ref.name != phrase, ref.id))
        for phrase, nodes in zip(phrases, reader.lookup(list(phrases)), strict=True)
        if len(nodes)
    }
    scanner = _Scanner(evidence, real, Reading(typed))
    scanner.reading.lines = list(map(scanner.line, passages, tokens))
    return scanner.reading


def _phrases(text: str, spans: list[Span]) -> Iterator[str]:
    """Every run of a few words that could be a name, also with the marks that some names start or end with."""
    for at, (start, _) in enumerate(spans):
        for more, (_, end) in enumerate(spans[at : at + _LONGEST_LOOKUP]):
            phrase = text[start:end]
            words = phrase.split()
            if more > _LONGEST_PUNCTUATED and re.search(r"[,;.] ", phrase):
                break
            is_cut_from_prose = more and not listed_as("not_nouns").isdisjoint((words[0], words[-1]))
            if is_cut_from_prose or not any(map(str.isalpha, phrase)):
                continue
            yield phrase
            if text[start - 1 : start] == "@":
                yield f"@{phrase}"
            if more and text[end : end + 1] in (".", ")", "!"):
                yield text[start : end + 1]


class _Scanner:
    def __init__(self, evidence: Evidence, real: dict[str, NodeRef], reading: Reading) -> None:
        self._evidence, self._real, self.reading = evidence, real, reading
        longest = max((len(TOKEN.findall(key)) for key in (*evidence.names, *evidence.values)), default=0)
        self._longest = min(_LONGEST_NAME, max(longest, _LONGEST_LOOKUP))

    def line(self, passage: Passage, spans: list[Span]) -> Line:
        """The longest name at each place wins."""
        line, text, done = Line(passage), passage.text, 0
        for at, (start, _) in enumerate(spans):
            if start < done:
                continue
            for _, end in reversed(spans[at : at + self._longest]):
                phrase = text[start:end]
                if (found := self._known(phrase, line)) is not None:
                    line.text += text[done:start]
                    if isinstance(found, NodeRef):
                        line.strays.append(Stray((len(line.text), len(line.text) + len(phrase)), found))
                    line.text += phrase if isinstance(found, NodeRef) else self.reading.mask(found)
                    done = end
                    break
        line.text += text[done:]
        return line

    def _known(self, phrase: str, line: Line) -> Mention | NodeRef | None:
        """A mention to mask, a real name that no result holds, or neither."""
        evidence, key = self._evidence, key_of(phrase)
        ref = self._real.get(key)
        if key in evidence.names and (ref or phrase in evidence.strings or " " in key):
            return Mention(phrase, evidence.names[key], True) if self._is_a_use(phrase, line) else None
        if ref is None and " " in phrase and (run_on := key.replace(" ", "")) in evidence.names:
            return Mention(phrase, evidence.names[run_on], True)  # "The cart service" is cartservice.
        if ref is None:
            return Mention(phrase, key, False) if self._is_a_value(phrase, key) else None
        if any(phrase in texts for texts in (evidence.held, evidence.asked, evidence.searched)):
            is_named = phrase in (ref.name, ref.key) or not is_ordinary(phrase)
            return (
                Mention(phrase, key_of(ref.name), True) if is_named and self._is_a_use(phrase, line) else None
            )
        # "the cart service" means cart, even if something else is called cart-service.
        *name, last = phrase.split()
        is_labelled = key_of(" ".join(name)) in evidence.names and key_of(last) in evidence.label_roots
        return None if is_labelled and phrase != ref.name else ref

    def _is_a_value(self, phrase: str, key: str) -> bool:
        """Whether it is a text from a result. One that reads as English must be quoted exactly to count."""
        if key not in self._evidence.values or key in self._evidence.terms or not any(map(str.isalpha, key)):
            return False
        if MOMENT.match(phrase):
            return False
        if all(is_ordinary(word) or word.isdigit() for word in key.split()):
            return phrase in self._evidence.strings and (" " in phrase or not phrase.islower())
        return True

    def _is_a_use(self, phrase: str, line: Line) -> bool:
        """A node called "A" or "once" doesn't make a name of every such word."""
        if not is_generic(phrase):
            return True
        stands_out = not phrase.islower() or line.is_set_as("literal", phrase)
        return phrase in self._evidence.strings and (len(phrase) > 3 or stands_out)
