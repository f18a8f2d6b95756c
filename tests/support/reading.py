"""Writes files, reads them as sources, and gives back plain values to assert on."""

from pathlib import Path
from textwrap import dedent

import pytest

from hopline.core.batches import FILE, FROM, KEY, LINE, TO, NodeBatch
from hopline.core.columns import rows_of
from hopline.core.errors import FileError
from hopline.sources.options import ReadOptions
from hopline.sources.read_files import read


def write(folder, files):
    """Each value is bytes, or text that is dedented."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
    return [folder / name for name in files]


def _id(label, key):
    return f"{label}:{key}" if label else key


class Read:
    """`nodes` by id, and `edges` as (source id, type, target id, properties).

    `origins` has the file and line of each edge, in the same order.
    """

    def __init__(self, paths, base, **options):
        self.reading = read([Path(path) for path in paths], ReadOptions(**options), base=base)
        self.sources = {source.name: source for source in self.reading.sources}
        self.nodes, self.edges, self.origins = {}, [], []
        for name, batch in ((one.name, batch) for one in self.reading.sources for batch in one.batches):
            for row in rows_of(batch.table):
                if isinstance(batch, NodeBatch):
                    self.nodes.setdefault(_id(batch.label, row.pop(KEY)), {}).update(row)
                else:
                    source, target = (
                        _id(batch.source_label, row.pop(FROM)),
                        _id(batch.target_label, row.pop(TO)),
                    )
                    self.origins.append((row.pop(FILE, Path(name).name), row.pop(LINE, None) or None))
                    self.edges.append((source, batch.type, target, row))
        self.assumed, self.warnings, self.skipped = (
            "\n".join(notes) for notes in (self.reading.assumed, self.reading.warnings, self.reading.skipped)
        )

    def pairs(self, type="DEPENDS_ON"):
        """Each edge of a type as "source>target", with `Service:` left off."""
        found = (f"{source}>{target}" for source, kind, target, _ in self.edges if kind == type)
        return sorted(pair.replace(">Service:", ">").removeprefix("Service:") for pair in found)


def named(folder, files, **options):
    return Read(write(folder, files), folder, **options)


def in_folder(folder, files, **options):
    write(folder, files)
    return Read([folder], folder, **options)


def refusal(folder, files, how=named, **options):
    with pytest.raises(FileError) as caught:
        how(folder, files, **options)
    return str(caught.value)
