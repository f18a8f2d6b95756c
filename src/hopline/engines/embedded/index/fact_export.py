"""Some of an index's nodes and edges as tables of facts again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection

import pyarrow as pa

from hopline.core.arrays import Numbers
from hopline.core.batches import FROM, KEY, TO
from hopline.core.columns import stack
from hopline.core.schema import Triple
from hopline.engines.embedded.index.index import Index
from hopline.engines.reader import Links
from hopline.facts.fact_tables import Facts, without_columns
from hopline.facts.merge import unified


def facts_in(index: Index, nodes: Numbers, edges: Links, left_out: Collection[str] = ()) -> Facts:
    """`edges` run from source to target. Columns that are `left_out` aren't read."""

    def rows(table: pa.Table, offsets: Numbers, identity: dict[str, Numbers]) -> pa.Table:
        properties = without_columns(table, {FROM, *left_out})
        keys = {name: index.names.column("key", ends) for name, ends in identity.items()}
        return pa.table(keys | {name: properties[name].take(offsets) for name in properties.column_names})

    by_label: dict[str, list[pa.Table]] = defaultdict(list)
    for places, table, offsets in index.nodes.grouped(nodes):
        [label] = index.nodes.kinds_of(nodes[places[:1]])
        by_label[label].append(rows(table, offsets, {KEY: nodes[places]}))
    by_triple: dict[Triple, list[pa.Table]] = defaultdict(list)
    for places, table, offsets in index.edges.grouped(edges.edge):
        [triple] = index.edges.kinds_of(edges.edge[places[:1]])
        by_triple[triple].append(
            rows(table, offsets, {FROM: edges.origin[places], TO: edges.reached[places]})
        )
    return Facts(
        {label: stack(tables) for label, tables in sorted(by_label.items())},
        unified({triple: stack(tables) for triple, tables in by_triple.items()}),
    )
