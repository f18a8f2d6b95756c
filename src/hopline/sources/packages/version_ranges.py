"""Ranges of versions, compared by the rules of each package's ecosystem."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from typing import Any

from univers import versions
from univers.version_range import RANGE_CLASS_BY_SCHEMES, VersionRange

from hopline.core.errors import Refusal

_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_WORDS = {
    "below|before|under|older than|less than|earlier than|lower than|prior to": "<",
    "above|after|over|newer than|greater than|later than|higher than": ">",
    "up to|at most|through|≤": "<=",
    "from|since|at least|≥": ">=",
    "and": ",",
    "or": "||",
}
_VERSION = r"[vV]?\d[\w.+:!~*-]*"
_TERM = re.compile(rf"\s*,?\s*(<=|>=|!=|==|=|<|>|\^|~=|~>|~)?\s*({_VERSION}|\*)")
_INTERVAL = re.compile(r"([\[(])\s*([^,\s]*)\s*,\s*([^,\s]*)\s*([\])])")
_HELP = "Write versions as 4.17.20, 4.x, <4.17.21 or >=2.0,<2.15, with || between alternatives."

_WITHIN = "within"

Term = tuple[str, str]


class Versions:
    """A range as people and advisories write it. A bare version also stands for those that continue it.

    >>> Versions(">=2.0-beta9, <2.15").holds("2.14.1", "maven"), Versions("4.17").holds("4.17.20", "npm")
    (True, True)
    """

    def __init__(self, text: str) -> None:
        self._vers, self._alternatives = None, []
        if text.startswith("vers:"):
            try:
                self._vers = VersionRange.from_string(_in_a_known_scheme(text))  # type: ignore[no-untyped-call]
            except (ValueError, TypeError):
                raise Refusal(f"'{text}' is not a range of versions. {_HELP}") from None
        else:
            self._alternatives = [_terms(part, text) for part in _in_signs(text).split("||")]

    def holds(self, version: str | None, ecosystem: str | None) -> bool | None:
        """None where the version is unknown, or is one that the ecosystem's rules can't compare."""
        if [("", "*")] in self._alternatives:
            return True
        if not version:
            return None
        if self._vers is not None:
            try:
                return bool(in_order(version, self._vers.scheme) in self._vers)
            except (ValueError, TypeError):
                return None
        verdicts = [_all_hold(terms, version, ecosystem) for terms in self._alternatives]
        return True if any(verdicts) else None if None in verdicts else False


def is_version(text: str) -> bool:
    return bool(re.fullmatch(_VERSION, text))


def in_order(version: str, ecosystem: str | None) -> Any:
    """What sorts a version among others of its ecosystem. Raises `ValueError` for one that breaks its rules."""
    scheme = RANGE_CLASS_BY_SCHEMES.get(ecosystem or "") if ecosystem != "generic" else None
    # Maven's rules take any text, and order it as people would.
    kind = scheme.version_class if scheme and scheme.version_class else versions.MavenVersion
    if not is_version(version):
        raise ValueError(version)
    if kind is versions.MavenVersion:
        version = _without_release(version)
    # Semantic versioning gives no weight to what follows a plus, such as Go's +incompatible.
    return kind(version.partition("+")[0] if issubclass(kind, versions.SemverVersion) else version)


def _without_release(text: str) -> str:
    """To Maven 5.2.1.RELEASE is 5.2.1. The library knows that only of GA and Final."""
    return re.sub(r"(?i)(?<=\d)[.-]release\b", "", text)


def _in_a_known_scheme(vers: str) -> str:
    """The library has no scheme called semver, and orders generic versions as text."""
    vers = vers.replace("vers:semver/", "vers:npm/").replace("vers:generic/", "vers:maven/")
    return _without_release(vers) if vers.startswith("vers:maven/") else vers


def _in_signs(text: str) -> str:
    text = _INTERVAL.sub(_interval_in_signs, text)
    text = re.sub(r"between (\S+) and ", r"\1 to ", text)
    text = re.sub(r"(?:from )?(v?\d\S*) (?:-|to|through) (v?\d\S*)", r">=\1,<=\2", text)
    text = re.sub(r"(\S+) (?:or|and) (?:later|newer|above|higher|up)\b", r">=\1", text)
    text = re.sub(r"(\S+) (?:or|and) (?:earlier|older|below|lower)\b", r"<=\1", text)
    for words, sign in _WORDS.items():
        text = re.sub(rf"(?i)(?<!\S)({words})(?=[\s\d])", sign, text)
    return text


def _interval_in_signs(match: re.Match[str]) -> str:
    opening, low, high, closing = match.groups()
    bounds = (
        low and f"{'>=' if opening == '[' else '>'}{low}",
        high and f"{'<=' if closing == ']' else '<'}{high}",
    )
    return ",".join(filter(None, bounds))


def _terms(part: str, whole: str) -> list[Term]:
    if not part.strip() or _TERM.sub("", part).strip():
        raise Refusal(f"'{whole}' is not a range of versions. {_HELP}")
    return [term for sign, version in _TERM.findall(part) for term in _plain(sign, version)]


def _plain(sign: str, version: str) -> list[Term]:
    """The same with no caret, tilde or wildcard. An empty sign means the version and those that continue it."""
    stem = re.sub(r"(\.[xX*])+$", "", version)
    if sign in _COMPARE or not sign:
        return [("" if stem != version and sign in ("=", "==") else sign, stem)]
    parts = stem.lstrip("vV").split(".")
    if sign == "^":
        fixed = next((at + 1 for at, part in enumerate(parts) if part != "0"), len(parts))
    else:
        fixed = 2 if sign == "~" else max(1, len(parts) - 1)
    return [(">=", stem), (_WITHIN, ".".join(parts[:fixed]))]


def _all_hold(terms: list[Term], version: str, ecosystem: str | None) -> bool | None:
    bare = [bound for sign, bound in terms if not sign]
    # "1.2, 1.3" lists versions, where ">=1.2, <1.3" narrows them.
    if bare and not any(_continues(version, one) or _is_same(version, one, ecosystem) for one in bare):
        return False
    if not all(_continues(version, bound) for sign, bound in terms if sign == _WITHIN):
        return False
    try:
        return all(
            (sign in ("=", "==") and version == bound)
            or _COMPARE[sign](in_order(version, ecosystem), in_order(bound, ecosystem))
            for sign, bound in terms
            if sign in _COMPARE
        )
    except (ValueError, TypeError):
        return None


def _is_same(version: str, other: str, ecosystem: str | None) -> bool:
    try:
        return bool(in_order(version, ecosystem) == in_order(other, ecosystem))
    except (ValueError, TypeError):
        return False


def _continues(version: str, start: str) -> bool:
    version, start = version.lstrip("vV"), start.lstrip("vV")
    version = version if ":" in start else version.split(":")[-1]  # People leave out an epoch.
    return start == "*" or version == start or version.startswith((f"{start}.", f"{start}-", f"{start}+"))
