"""What the graph already holds, so that files join it as they would have in one load."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from hopline.core.batches import KEY, NAME, Node, NodeBatch, Source
from hopline.core.columns import rows_of


@dataclass
class Stored:
    """Fetching the sources reads the whole graph, so it waits until one of them is wanted."""

    formats: dict[str, str] = field(default_factory=dict)
    """By name, each source that will outlast the load."""
    size: int = 0
    """How many nodes and edges a fetch would read."""
    fetch: Callable[[], list[Source]] = list

    def of(self, formats: Collection[str]) -> list[Source]:
        names = {name for name, format_ in self.formats.items() if format_ in formats}
        return [source for source in self._sources if source.name in names] if names else []

    def before(self, name: str) -> Source | None:
        """What a source that the load replaces had asserted."""
        return next((source for source in self._sources if source.name == name), None)

    def forget(self, names: Iterable[str]) -> None:
        """Leaves out sources that the load replaces."""
        for name in names:
            self.formats.pop(name, None)

    def followed_by(self, sources: list[Source]) -> Stored:
        """As it will be once these are written."""
        formats = {source.name: source.format for source in sources}

        def fetch() -> list[Source]:
            return [*(source for source in self._sources if source.name not in formats), *sources]

        return Stored(self.formats | formats, self.size, fetch)

    @cached_property
    def _sources(self) -> list[Source]:
        return self.fetch()


def nodes_in(
    source: Source, labels: Collection[str] | None = None, most: int | None = None
) -> Iterator[Node]:
    """The nodes that a source asserts, up to `most` from each batch."""
    for batch in source.batches:
        if isinstance(batch, NodeBatch) and (labels is None or batch.label in labels):
            for row in rows_of(batch.table.slice(0, most)):
                yield Node(batch.label, row.pop(KEY), row.pop(NAME, None), row)
