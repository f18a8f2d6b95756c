"""What the results hold, as plain tables: which names, texts, numbers and times stand in one record.

Every tool's rows, values and hops are laid out in the same way, so the check knows nothing about any one tool.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import combinations
from typing import Any

from hopline.core.filters import as_moment
from hopline.core.names import fold
from hopline.core.results import Row, Step
from hopline.grounding.conclusion import has_answer
from hopline.grounding.passages import visible
from hopline.text.words import spaced, stem
from hopline.traversal.view import View

Value = str | float | datetime
"""A name or a text is held as its `term_of`."""
Record = dict[str, list[Value]]

NAME, HOPS = "name", "hops"
_ABOUT = " about"
# These say how a call was made or checked, or repeat another field. A model's own query is no evidence.
_NOT_FACTS = frozenset({"label", "query", "plan", "direction", "unverified", "lower_bounds", "by_hops"})
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_QUOTED = re.compile(r"""(?<=['"])[^'"]+(?=['"])""")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def term_of(text: str) -> str:
    """The same for every way of writing one name."""
    return fold(visible(text))


def stems_of(identifier: str) -> frozenset[str]:
    """Without the likes of "of" and "on", which say nothing about what a field holds."""
    return frozenset(stem(word) for word in spaced(identifier).split() if len(word) > 2 and word != "for")


@dataclass(eq=False)
class Table:
    records: list[Record] = field(default_factory=list)
    labels: set[str] = field(default_factory=set)

    @cached_property
    def columns(self) -> dict[str, list[Value]]:
        columns: dict[str, list[Value]] = defaultdict(list)
        for record in self.records:
            for name, values in record.items():
                columns[name] += values
        return dict(columns)

    @cached_property
    def terms(self) -> dict[str, set[str]]:
        """The columns of names and texts."""
        found = {name: set(terms_in(values)) for name, values in self.columns.items()}
        return {name: terms for name, terms in found.items() if terms}


def terms_in(values: Iterable[Value]) -> list[str]:
    return [value for value in values if isinstance(value, str)]


class Evidence:
    """The results of the calls that a reply may rest on, as the caller sees them."""

    def __init__(self, question: str, steps: Sequence[Step], view: View) -> None:
        self.question, self.steps, self.view = visible(question), steps, view
        self.spellings: dict[str, str] = {}
        """For each term, how the results write it."""
        self.aliases: dict[str, str] = {}
        """The term for each id and key."""
        self.labels: dict[str, set[str]] = defaultdict(set)
        self.flags: set[str] = set()
        """The terms that stand for a field that is true, such as `critical`."""
        self.edges: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self.paths: list[set[str]] = []
        self.subjects: set[str] = set()
        """What the calls were about."""
        self.rows: list[tuple[Step, Table]] = []
        self._tables: dict[tuple[str, str], Table] = defaultdict(Table)
        self._types = set(view.schema.types)
        for step in steps:
            self._add(step)
        self._look_up_labels()

    @cached_property
    def tables(self) -> list[Table]:
        return list(self._tables.values())

    @cached_property
    def hops(self) -> set[tuple[str, str]]:
        """Each edge, both ways round."""
        return {ends for pairs in self.edges.values() for pair in pairs for ends in (pair, pair[::-1])}

    @cached_property
    def words(self) -> frozenset[str]:
        """The stems in the names of labels, relations and fields."""
        schema = self.view.schema
        names = {name for table in self.tables for name in table.columns if name != NAME}
        return frozenset().union(*map(stems_of, {*names, *schema.labels, *schema.types, HOPS}))

    @cached_property
    def nouns(self) -> frozenset[str]:
        """The stems of the labels of the entities."""
        return frozenset().union(*map(self.nouns_for, self.labels))

    def nouns_for(self, term: str) -> frozenset[str]:
        return frozenset().union(*map(stems_of, self.labels.get(term, ())))

    def are_linked(self, one: str, other: str) -> bool:
        """Whether a record or a path holds both."""
        return self.share_a_record(one, other) or self.share_a_path(one, other)

    def share_a_record(self, one: str, other: str) -> bool:
        return not self._places[one].isdisjoint(self._places[other])

    def share_a_path(self, one: str, other: str) -> bool:
        return any(one in path and other in path for path in self.paths)

    def distance(self, source: str, target: str, types: Iterable[str]) -> int | None:
        """In hops along the arrows of these types."""
        edges = [pair for kind in types for pair in self.edges.get(kind, ())]
        seen, layer, hops = {source}, {source}, 0
        while layer := {far for near, far in edges if near in layer} - seen:
            seen, hops = seen | layer, hops + 1
            if target in layer:
                return hops
        return None

    def are_alike(self, one: str, other: str) -> bool:
        """Whether two terms could be items of one list: they have a label or a column in common."""
        return not self.kinds[one].isdisjoint(self.kinds[other])

    @cached_property
    def kinds(self) -> dict[str, set[str]]:
        kinds: dict[str, set[str]] = defaultdict(set, {term: set(of) for term, of in self.labels.items()})
        for table in self.tables:
            for column, terms in table.terms.items():
                for term in terms:
                    kinds[term] |= set() if self.labels.get(term) else {column}
        return kinds

    @cached_property
    def _places(self) -> dict[str, set[int]]:
        records = (record for table in self.tables for record in table.records)
        held = (terms for record in records for terms in _groups_in(record))
        places = defaultdict(set)
        for at, terms in enumerate(held):
            for term in terms:
                places[term].add(at)
        return places

    def _add(self, step: Step) -> None:
        result = step.result
        for candidate in result.candidates:
            self._node(candidate.id, candidate.name)
        about, form = self._subjects_of(step) if has_answer(step) else ([], step.tool)
        self.subjects.update(about)
        values = dict(result.values)
        if isinstance(live := values.get("live"), list):
            # A value that a live system has overruled is no evidence any more.
            values["live"] = [{key: each.get(key) for key in ("id", "name", "live")} for each in live]
        self._record(values, (form, "values"), about)
        rows = [row for row in result.rows if not (step.tool == "recall" and row.get("stale"))]
        own = Table([self._record(row, (form, "rows"), about) for row in rows])
        own.labels = {row["label"] for row in rows if isinstance(row.get("label"), str)}
        self.rows.append((step, own))

    def _subjects_of(self, step: Step) -> tuple[list[str], str]:
        """The entities in a call's arguments, and the rest of the call.

        Calls that differ only in their entities fill one table, so that their results can't be swapped.
        """
        form = json.dumps([step.tool, step.arguments], ensure_ascii=False, sort_keys=True, default=str)
        given = sorted({*_texts_in(step.arguments), *_QUOTED.findall(str(step.arguments.get("query", "")))})
        about, reader = [], self.view.reader
        for text, nodes in zip(given, reader.lookup(given) if given else (), strict=True):
            refs = reader.identify(nodes[:1]) if len(nodes) else []
            if refs and (text in (refs[0].name, refs[0].key, refs[0].id) or text in step.arguments.values()):
                about.append(self._node(refs[0].id, refs[0].name))
                form = form.replace(text, "")
        return about, form

    def _record(self, row: Row, place: tuple[str, str], about: Sequence[str]) -> Record:
        record: Record = {_ABOUT: list(about)}
        if _is_node(row):
            record[NAME] = [self._node(row["id"], row[NAME])]
            row = {name: value for name, value in row.items() if name not in ("id", NAME)}
        for name, value in row.items():
            if name not in _NOT_FACTS:
                self._fill(record, name, value, place)
        self._tables[place].records += _unzipped(record)
        return record

    def _fill(self, record: Record, name: str, value: Any, place: tuple[str, str]) -> None:
        if isinstance(value, list) and value and all(map(_is_hop, value)):
            self.paths.append({end for hop in value for end in self._hop(hop, place)})
        elif isinstance(value, list):
            record.setdefault(name, [])
            for item in value:
                if isinstance(item, dict) and not _is_hop(item):
                    about = terms_in(record.get(NAME, record[_ABOUT]))
                    record[name] += self._record(item, (place[0], f"{place[1]}.{name}"), about).get(NAME, [])
                else:
                    self._fill(record, name, item, place)
        elif _is_hop(value):
            self.paths.append(set(ends := self._hop(value, place)))
            record.setdefault(name, []).extend(ends)
        elif isinstance(value, dict):
            if _is_node(value):
                record.setdefault(name, []).append(self._node(value["id"], value[NAME]))
            for key, item in value.items():
                if not (_is_node(value) and key in ("id", NAME, "label")):
                    self._fill(record, f"{name} {key}", item, place)
        else:
            record.setdefault(name, []).extend(self._values(name, value))

    def _values(self, name: str, value: Any) -> Iterator[Value]:
        if value is True:
            self.flags.add(flag := self._term(spaced(name.rpartition(" ")[2].rpartition(".")[2])))
            yield flag
        elif value is None or value is False or value == "" or str(value).partition(":")[0] in self._types:
            return
        elif isinstance(value, int | float) or _NUMBER.fullmatch(str(value)):
            yield float(value)
        elif _ISO_DAY.match(str(value)) and (moment := as_moment(value)):
            yield moment
        else:
            yield self._term(str(value))

    def _hop(self, hop: Row, place: tuple[str, str]) -> tuple[str, str]:
        source, target = (self._node(hop[f"{end}_id"], hop[end]) for end in ("source", "target"))
        if (source, target) not in self.edges[hop["type"]]:
            self.edges[hop["type"]].add((source, target))
            record: Record = {" source": [source], " target": [target], _ABOUT: []}
            self._fill(record, "", hop.get("properties") or {}, place)
            self._tables["", hop["type"]].records.append(record)
        return source, target

    def _node(self, node_id: str, name: str) -> str:
        term, (label, _, key) = self._term(name), node_id.partition(":")
        self.labels[term].add(label)
        self.aliases |= dict.fromkeys(map(term_of, (node_id, key)), term)
        return term

    def _term(self, text: str) -> str:
        self.spellings.setdefault(term := term_of(text), visible(text))
        return term

    def _look_up_labels(self) -> None:
        """A query's rows, and fields such as `owners`, name entities without saying what they are."""
        terms = [term for term in self.spellings if term not in self.labels and term not in self.flags]
        reader = self.view.reader
        found = reader.lookup([self.spellings[term] for term in terms]) if terms else []
        for term, nodes in zip(terms, found, strict=True):
            if len(nodes):
                self.labels[term] = {ref.label for ref in reader.identify(nodes[:5])}
        self.labels = dict(self.labels)


