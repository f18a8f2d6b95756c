"""Finds the records of one kind by what their bodies hold. A field is a dotted path, such as `verdict.status`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from hopline.core.records import Record

Fields = Mapping[str, str | None]
"""The text that each field must have. None is a field that is missing or null."""


class RecordSearch(ABC):
    """For one use: it may not see records that are written after it was made."""

    @abstractmethod
    def get(self, record_id: str) -> Record | None: ...

    @abstractmethod
    def having(self, fields: Fields, most: int | None = None) -> list[Record]:
        """In no fixed order."""

    @abstractmethod
    def oldest_first(self, fields: Fields) -> Iterator[Record]:
        """By their field `at`, and then by id. They are read as they are asked for."""


class ListedRecords(RecordSearch):
    """For an engine with no index on those fields, and for a caller who will read most of the records anyway."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._by_id = {record.id: record for record in records}
        self._groups: dict[tuple[str, ...], dict[tuple[Any, ...], list[Record]]] = {}

    def get(self, record_id: str) -> Record | None:
        return self._by_id.get(record_id)

    def having(self, fields: Fields, most: int | None = None) -> list[Record]:
        if (groups := self._groups.get(tuple(fields))) is None:
            groups = self._groups[tuple(fields)] = defaultdict(list)
            for record in self._by_id.values():
                groups[tuple(_value_at(record.body, field) for field in fields)].append(record)
        return groups[tuple(fields.values())][:most]

    def oldest_first(self, fields: Fields) -> Iterator[Record]:
        return iter(sorted(self.having(fields), key=lambda record: (record.body["at"], record.id)))


def _value_at(body: Any, field: str) -> Any:
    for name in field.split("."):
        body = body.get(name) if isinstance(body, dict) else None
    return body
