"""Reads the model-labelled questions, and varies them as people would."""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).parent
NAME = re.compile(r"\b[XYZ]\b")
NONSENSE = "zzyzx"
"""Stands for a word that the model has never met."""

_SLOT = re.compile(r"<([a-z]+)>")
_VARIANTS = 3
_FEW = 70
"""An intent with fewer wordings gets more variants of each, or it would be doubted even in its own words."""
_TITLES = (
    "the {} service",
    "{} service",
    "the {} svc",
    "our {} service",
    "the {} db",
    "the {} cluster",
    "the {}",
)
# Questions with these intents are often asked about "it", after a remark such as "X is down".
_AFTER_A_SITUATION = (
    *("dependents", "dependencies", "notify", "wake", "owner", "changes"),
    *("incidents", "expert", "single_points", "how_to", "unaffected", "recall", "order", "diagnose"),
    *("last_changes", "live_state"),
)
_OF_SEVERAL_NAMES = ("dependents", "wake", "changes", "owner", "incidents", "notify", "expert", "unaffected")
_WITHOUT_CHATTER = ("off_topic",)


class Wording(NamedTuple):
    text: str
    intent: str
    voice: str | None = None
    """Who might have typed it. The questions of one voice are held out together."""
    is_variant: bool = False


def written_wordings() -> list[Wording]:
    """In `questions`, each file is one intent. In `voices`, each is one voice, and a line starts with its intent."""
    by_intent = [
        Wording(text, path.stem)
        for path in sorted((FOLDER / "questions").glob("*.txt"))
        for text in _lines(path)
    ]
    by_voice = [
        Wording(text, intent, path.stem)
        for path in sorted((FOLDER / "voices").glob("*.txt"))
        for intent, _, text in (line.partition(": ") for line in _lines(path))
    ]
    return [*by_intent, *by_voice]


def with_variants(wordings: Sequence[Wording]) -> Iterator[Wording]:
    """Each wording, and then some with chatter, a situation, a title beside the name or an unknown word."""
    chatter, situations = _lines(FOLDER / "chatter.txt"), _lines(FOLDER / "situations.txt")
    fillers = _fillers()
    counts = Counter(word for each in wordings for word in set(each.text.split()))
    sizes = Counter(each.intent for each in wordings)
    for wording in wordings:
        # Seeded by the text, so that adding one question leaves the variants of the others as they were.
        chance = random.Random(wording.text)
        yield wording._replace(text=_filled(wording.text, fillers, chance))
        times = 3 if _SLOT.search(wording.text) or sizes[wording.intent] < _FEW else 1
        for _ in range(_VARIANTS * times):
            text = _filled(wording.text, fillers, chance)
            if chance.random() < 0.4 and len(text.split()) > 3:
                rare = [
                    word for word in text.split() if word.isalpha() and word.islower() and counts[word] < 4
                ]
                text = re.sub(rf"\b{chance.choice(rare)}\b", NONSENSE, text) if rare else text
            has_one_name = len(NAME.findall(text)) == 1
            if (
                has_one_name
                and wording.intent in _AFTER_A_SITUATION
                and "," not in text
                and chance.random() < 0.35
            ):
                text = chance.choice(situations).replace("_", NAME.sub("it", text.replace("X's", "its")))
            elif has_one_name and wording.intent in _OF_SEVERAL_NAMES and chance.random() < 0.1:
                text = text.replace("X", chance.choice(("X and Y", "X or Y")))
            if chance.random() < 0.25:
                text = NAME.sub(lambda name, chance=chance: chance.choice(_TITLES).format(name[0]), text)  # type: ignore[misc]
            if wording.intent not in _WITHOUT_CHATTER and chance.random() < 0.4:
                text = chance.choice(chatter).replace("_", text)
            text = text.replace(",", "") if chance.random() < 0.2 else text
            yield wording._replace(text=_filled(text, fillers, chance), is_variant=True)


def _fillers() -> dict[str, list[str]]:
    """What may stand for a slot such as `<state>`."""
    return {path.stem: _lines(path) for path in (FOLDER / "fillers").glob("*.txt")}


def _filled(text: str, fillers: dict[str, list[str]], chance: random.Random) -> str:
    """A filler may have slots of its own."""
    return _SLOT.sub(lambda slot: _filled(chance.choice(fillers[slot[1]]), fillers, chance), text)


def _lines(path: Path) -> list[str]:
    return list(filter(None, path.read_text(encoding="utf-8").splitlines()))
