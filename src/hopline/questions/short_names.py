"""What people call a service, a team or a colleague: "orders" for `ts-order-service`, "Kavya" for Kavya Nair.

Only what says nothing is left off. "Redis" doesn't mean `redis-cart`, which is offered as a candidate instead.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from hopline.core.names import NodeRef, fold
from hopline.engines.reader import Reader
from hopline.sources.vocabulary import PERSON, SERVICE, TEAM
from hopline.text.words import one_slip_apart

_MOST_INDEXED = 20_000
_ROLES = {
    SERVICE: re.compile("^api(?=.{4})|(?<=..)(?:service|svc|server)s?$"),
    TEAM: re.compile("^team|team$"),
}
_FEWEST_WITH_A_PREFIX = 5


class ShortNames:
    def __init__(self, reader: Reader) -> None:
        self._refs: dict[str, set[NodeRef]] = defaultdict(set)
        labels = reader.schema().labels
        for label in (SERVICE, TEAM, PERSON) if SERVICE in labels else ():
            if label in labels and labels[label].count <= _MOST_INDEXED:
                refs = reader.identify(reader.scan(label).nodes)
                prefix = _shared_prefix(refs)
                for ref in refs:
                    for key in _keys(ref, prefix):
                        self._refs[key].add(ref)

    def is_a_slip(self, word: str) -> bool:
        """Whether it is one of the names, mistyped."""
        typed = _singular(fold(word).replace(" ", ""))
        return any(one_slip_apart(typed, key) for key in self._refs)

    def meant_by(self, phrase: str) -> list[NodeRef]:
        """A service wins over a team or a person that goes by the same word."""
        joined = fold(phrase).replace(" ", "")
        # "The cart service" may be `cart`, but "the cart team" is not.
        bare = re.sub("(?<=..)(?:service|svc)$", "", joined)
        refs = self._refs.get(_singular(joined)) or {
            ref for ref in self._refs.get(_singular(bare), ()) if ref.label == SERVICE
        }
        return sorted({ref for ref in refs if ref.label == SERVICE} or refs)


def short_names_in(reader: Reader) -> ShortNames:
    return reader.cache.get("short names", lambda: ShortNames(reader))


def _keys(ref: NodeRef, prefix: str | None) -> Iterator[str]:
    words = fold(ref.name).split()
    if ref.label == PERSON:
        yield from map(_singular, words[:1] if len(words) > 1 else ())
        return
    for joined in {"".join(words), "".join(words[1:] if words[:1] == [prefix] else words)}:
        yield from (_singular(joined), _singular(_ROLES[ref.label].sub("", joined)))


def _shared_prefix(refs: Sequence[NodeRef]) -> str | None:
    """Such as the `ts` that most services of one estate begin with."""
    firsts = Counter(words[0] for ref in refs if len(words := fold(ref.name).split()) > 1)
    return next(
        (word for word, count in firsts.items() if count >= max(_FEWEST_WITH_A_PREFIX, len(refs) / 2)), None
    )


def _singular(word: str) -> str:
    return word.removesuffix("s")
