"""The view that tools are given: the graph, and the records, as one caller may see them."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from hopline.core.records import Record
from hopline.traversal.view import View, unfiltered_records


class PermittedRecords:
    """Records to read. Writes go through the tools, which check them."""

    def __init__(self, view: View) -> None:
        self._view = view

    def read(
        self, kind: str, *, ids: Collection[str] | None = None, subjects: Collection[str] | None = None
    ) -> list[Record]:
        """The store's owner gets all records of the kind, and a principal the memory that `recall` would show.

        A principal gets no other kind. Parts of a task or a proposal may be hidden, and their tools leave those out.
        """
        from hopline.knowledge.memory_records import Memory, as_read

        is_owner = self._view.caller.principal is None
        if not is_owner and kind != Memory.KIND:
            return []
        records = unfiltered_records(self._view).read(kind, ids=ids, subjects=subjects)
        if is_owner:
            return records
        permitted = {each.memory.id for each in as_read(self._view, list(map(Memory.of, records)))}
        # What a record rests on is kept as digests of properties, some of which may be hidden.
        return [replace(each, body=each.body | {"support": {}}) for each in records if each.id in permitted]


class CallerView(View):
    @property
    def records(self) -> PermittedRecords:
        return PermittedRecords(self)
