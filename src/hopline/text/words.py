"""Splits text into words, and reduces a word to the stem that its inflections share."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from hopline.core.names import fold

# Dots, slashes and the like stay inside a word, so that no part of `kafka-connect` is taken for a name.
_LETTER = r"[^\s!-/:-@\[-^`{-~‘’“”«»„—–…？！，。、]"
_WORD = re.compile(
    rf"[@#$]?{_LETTER}+(?:(?:[-./:@&=~+#*\\'’]+|(?<=\d),(?=\d\d\d)){_LETTER}+)*[+#]*|(?<=\s)['’]s\b|\S"
)
_CLITIC = re.compile(r"(?i)(?<=\w)(n['’]t|['’](?:s|re|ll|d|ve|m))$")
_CLITICS = {"n't": "not", "'re": "are", "'ll": "will", "'d": "would", "'ve": "have", "'m": "am"}
_BEFORE_NOT = {"ca": "can", "wo": "will", "sha": "shall"}
_SHORT = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy]")
_HUMPS = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_TOPIC_LETTERS = 5
_NO_TOPIC = frozenset(
    {"a", "an", "and", "are", "by", "do", "does", "for", "in", "is", "of", "on", "the", "to"}
)

_PARTICIPLES = dict(
    pair.split(":")
    for pair in """broken:break broke:break built:build brought:bring bought:buy taken:take took:take fed:feed
    gone:go went:go lost:lose made:make paid:pay ran:run sent:send sold:sell held:hold led:lead known:know
    knew:know written:write wrote:write woken:wake woke:wake fell:fall fallen:fall blew:blow blown:blow felt:feel
    won:win taught:teach flew:fly flown:fly driven:drive drove:drive given:give gave:give met:meet told:tell
    sang:sing sung:sing sat:sit got:get hung:hang spoken:speak spoke:speak seen:see saw:see torn:tear
    overseen:oversee oversaw:oversee drawn:draw drew:draw grew:grow came:come hit:hit hurt:hurt run:run
    read:read shut:shut cut:cut died:die""".split()  # noqa: SIM905
)
_IRREGULAR = _PARTICIPLES | dict(
    pair.split(":")
    for pair in """people:person children:child men:man women:woman wives:wife goes:go going:go dying:die
    dies:die has:have had:have having:have news:news series:series apis:api alias:alias being:be""".split()  # noqa: SIM905
)


class Word(NamedTuple):
    form: str
    """In lower case, with a contraction written out."""
    start: int
    end: int


def words_in(text: str) -> list[Word]:
    """Words and marks, with their places. `'s` is a word of its own."""
    words = []
    for match in _WORD.finditer(text):
        start, end = match.span()
        form = match[0].casefold().replace("’", "'")
        if clitic := _CLITIC.search(match[0]):
            cut, tail = start + clitic.start(), clitic[0].lower().replace("’", "'")
            head = form.removesuffix(tail)
            words.append(Word(_BEFORE_NOT.get(head, head) if tail == "n't" else head, start, cut))
            words.append(Word(_CLITICS.get(tail, tail), cut, end))
        else:
            words.append(Word(form, start, end))
    return words


@lru_cache(maxsize=8192)
def spaced(identifier: str) -> str:
    """`isLocatedIn`, `DIRECTED_BY` or `plays-for` as plain words."""
    return " ".join(re.findall(r"[^\W_]+", fold(_HUMPS.sub(" ", identifier))))


def with_its_name(name: str, value: object) -> str:
    """Such as "tier 1". A value that says its own name, as `Tier 1` does, stands alone."""
    return str(value) if str(value).casefold().startswith(f"{name.casefold()} ") else f"{name} {value}"


def relation_in_words(relation: str) -> str:
    """For people to read, and not for matching: `ONCALL_FOR` is "on call for"."""
    return spaced(relation).replace("oncall", "on call")


@lru_cache(maxsize=8192)
def stem(form: str) -> str:
    """Only inflections go: `dependents` and `dependencies` must stay apart."""
    if form in _IRREGULAR:
        form = _IRREGULAR[form]
    else:
        form = re.sub(r"(?<=\w\w[^sui'])s$", "", form)
        bare = re.sub(r"(?<!e)ed$|ing$", "", form)
        if bare != form and len(bare) > 1 and re.search("[aeiouy]", bare):
            form = f"{bare}e" if _SHORT.fullmatch(bare) else re.sub(r"(?<=\w\w)([^aeiousl])\1$", r"\1", bare)
    # The e of a short word stays, or "site" would be "sit".
    if len(form) > 2 and not _SHORT.fullmatch(form[:-1]):
        form = form.removesuffix("e")
    return re.sub(r"(?<=\w[^aeiou])y$", "i", re.sub(r"(?<=\w{4})ll$", "l", form))


def singulars(word: str) -> list[str]:
    """What a word in -s may be without it, the likeliest first. Spelling can't tell "cities" from "movies"."""
    bare = [re.sub("ies$", "y", word), re.sub("(ss|sh|ch|x|o)es$", r"\1", word), word.removesuffix("s")]
    return [each for each in bare if each != word] or [word]


def plural(word: str) -> str:
    """It is also a verb's form after "it". A word that ends in one s is taken to be plural already."""
    if word.endswith("person"):
        return word.removesuffix("person") + "people"
    if re.search("(ss|us|sh|ch|x)$", word):
        return f"{word}es"
    return re.sub("(?<=[^aeiou])y$", "ie", word.removesuffix("s")) + "s"


def topics_in(text: str) -> set[str]:
    """Rough roots for ranking texts by likeness, cut so short that `DEPENDS_ON` meets "dependency"."""
    return {stem(word)[:_TOPIC_LETTERS] for word in spaced(text).split() if word not in _NO_TOPIC}


def is_participle(form: str) -> bool:
    return form in _PARTICIPLES or (len(form) > 3 and form.endswith("ed") and not form.endswith("eed"))


def is_gerund(form: str) -> bool:
    return form.endswith("ing") and not stem(form).endswith("ing")


def one_slip_apart(typed: str, meant: str) -> bool:
    """Whether a slip of the fingers explains the difference. Short words get less benefit of the doubt."""
    if abs(len(typed) - len(meant)) > 1:
        return False
    at = next((at for at, (a, b) in enumerate(zip(typed, meant, strict=False)) if a != b), None)
    if at is None:
        return len(typed) > 4
    if typed[at : at + 2] == meant[at : at + 2][::-1] and typed[at + 2 :] == meant[at + 2 :]:
        return len(typed) > 2
    if at == 0:
        return False
    dropped, added = typed[at:] == meant[at + 1 :], typed[at + 1 :] == meant[at:]
    changed = typed[at + 1 :] == meant[at + 1 :]
    return (dropped and len(typed) > 3) or (added and len(typed) > 4) or (changed and len(typed) > 6)
