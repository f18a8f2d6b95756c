"""What every engine does. An engine holds one tenant's graph, and threads may share it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from hopline.core.batches import End, Source
from hopline.core.errors import Refusal
from hopline.core.history import NoHistory, Version
from hopline.core.limits import Deadline
from hopline.core.policy import Access
from hopline.core.record_search import ListedRecords, RecordSearch
from hopline.core.records import CHANGE_KIND, RETRACTION_KIND, SOURCE_KIND, Record
from hopline.engines.reader import Reader
from hopline.facts.changes import Difference
from hopline.facts.claims import claims_by_source
from hopline.facts.fact_tables import Facts

if TYPE_CHECKING:
    from hopline.cypher.query_result import Dialect, QueryRows


EMBEDDED_NODE_BUDGET = 2_000_000
SERVER_NODE_BUDGET = 50_000

_NO_HISTORY = (
    "Only a store keeps history: a server, another program's database and files read on the spot hold just the "
    "present. Load the data into a store folder with 'hopline load', and each change is kept from then on."
)

Progress = Callable[[str], None]


class Conflict(Exception):
    """A record or the graph changed after the writer read it. Nothing was written."""


@dataclass(frozen=True)
class Write:
    """Changes that are made together or not at all."""

    sources: Sequence[Source] = ()
    """Each replaces what the source of its name asserted."""
    extend: bool = False
    """Add to those sources instead. A node replaces the values given; an edge, those of its type and ends."""
    revised: Collection[str] = ()
    """Those of the sources that were not read again, and so keep their load time."""
    withdraw: Collection[str] = ()
    put: Sequence[Record] = ()
    """Each carries the revision that was read, or 0 if it must be new, and is stored with the next one."""
    delete: Sequence[Record] = ()
    restore: Sequence[Record] = ()
    """Records from an export, stored as they are unless the graph has a later revision."""
    expected_version: int | None = None
    progress: Progress = lambda stage: None

    @property
    def retractions(self) -> list[Record]:
        return [record for record in (*self.put, *self.restore) if record.kind == RETRACTION_KIND]

    @property
    def record_keys(self) -> set[tuple[str, str]]:
        """The kind and id of each record that it puts, deletes or restores."""
        return {(record.kind, record.id) for record in (*self.put, *self.delete, *self.restore)}

    @property
    def source_names(self) -> set[str]:
        """The names of all the sources that it writes or withdraws."""
        return {*self.withdraw, *(source.name for source in self.sources)}

    @property
    def replaced(self) -> set[str]:
        """The names of the sources whose earlier claims go."""
        return set(self.withdraw) if self.extend else self.source_names

    @property
    def changes_facts(self) -> bool:
        return bool(self.sources or self.withdraw or self.retractions)


class Dump(NamedTuple):
    """What each source asserts, and the records that aren't the store's own. Writing it restores the store."""

    sources: list[Source]
    records: list[Record]


@dataclass(frozen=True)
class Contents:
    """All that an engine holds, at one moment."""

    facts: Facts = field(default_factory=Facts)
    records: Sequence[Record] = ()
    version: int = 0

    def dump(self) -> Dump:
        claims = claims_by_source(self.facts)
        listed = sorted((r for r in self.records if r.kind == SOURCE_KIND), key=lambda r: r.body["number"])
        return Dump(
            [restorable(record, claims.get(record.body["number"], Facts())) for record in listed],
            [record for record in self.records if record.kind not in (SOURCE_KIND, CHANGE_KIND)],
        )


def restorable(source: Record, claims: Facts) -> Source:
    """A stored source in the form that a write takes."""
    # Dumped edges have the labels that were found for them, so the fact that they gave none goes along.
    labelling = {name: source.body[name] for name in ("unlabelled", "labelled") if source.body.get(name)}
    return Source(source.id, source.body["format"], claims.batches(), {**source.body["details"], **labelling})


class Engine(ABC):
    dialect: Dialect
    node_budget: int
    """How many nodes a walk visits unless the configuration says otherwise."""
    writable: bool
    filters_cypher = False
    """Whether `query_visible` can run."""

    @abstractmethod
    def read(self, access: Access, deadline: Deadline, node_budget: int) -> Reader:
        """The graph as of the last acknowledged write. The bounds are for readers that wait on a server."""

    @abstractmethod
    def write(self, write: Write) -> int:
        """Returns the graph version afterwards. Raises `Conflict` where an expectation fails."""

    @abstractmethod
    def records(
        self, kind: str, *, ids: Collection[str] | None = None, subjects: Collection[str] | None = None
    ) -> list[Record]:
        """Records of one kind, by id. A graph that was never written has none."""

    @abstractmethod
    def contents(self) -> Contents: ...

    @abstractmethod
    def query(self, text: str, parameters: Mapping[str, Any], *, timeout: float, max_rows: int) -> QueryRows:
        """Run Cypher in the engine's read-only mode. No policy applies."""

    def query_visible(
        self, access: Access, text: str, parameters: Mapping[str, Any], *, timeout: float, max_rows: int
    ) -> QueryRows:
        """Run Cypher on what a restricted caller sees. That takes a copy, which a server's engine doesn't make."""
        raise Refusal(
            "On a server, Cypher can't be made to obey a policy, so it is only for a principal who sees the whole "
            "graph. Use the other tools, such as follow, or load an export of the graph into a store."
        )

    @abstractmethod
    def close(self) -> None:
        """Let go of files, processes and connections. Calls in flight finish, and a later one opens them again."""

    def record_search(self, kind: str) -> RecordSearch:
        return ListedRecords(self.records(kind))

    def suggested_pack(self) -> str | None:
        """The pack that the graph's sources ask for. It is called before every call, so it must be cheap."""
        return None

    def loaded_at(self) -> str | None:
        """`writes.oldest_load` of the graph that was last read. It must be cheap too."""
        return None

    def stale_sources(self) -> int:
        """How many of that graph's sources failed their last sync. 0 where that can't be told as cheaply."""
        return 0

    def dump(self) -> Dump:
        return self.contents().dump()

    def sources(self, names: Collection[str], about: Collection[End] | None = None) -> list[Source]:
        """What only these sources assert. With `about`, an engine may leave out all but those nodes."""
        return [source for source in self.dump().sources if source.name in names]

    def versions(self) -> list[Version]:
        """The versions that are kept, oldest first. Version 0 is the empty graph, before the first load."""
        raise NoHistory(_NO_HISTORY)

    def present(self) -> Engine:
        """The engine itself, unless `at_version` gave it."""
        return self

    def at_version(self, number: int) -> Engine:
        """The graph as it was at a kept version, read-only."""
        raise NoHistory(_NO_HISTORY)

    def changes(
        self, access: Access, since: int, until: int, around: Collection[str] | None = None
    ) -> Difference:
        """What differs between two kept versions as the access sees them, if only `around` the nodes of some ids."""
        raise NoHistory(_NO_HISTORY)

    def sources_in_history(self) -> list[str]:
        """The names of the sources, loaded or not, of which anything is kept."""
        raise NoHistory(_NO_HISTORY)

    def purge(self, source: str) -> int:
        """Erases a source that is no longer loaded from every version. Returns how many versions had it."""
        raise NoHistory(_NO_HISTORY)
