"""Facts as CSV and GraphML, for other tools. Lists and maps become JSON text."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, TextIO
from xml.sax.saxutils import escape, quoteattr

import pyarrow as pa

from hopline.core.batches import FROM, KEY, NAME, OWN_COLUMNS, TO
from hopline.core.schema import Triple
from hopline.core.values import to_json
from hopline.files.table import Header, folded
from hopline.sources.export.row_batches import each_row
from hopline.sources.tables.headings import misleading
from hopline.sources.vocabulary import GRAPHML_KEY, PROPERTY_PREFIX

Nodes = Mapping[str, pa.Table]
Edges = Mapping[Triple, pa.Table]

_NODE_HEADINGS = ("id", "label", NAME)
_EDGE_HEADINGS = ("source", "target", "type", "source_label", "target_label")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_GRAPHML_TYPES = {pa.int64(): "long", pa.float64(): "double", pa.bool_(): "boolean"}


def _property_types(tables: Iterable[pa.Table]) -> dict[str, set[pa.DataType]]:
    found: dict[str, set[pa.DataType]] = {}
    for field in (field for table in tables for field in table.schema if field.name not in OWN_COLUMNS):
        found.setdefault(field.name, set()).add(field.type)
    return dict(sorted(found.items()))


def _text(value: Any) -> str:
    plain = to_json(value)
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)


def write_nodes_csv(nodes: Nodes, out: TextIO) -> None:
    names = [name for name in _property_types(nodes.values()) if name != NAME]
    rows = (
        [row[KEY], label, row.get(NAME), *map(row.get, names)]
        for label, table in nodes.items()
        for row in each_row(table)
    )
    _write_csv(_NODE_HEADINGS, names, rows, out)


def write_edges_csv(edges: Edges, out: TextIO) -> None:
    names = list(_property_types(edges.values()))
    rows = (
        [row[FROM], row[TO], triple.type, triple.source, triple.target, *map(row.get, names)]
        for triple, table in edges.items()
        for row in each_row(table)
    )
    _write_csv(_EDGE_HEADINGS, names, rows, out)


def _write_csv(own: tuple[str, ...], names: list[str], rows: Iterable[list[Any]], out: TextIO) -> None:
    others = misleading(Header([*own, *names]), of_nodes=own == _NODE_HEADINGS)
    taken = {folded(heading) for heading in (*own, *others)}
    writer = csv.writer(out)
    writer.writerow([*own, *(_cell(PROPERTY_PREFIX * (folded(name) in taken) + name) for name in names)])
    writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> str:
    """An apostrophe stops a spreadsheet from running text as a formula."""
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return "" if value is None else _text(value)


def write_graphml(nodes: Nodes, edges: Edges, out: TextIO) -> None:
    """Labels and types go in `labelV` and `labelE`, as TinkerPop has them."""
    out.write(
        '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    )
    node_keys = _write_keys("node", ["labelV", GRAPHML_KEY], nodes.values(), out)
    edge_keys = _write_keys("edge", ["labelE"], edges.values(), out)
    out.write('  <graph edgedefault="directed">\n')
    for label, table in nodes.items():
        for row in each_row(table):
            data = _data(node_keys, {**row, "labelV": label, GRAPHML_KEY: row[KEY]})
            out.write(f"    <node id={_id(label, row[KEY])}>{data}</node>\n")
    for triple, table in edges.items():
        for row in each_row(table):
            ends = f"source={_id(triple.source, row[FROM])} target={_id(triple.target, row[TO])}"
            out.write(f"    <edge {ends}>{_data(edge_keys, {**row, 'labelE': triple.type})}</edge>\n")
    out.write("  </graph>\n</graphml>\n")


def _write_keys(owner: str, own: list[str], tables: Iterable[pa.Table], out: TextIO) -> dict[str, str]:
    """Declares each property, and returns the id that it was given."""
    types = _property_types(tables) | {name: {pa.string()} for name in own}
    ids = {
        name: name if name.startswith("label") and name in own else f"{owner[0]}{at}"
        for at, name in enumerate(types)
    }
    for name, kinds in types.items():
        kind = _GRAPHML_TYPES.get(next(iter(kinds)), "string") if len(kinds) == 1 else "string"
        out.write(
            f'  <key id="{ids[name]}" for="{owner}" attr.name={quoteattr(_legal(name))} attr.type="{kind}"/>\n'
        )
    return ids


def _id(label: str, key: str) -> str:
    # Escaping the label's colons keeps `a:b` + `c` apart from `a` + `b:c`.
    return quoteattr(_legal(f"{label.replace('%', '%25').replace(':', '%3A')}:{key}"))


def _data(keys: Mapping[str, str], row: Mapping[str, Any]) -> str:
    entities = {"\r": "&#13;"}
    return "".join(
        f'<data key="{keys[name]}">{escape(_legal(_text(value)), entities)}</data>'
        for name, value in row.items()
        if name in keys
    )


def _legal(text: str) -> str:
    """XML can't hold most control characters in any form, so they are spelt out."""
    return _NOT_IN_XML.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
