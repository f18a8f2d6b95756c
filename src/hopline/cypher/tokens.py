"""Splits a query into tokens, and refuses text that two engines would split differently.

Engines disagree about where a string, a quoted name or a comment ends. Neo4j decodes `\\uXXXX` before it
reads anything else, Ladybug reads on past `**/`, and FalkorDB reads on past a lone carriage return. What is
a comment to one can be a clause to another, so such text has no single meaning to check.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

TokenKind = Literal["word", "quoted", "text", "number", "parameter", "symbol", "end"]


DEEPEST = 100


class QueryFault(Exception):
    """Why a query can't run, and the offset in its text that this is about."""

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset


def too_deep(offset: int) -> QueryFault:
    return QueryFault(f"The query is nested too deep: the limit is {DEEPEST} levels. Flatten it.", offset)


class Token(NamedTuple):
    kind: TokenKind
    value: str
    """Without quotes or escapes."""
    key: str
    """What the grammar matches: a word in upper case or a symbol. Empty for the rest, which is only text."""
    start: int
    end: int

    @property
    def is_name(self) -> bool:
        return self.kind in ("word", "quoted")


_LETTER = r"(?:[\w$\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e\u20a0-\u20c0£¥]|\\u[0-9a-fA-F]{4})"
_QUOTED = r"(?:`[^`]*+`)++"
_TOKEN = re.compile(
    rf"""(?P<space>[^\S\x85]++)
    |(?P<comment>//[^\n]*+|/\*.*?\*/)
    |(?P<text>'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+")
    |(?P<quoted>{_QUOTED})
    |(?P<number>0[xX][0-9a-fA-F_]++|0o[0-7_]++|(?:[0-9][0-9_]*+(?:\.[0-9][0-9_]*+)?|\.[0-9]++)(?:[eE][+-]?[0-9]++)?)
    |(?P<parameter>\$(?:{_QUOTED}|{_LETTER}++))
    |(?P<word>(?!\$){_LETTER}++)
    |(?P<symbol>\.\.|<=|>=|<>|!=|=~|\|\||::|/(?!\*)|[-+*%^=<>()\[\]{{}},.:;|&!$\u2010-\u2015\u2212])""",
    re.VERBOSE | re.DOTALL,
)
_WORD = re.compile(rf"{_LETTER}+")
_UNREADABLE = re.compile(r"[\x00\ud800-\udfff]")
_UNICODE_ESCAPE = re.compile(r"\\u+([0-9a-fA-F]{4})")
_TEXT_ESCAPE = re.compile(r"\\(?:u+([0-9a-fA-F]{4})|.)", re.DOTALL)
_ESCAPED = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_DASHES = dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
_NESTING = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
_UNCLOSED = {"'": "string", '"': "string", "`": "quoted name", "/": "comment"}


def tokenize(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """The tokens of `text[start:end]`, without space and comments, and then one of kind `end`."""
    end = len(text) if end is None else end
    if found := _UNREADABLE.search(text, start, end):
        raise _stray(found[0], found.start())
    return [*_scan(text, start, end), Token("end", "", "", end, end)]


def _scan(text: str, at: int, end: int) -> Iterator[Token]:
    depth = 0
    while at < end:
        found = _TOKEN.match(text, at, end)
        if found is None:
            if what := _UNCLOSED.get(text[at]):
                raise QueryFault(f"This {what} is never closed. Close it.", at)
            raise _stray(text[at], at)
        depth += _NESTING.get(found[0], 0)
        if depth > DEEPEST:
            raise too_deep(at)
        at = found.end()
        if found.lastgroup == "comment":
            _check_comment(found)
        elif found.lastgroup != "space":
            yield _token(found)


def _token(found: re.Match[str]) -> Token:
    source, (start, end) = found[0], found.span()
    match found.lastgroup:
        case "symbol":
            symbol = _DASHES.get(source, source)
            return Token("symbol", symbol, symbol, start, end)
        case "word":
            word = _word(source, start)
            return Token("word", word, word.upper(), start, end)
        case "text":
            _check_escapes(_TEXT_ESCAPE, source, start, closers=source[0] + "\\")
            return Token("text", _unescaped(source[1:-1]), "", start, end)
        case "quoted":
            return Token("quoted", _unquoted(source, start), "", start, end)
        case "parameter":
            name = _unquoted(source[1:], start + 1) if source[1] == "`" else _word(source[1:], start + 1)
            return Token("parameter", name, "", start, end)
    if _WORD.match(found.string, end, found.endpos):
        raise QueryFault("A number runs into a name. Add a space, or put the name in backticks.", start)
    return Token("number", source, "", start, end)


def _word(source: str, start: int) -> str:
    if "\\" not in source:
        return source
    word = _UNICODE_ESCAPE.sub(_character, source)
    if not word.isidentifier():
        raise QueryFault("A Unicode escape stands for syntax here. Write the character itself.", start)
    return word


def _unquoted(source: str, start: int) -> str:
    _check_escapes(_UNICODE_ESCAPE, source, start, closers="`\\")
    return source[1:-1].replace("``", "`")


def _unescaped(body: str) -> str:
    text = _TEXT_ESCAPE.sub(_character, body)
    # Two escapes may be the halves of one character.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _character(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16)) if escape[1] else _ESCAPED.get(escape[0][1], escape[0][1])


def _check_escapes(escapes: re.Pattern[str], source: str, start: int, closers: str) -> None:
    for escape in escapes.finditer(source):
        if escape[1] and _character(escape) in closers:
            raise QueryFault(
                f"Engines disagree on whether {escape[0]} is text or syntax. "
                "Write the character itself, or pass the value as a parameter.",
                start + escape.start(),
            )


def _check_comment(found: re.Match[str]) -> None:
    comment = found[0]
    if comment.startswith("//"):
        _check_escapes(_UNICODE_ESCAPE, comment, found.start(), closers="\r\n\\")
        disputed = "\r" in comment.rstrip()
    else:
        _check_escapes(_UNICODE_ESCAPE, comment, found.start(), closers="*/\\")
        body = comment[2:-1]
        stars = len(body) - len(body.rstrip("*"))
        # Ladybug takes the stars in pairs, so after an even number it reads on to the next "*/".
        disputed = stars % 2 == 0 and found.string.find("*/", found.end(), found.endpos) >= 0
    if disputed:
        raise QueryFault("Engines disagree on where this comment ends. Remove it.", found.start())


def _stray(character: str, offset: int) -> QueryFault:
    shown = character if character.isprintable() else f"U+{ord(character):04X}"
    return QueryFault(
        f"The character {shown} isn't Cypher. Remove it, or pass the value as a parameter.", offset
    )
