"""Records as typed values. Their fields are a stored format: one may be added, with a default, but none changed."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from hashlib import sha256
from typing import Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from hopline.core.errors import HoplineError, Refusal
from hopline.core.policy import Caller
from hopline.core.records import Record
from hopline.core.values import encode
from hopline.engines.protocol import Conflict
from hopline.engines.tenant import Records

FORMAT = 1
_ATTEMPTS = 20

T = TypeVar("T")


class RecordPart(BaseModel):
    """Fields that a later release adds are kept, so that an update from this one doesn't lose them."""

    model_config = ConfigDict(extra="allow", defer_build=True)


class RecordModel(RecordPart):
    KIND: ClassVar[str]

    id: str
    format: int = FORMAT
    _revision: int = 0

    @property
    def filed_under(self) -> str:
        """The record's subject."""
        return ""

    @classmethod
    def read(
        cls, records: Records, *, ids: Collection[str] | None = None, subjects: Collection[str] | None = None
    ) -> list[Self]:
        return [cls.of(record) for record in records.read(cls.KIND, ids=ids, subjects=subjects)]

    @classmethod
    def get(cls, records: Records, record_id: str) -> Self | None:
        # No id of ours has other letters, and an engine needn't be asked to bind them.
        plain = record_id.isascii() and record_id.isprintable()
        return next(iter(cls.read(records, ids=[record_id])), None) if plain else None

    def record(self) -> Record:
        """For a write, which succeeds only if the stored record is still the one that this was read from."""
        return Record(self.KIND, self.id, self.model_dump(exclude={"id"}), self.filed_under, self._revision)

    @classmethod
    def of(cls, record: Record) -> Self:
        if (found := record.body.get("format", FORMAT)) != FORMAT:
            raise HoplineError(f"The {cls.KIND} {record.id} has format {found}. Upgrade Hopline to read it.")
        try:
            value = cls.model_validate({**record.body, "id": record.id})
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"]))
            raise HoplineError(f"The {cls.KIND} {record.id} is damaged: see its field '{place}'.") from None
        value._revision = record.revision
        return value


class Keyed(RecordModel):
    """A record that an idempotency key can name. Storing it is what claims the key, so the two can't part."""

    request: str = ""
    """A digest of what was asked for."""

    @classmethod
    def earlier(cls, records: Records, record_id: str, request: str) -> Self | None:
        """What the first use of a key made, if it has been used."""
        found = cls.get(records, record_id)
        if found and found.request != request:
            raise Refusal(
                f"That idempotency_key was used for {cls.KIND} {found.id}, with other content. "
                "Repeat the first call exactly, or choose a new key."
            )
        return found


def digest(value: Any) -> str:
    return sha256(encode(value).encode()).hexdigest()[:16]


def new_id(prefix: str, caller: Caller | None = None, key: str | None = None) -> str:
    """A random id, or the one that this caller's idempotency key always gives."""
    return f"{prefix}-{os.urandom(8).hex() if caller is None or key is None else digest([caller.name, key])}"


def until_settled(attempt: Callable[[], T]) -> T:
    """Repeats a read, a decision and a write for as long as another writer gets in between."""
    for _ in range(_ATTEMPTS):
        try:
            return attempt()
        except Conflict:
            continue
    raise Refusal("Others kept changing the same record, so nothing was stored. Try again.")
