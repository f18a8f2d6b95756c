"""What the graph already holds, so that files join it as they would have in one load."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field

from hopline.core.batches import KEY, NAME, End, Node, NodeBatch, Source
from hopline.core.columns import rows_of
from hopline.sources.vocabulary import OWNS, SERVICE


@dataclass
class Stored:
    """A source is fetched only when it is wanted, since reading it may cost as much as loading it did."""

    formats: dict[str, str] = field(default_factory=dict)
    """By name, each source that will outlast the load."""
    sizes: dict[str, int] = field(default_factory=dict)
    """By name, how many nodes and edges each source asserts."""
    fetch: Callable[[Collection[str], Collection[End] | None], list[Source]] = lambda names, about: []
    """As `Engine.sources`."""
    has_services: Callable[[], bool] = lambda: False
    """Whether the graph has services or owners. It is told without fetching a source."""
    _fetched: dict[str, Source | None] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return sum(self.sizes.values())

    def small(self, formats: Collection[str], most: int) -> dict[str, int]:
        """The sizes of the sources of these formats that assert at most so many facts."""
        sizes = {
            name: self.sizes.get(name, 0) for name, format_ in self.formats.items() if format_ in formats
        }
        return {name: size for name, size in sizes.items() if size <= most}

    def of(self, formats: Collection[str], about: Collection[End] | None = None) -> list[Source]:
        """With `about`, a source may lack everything but those nodes."""
        return self.named([name for name, format_ in self.formats.items() if format_ in formats], about)

    def before(self, name: str) -> Source | None:
        """What a source that the load replaces had asserted."""
        return next(iter(self.named([name])), None)

    def forget(self, names: Iterable[str]) -> None:
        """Leaves out sources that the load replaces."""
        for name in names:
            self.formats.pop(name, None)

    def followed_by(self, sources: list[Source]) -> Stored:
        """As it will be once these are written."""
        formats = {source.name: source.format for source in sources}
        fetched = self._fetched | {source.name: source for source in sources}
        sizes = {source.name: sum(len(batch.table) for batch in source.batches) for source in sources}
        return Stored(
            self.formats | formats,
            self.sizes | sizes,
            self.fetch,
            lambda: any(map(has_services, sources)) or self.has_services(),
            fetched,
        )

    def named(self, names: list[str], about: Collection[End] | None = None) -> list[Source]:
        missing = [name for name in names if name not in self._fetched]
        found = {source.name: source for source in self.fetch(missing, about)} if missing else {}
        known = dict.fromkeys(missing) | found | self._fetched
        if about is None:
            self._fetched = known
        return [source for name in names if (source := known[name])]


def has_services(source: Source) -> bool:
    """Whether it has services or owners."""
    return any(
        batch.label == SERVICE
        if isinstance(batch, NodeBatch)
        else batch.type == OWNS or SERVICE in (batch.source_label, batch.target_label)
        for batch in source.batches
    )


def nodes_in(
    source: Source, labels: Collection[str] | None = None, most: int | None = None
) -> Iterator[Node]:
    """The nodes that a source asserts, up to `most` from each batch."""
    for batch in source.batches:
        if isinstance(batch, NodeBatch) and (labels is None or batch.label in labels):
            for row in rows_of(batch.table.slice(0, most)):
                yield Node(batch.label, row.pop(KEY), row.pop(NAME, None), row)
