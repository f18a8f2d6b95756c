"""The whole store as JSON Lines that `load` reads back."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TextIO

from hopline.core.batches import FROM, KEY, TO, NodeBatch, Source
from hopline.core.records import Record
from hopline.core.values import tag
from hopline.sources.export.row_batches import each_row

FORMAT_KEY = "hopline_export"
FORMAT_VERSION = 1


def write_backup(sources: Iterable[Source], records: Iterable[Record], out: TextIO) -> None:
    """The last line counts the others, so that a copy that was cut short is refused."""
    encode = json.JSONEncoder(separators=(",", ":")).encode
    out.write(encode({FORMAT_KEY: FORMAT_VERSION}) + "\n")
    count = 0
    for line in _lines(sources, records):
        out.write(encode(line) + "\n")
        count += 1
    out.write(encode({"end": count}) + "\n")


def _lines(sources: Iterable[Source], records: Iterable[Record]) -> Iterator[dict[str, Any]]:
    for source in sources:
        yield {"source": source.name, "format": source.format, "details": _tagged(source.details)}
        for batch in source.batches:
            for row in each_row(batch.table):
                if isinstance(batch, NodeBatch):
                    head = {"node": batch.label, "key": row.pop(KEY)}
                else:
                    ends = {
                        "from": [batch.source_label, row.pop(FROM)],
                        "to": [batch.target_label, row.pop(TO)],
                    }
                    head = {"edge": batch.type, **ends}
                yield {**head, "properties": _tagged(row)}
    for record in records:
        yield {
            "record": record.kind,
            "id": record.id,
            "subject": record.subject,
            "revision": record.revision,
            "body": _tagged(record.body),
        }


def _tagged(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: tag(value) for name, value in values.items()}
