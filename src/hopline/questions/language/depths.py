"""How far a question asks to look: "within 2 hops", "directly", "transitively"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from hopline.questions.language.amounts import AMOUNT, amount_in, first_match

_UP_TO = (
    "(?:(?:within|up to|at most|no more than|no further than|max|maximum|only|just|in|to|of|for|going|go) )*"
)
_HOPS = "(?:hop|level|step|degree|layer|jump|link|edge|order|leg)s?"
_AFTERWORDS = "(?: (?:deep|away|out|down|up|max|or less|or fewer|at most|only))*"
_COUNTED = (
    f"{_UP_TO}{AMOUNT}[ -]{_HOPS}{_AFTERWORDS}",
    f"(?:with |at )?{_UP_TO}(?:a )?(?:max |maximum )?depth(?: of | = |=| : | ){AMOUNT}",
    f"{_UP_TO}{AMOUNT} deep",
)
_UNBOUNDED = (
    "(?:both |not even |even )?(?:direct(?:ly)? (?:or|and) )?(?:indirect|transitive|recursive)(?:ly)?"
    "(?: (?:or|and) direct(?:ly)?)?",
    "directly or (?:not|otherwise)",
    "(?:itself|directly) or (?:only )?(?:through|via) (?:something|another)(?: else| service)?",
    "ultimately|eventually|all the way(?: down| up)?",
    "at any (?:depth|level|distance)|however (?:far|deep|indirectly)",
)
_INDIRECT_ONLY = (
    "(?:only|just) (?:indirect|transitive)(?:ly)?|(?:indirect|transitive)(?:ly)? only",
    "(?:(?:indirect|transitive)(?:ly)? (?:, )?)?(?:but |and )not direct(?:ly)?",
    r"(?:(?:that |but )?(?:it |they )?(?:never|do(?:es)? not|dont|doesnt)|without)"
    r"(?: \w+){1,4} (?:directly|itself|themselves)",
)
_ONLY_BEFORE_A_VERB = (r"only(?! the | tier )(?: [\w\x00]+){1,4} (?:indirect|transitive)ly",)
_NOT_ALL_OF_IT = "not the (?:whole|full|entire) (?:tree|chain|graph)"
_ONE_HOP = (
    "(?:only |just )?(?:directly|immediate|first-hand)(?: only)?",
    "immediately(?= up| down| depend)",
    r"(?:only |just )?(?<!\x00 )direct(?= (?!the |a |any )\w)",  # Not the verb of "what did X direct".
    "(?<=, )direct",
    "non-?stop(?! flight| route)",
    _NOT_ALL_OF_IT,
)
# "What calls X directly? Never mind the indirect ones" names the depth that it doesn't want.
_DISMISSED = (
    r"(?:directly \W )?(?:i )?(?:(?:do not|dont) (?:care about|need|want)|ignor(?:e|ing)|skip|never mind|not)"
    "(?: the)? (?P<depth>direct|indirect|transitive) (?:ones|stuff|deps|dependencies|dependents|callers)",
)
# "More than 2 hops" is no upper bound, so its number is left for the caller to refuse.
_NOT_A_BOUND = re.compile(r"(?:than|least|beyond|over|exactly)$")


class Depth(NamedTuple):
    hops: int | None
    """None for as far as the edges lead."""
    places: range
    """The words that say it."""
    skips_direct: bool = False
    """Only what lies beyond the first hop is wanted."""


def dismissal_in(forms: Sequence[str]) -> range:
    """The places of "not the whole tree", which may only repeat a depth that other words give."""
    found = first_match(forms, [_NOT_ALL_OF_IT])
    return found.places if found else range(0)


def depth_in(forms: Sequence[str]) -> Depth | None:
    """`forms` are the words in lower case, with a NUL for each word of a name."""
    if found := first_match(forms, _COUNTED):
        before = " ".join(forms[: found.places.start])
        return None if _NOT_A_BOUND.search(before) else Depth(int(amount_in(found.match)), found.places)
    if found := first_match(forms, _DISMISSED):
        skips_direct = found.match["depth"] == "direct"
        return Depth(None if skips_direct else 1, found.places, skips_direct)
    found = first_match(forms, _INDIRECT_ONLY)
    # In "what doesn't call X directly", the denial is the whole question.
    if found and (
        found.match[0].startswith(("only", "just", "indirect", "transitive"))
        or "\0" in forms[: found.places.start]
    ):
        return Depth(None, found.places, skips_direct=True)
    if found := first_match(forms, _UNBOUNDED):
        # "Only" may stand apart from its adverb: "what does X only depend on indirectly".
        is_only = found.match[0] in ("indirectly", "transitively") and first_match(forms, _ONLY_BEFORE_A_VERB)
        return Depth(None, found.places, skips_direct=bool(is_only))
    if found := first_match(forms, _ONE_HOP):
        return Depth(1, found.places)
    return None
