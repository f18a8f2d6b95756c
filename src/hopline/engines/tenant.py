"""A tenant's graphs: the one with its facts, and the one with its records, which is usually the same."""

from __future__ import annotations

import re
from collections import OrderedDict
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from threading import Lock

from hopline.core.errors import HoplineError
from hopline.core.record_search import RecordSearch
from hopline.core.records import Record
from hopline.engines.protocol import Engine, Write

_TENANT_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,62}")
_MOST_OPEN = 64


class Records:
    """The part of an engine that keeps records. Facts can't be read or changed through it."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def read(
        self, kind: str, *, ids: Collection[str] | None = None, subjects: Collection[str] | None = None
    ) -> list[Record]:
        return self._engine.records(kind, ids=ids, subjects=subjects)

    def search(self, kind: str) -> RecordSearch:
        return self._engine.record_search(kind)

    def write(self, put: Sequence[Record] = (), delete: Sequence[Record] = ()) -> None:
        """All or nothing. Raises `Conflict` if a record's revision isn't the stored one."""
        write = Write(put=put, delete=delete)
        if write.changes_facts:
            raise HoplineError("A retraction changes facts, so it needs a review.")
        self._engine.write(write)


class Tenant:
    def __init__(self, facts: Engine, state: Engine | None = None, moment: datetime | None = None) -> None:
        self.facts = facts
        self.moment = moment
        """For the tenant as it was, the time that then counts as now. None is the present."""
        self.state = state or facts
        self.records = Records(self.state)

    def close(self) -> None:
        for engine in {self.facts, self.state}:
            engine.close()


class Tenants:
    """Opens tenants as they are asked for, and closes those that have been idle longest."""

    def __init__(self, open_tenant: Callable[[str], Tenant]) -> None:
        self._open_tenant = open_tenant
        self._open: OrderedDict[str, Tenant] = OrderedDict()
        self._lock = Lock()

    def __getitem__(self, name: str) -> Tenant:
        with self._lock:
            if name not in self._open:
                self._open[name] = self._open_tenant(checked_name(name))
            self._open.move_to_end(name)
            tenant = self._open[name]
            idle = self._open.popitem(last=False)[1] if len(self._open) > _MOST_OPEN else None
        if idle:
            idle.close()
        return tenant

    def close(self) -> None:
        with self._lock:
            tenants, self._open = self._open, OrderedDict()
        for tenant in tenants.values():
            tenant.close()


def checked_name(tenant: str) -> str:
    if not _TENANT_NAME.fullmatch(tenant):
        raise HoplineError(
            f"{tenant!r} can't name a tenant. Use up to 63 ASCII letters, digits, hyphens and underscores, "
            "starting with a letter or a digit."
        )
    return tenant
