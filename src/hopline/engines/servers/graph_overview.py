"""What a reader knows of a graph before its first query."""

from __future__ import annotations

from dataclasses import dataclass, field

from hopline.core.cache import Cache
from hopline.core.schema import Schema
from hopline.engines.foreign import Caption, Naming
from hopline.engines.servers.head_record import HeadRecord
from hopline.engines.servers.server_connection import Indexes
from hopline.engines.servers.stored_names import StoredNames


@dataclass(frozen=True)
class GraphOverview:
    """It holds nothing that its access hides."""

    head: HeadRecord
    spelling: StoredNames
    schema: Schema
    foreign: bool = False
    """Whether there are nodes that we didn't write."""
    namings: dict[str, Naming] = field(default_factory=dict)
    captions: dict[str, Caption] = field(default_factory=dict)
    """Both for the labels of those."""
    namesakes: dict[str, frozenset[str]] = field(default_factory=dict)
    """Where a label's key is its name, the names that several nodes have, and that so are no key."""
    unlabelled: bool = False
    """Whether some of those may have no label."""
    indexes: Indexes = field(default_factory=dict)
    """Read only where there are such nodes. They change how a name is looked for, and never what is found."""
    cache: Cache = field(default_factory=lambda: Cache(32), compare=False)
    """For what calls work out about the whole graph, which holds for as long as the rest of this does."""