def column_pairs(table: Table) -> Iterator[tuple[set[str], set[str]]]:
    """The terms of each two columns that can be told apart."""
    pairs = combinations(table.terms.values(), 2)
    return ((one, other) for one, other in pairs if one.isdisjoint(other))


def _unzipped(record: Record) -> list[Record]:
    """A list of numbers goes item by item with the row's other lists of its length."""
    size = max((len(cell) for cell in record.values() if float in map(type, cell)), default=0)
    lists = {name: cell for name, cell in record.items() if len(cell) == size}
    if size < 2 or len(lists) < 2:
        return [record]
    return [record | {name: [cell[at]] for name, cell in lists.items()} for at in range(size)]


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)
    elif isinstance(value, str):
        yield value


def _groups_in(record: Record) -> list[set[str]]:
    """The terms that a record puts together. Two lists side by side say nothing about each other."""
    cells = [set(terms_in(cell)) for cell in record.values()]
    single = {term for cell in cells if len(cell) == 1 for term in cell}
    if record.get(NAME):
        return [single.union(*cells)]
    return [single | cell for cell in cells if len(cell) > 1] or [single]


def _is_node(value: Row) -> bool:
    return isinstance(value.get("id"), str) and isinstance(value.get(NAME), str)


def _is_hop(value: Any) -> bool:
    return isinstance(value, dict) and {"source", "type", "target", "source_id", "target_id"} <= value.keys()
