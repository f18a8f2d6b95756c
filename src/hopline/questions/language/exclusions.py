"""The names that a question sets aside: "apart from frontend", "but auth is fine"."""

from __future__ import annotations

from collections.abc import Sequence

from hopline.questions.language.amounts import first_match
from hopline.questions.language.clauses import NAME

_NAMES = rf"(?:the )?{NAME}(?: {NAME}| (?:and|or|,) (?:the )?{NAME})*(?: service| team| noise| itself)?"
_THEIRS = "(?: 's (?:own )?(?:services|stuff|things|ones|apps)| services)?"
_LEAVING_OUT = (
    "except(?: for)?|exclud(?:e|ing)|(?:apart|aside) from|other than|besides|minus|ignor(?:e|ing)|skip(?:ping)?"
    "|leav(?:e|ing) out|ruled out|(?:do not|dont|not|without) (?:count|counting|include|including)"
)
# Before the question, only one name is set aside: "apart from A, B needs what?"
_LEFT_OUT = (
    rf"^(?:{_LEAVING_OUT}) (?:the )?{NAME}(?: {NAME})*",
    rf"(?:but )?(?:{_LEAVING_OUT}) {_NAMES}{_THEIRS}",
)
_NOT_THEIRS = (
    "(?:(?:that|which|but|and|,) )?(?:(?:is|are|was|were|'s) )?"
    "(?:(?:not|isnt|arent|wasnt) (?:(?:owned|maintained|run|made|authored) by|belonging to)"
    rf"|outside(?: of)?) {_NAMES}{_THEIRS}"
    rf"|(?:that )?(?:(?:is|are|was|were|'s) not|wasnt|werent) (?:by|from) {_NAMES}"
)
_OF_OTHER_TEAMS = (
    "outside(?: of)? (?:its|their|our|the)(?: own)? team",
    "(?:(?:that|which) (?:is |are |'s )?)?(?:belongs? to|belonging to|owned by|from) (?:other teams|another team)",
    "(?:(?:that|which|but) )?(?:it|they) (?:do(?:es)? not|dont|doesnt) (?:own|maintain)(?: itself| themselves)?",
)
_HEALTHY = (
    rf"(?:but|and|though|while|,) (?:the )?{NAME}(?: {NAME})* (?:is|looks|seems)(?: \w+ly)? "
    "(?:fine|healthy|ok|okay|good|green|normal)"
)
_ABSENT = rf"^{NAME}(?: {NAME})* (?:is|'s) (?:out|away|off|on \w+)(?= .*who else .*{NAME})"


def exclusion_in(forms: Sequence[str]) -> range:
    """The places of the words that say so, names and all. `forms` has a NUL for each word of a name."""
    found = first_match(forms, _LEFT_OUT) or (first_match(forms, _OF_OTHER_TEAMS) if NAME in forms else None)
    if not found and (found := first_match(forms, [_HEALTHY, _ABSENT, _NOT_THEIRS])):
        has_another_name = any(form == NAME and at not in found.places for at, form in enumerate(forms))
        found = found if has_another_name else None
    # "Except A's dependants" sets aside more than A.
    return found.places if found and "'s" not in forms[found.places.stop :][:1] else range(0)
