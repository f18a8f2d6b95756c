"""Tables of `parent` and `child`, which don't say by themselves which of the two needs the other."""

from __future__ import annotations

from hopline.core.batches import DEFAULT_TYPE, Source
from hopline.core.phrases import counted
from hopline.files.table import folded
from hopline.sources.file import File, NotASource
from hopline.sources.format import Format
from hopline.sources.tables import headings
from hopline.sources.tables.table_batches import edge_batches, or_default
from hopline.sources.tables.table_rows import Rows


def read(file: File) -> Source:
    header = file.header
    parent, child = _ends(file) or (0, 1)
    source, target = (parent, child) if _dependant(file) == "parent" else (child, parent)
    rows = Rows(file, [child])
    if roots := rows.table.columns[parent].null_count:
        file.assume(f"{counted(roots, 'row')} with no {header[parent]} made no edge and no node")
        rows.keep(rows.table.columns[parent].is_valid())
    type_ = header.find(headings.EDGE_TYPE)
    source_label, target_label = (header.find([f"{header[end]}_label"]) for end in (source, target))
    batches = edge_batches(
        file,
        (rows.text(source_label), rows.text(source)),
        or_default(file, rows.text(type_), DEFAULT_TYPE, "type"),
        (rows.text(target_label), rows.text(target)),
        rows.properties({parent, child, type_, source_label, target_label}) | rows.origins,
    )
    return file.source(batches=batches)


def _dependant(file: File) -> str:
    """An assembly needs its parts, and a subclass its superclass, so a guess would be backwards half the time."""
    if file.options.dependant:
        return file.options.dependant
    if file.header.has(["call_count"]):
        file.assume("as in Jaeger's dependency lists, a parent calls its child")
        return "parent"
    raise NotASource(
        file.path,
        "Its columns don't say whether a parent needs its child, or a child its parent. "
        "Set the dependant option (--dependant) to parent or child.",
        file.header_line,
    )


def _ends(file: File) -> tuple[int, int] | None:
    """`parent` and `child`, or the two with an ending in common, such as `parent_id` and `child_id`."""
    parents = [heading for heading in map(folded, file.header) if heading.startswith("parent")]
    endings = [heading.removeprefix("parent") for heading in parents]
    for ending in ("", "id", *(one for one in endings if one not in ("label", "type"))):
        parent, child = (file.header.find([word + ending]) for word in ("parent", "child"))
        if parent is not None and child is not None:
            return parent, child
    return None


def _is_parent_child(file: File) -> bool:
    """A table of named things may have both as properties, and one with `source` and `target` has its ends."""
    is_nodes = file.header.has(["name"] if file.options.dependant else headings.NODE_KEY)
    return bool(_ends(file)) and not is_nodes and not headings.ends_in(file.header)


FORMATS = (Format("parent-child", read=read, is_table=_is_parent_child),)
