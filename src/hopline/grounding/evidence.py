"""What the results hold, as plain tables: which names, texts, numbers and times stand in one record.

Every tool's rows, values and hops are laid out in the same way, so the check knows nothing about any one tool.
"""

from __future__ import annotations

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from hopline.answers.conclusion import has_answer
from hopline.answers.passages import visible
from hopline.core.filters import as_moment
from hopline.core.names import fold
from hopline.core.results import Row, Step
from hopline.text.words import spaced, stem
from hopline.traversal.view import View

Value = str | float | datetime
"""A name or a text is held as its `term_of`."""
Cells = dict[str, list[Value]]
"""One record."""

NAME, HOPS, ABOUT = "name", "hops", ""
# These say how a call was made or checked, or repeat another field. A model's own query is no evidence.
_NOT_FACTS = frozenset({"label", "query", "plan", "direction", "unverified", "lower_bounds", "by_hops"})
_COGNATE = 6
"""How many first letters two words must share."""
_STRINGS = re.compile(r"""(?<=['"])[^'"\\]+(?=\\?['"])""")


def term_of(text: str) -> str:
    """The same for every way of writing one name."""
    return fold(visible(text))


def stems_of(*identifiers: str) -> frozenset[str]:
    """Without the likes of "of" and "on", which say nothing about what a field holds."""
    words = (word for each in identifiers for word in spaced(each).split())
    return frozenset(stem(word) for word in words if len(word) > 2 and word != "for")


def terms_in(values: Iterable[Value]) -> set[str]:
    return {value for value in values if isinstance(value, str)}


@dataclass(eq=False)
class ResultRecords:
    """Records of one shape: a call's rows, its values, or the edges of one type."""

    records: list[Cells] = field(default_factory=list)
    is_cut: bool = False

    @cached_property
    def columns(self) -> dict[str, list[Value]]:
        names = dict.fromkeys(name for record in self.records for name in record)
        return {name: [value for each in self.records for value in each.get(name, ())] for name in names}

    @cached_property
    def terms(self) -> dict[str, set[str]]:
        """The columns of names and texts."""
        return {name: terms for name, values in self.columns.items() if (terms := terms_in(values))}

    def groups(self, column: str) -> dict[Value, list[Cells]]:
        groups = defaultdict(list)
        for record in self.records:
            for value in dict.fromkeys(record.get(column, ())):
                groups[value].append(record)
        return groups


class Evidence:
    """The results of the calls that a reply may rest on, as the caller sees them."""

    def __init__(self, question: str, steps: Sequence[Step], view: View) -> None:
        self.question, self.view = visible(question), view
        self.spellings: dict[str, str] = {}
        """For each term, how the results write it."""
        self.aliases: dict[str, str] = {}
        """The term for each id and key."""
        self.labels: dict[str, set[str]] = {}
        """For each term that names an entity."""
        self.flags: set[str] = set()
        """The terms that stand for a field that is true, such as `critical`."""
        self.edges: dict[str, set[tuple[str, str]]] = defaultdict(set)
        self.paths: list[set[str]] = []
        self.subjects: set[str] = set()
        """What the calls were about."""
        self._tables: dict[str, ResultRecords] = defaultdict(ResultRecords)
        self.links: dict[str, set[str]] = defaultdict(set)
        """For each term, those that a record has with it."""
        self.summaries: list[tuple[ResultRecords, Cells]] = []
        """For each call, the record of its values, and the table that it is in."""
        self.rows = [(step, self._add(step)) for step in steps]
        self.tables = list(self._tables.values())
        self.hops = {ends for pairs in self.edges.values() for pair in pairs for ends in (pair, pair[::-1])}
        """Each edge, both ways round."""
        columns = (name for table in self.tables for name in table.columns if name != NAME)
        self.words = stems_of(*columns, *view.schema.labels, *view.schema.types, HOPS)
        """The stems in the names of labels, relations and fields."""
        self.nouns = stems_of(*view.schema.labels)
        # A query's rows, and fields such as `owners`, name entities without saying what they are.
        terms = sorted(self.spellings.keys() - self.labels.keys() - self.flags)
        for term, nodes in zip(terms, view.lookup([self.spellings[each] for each in terms]), strict=True):
            if len(nodes):
                self.labels[term] = {ref.label for ref in view.reader.identify(nodes[:5])}

    def words_like(self, words: Iterable[str]) -> frozenset[str]:
        """The results' own stems for these words, or for their cognates: `severity` for "sévérité"."""
        stems = stems_of(*words)
        others = {_without_accents(each) for each in stems - self.words if not each.startswith("depend")}
        near = (x for x in self.words for each in others if each.startswith(x[: max(_COGNATE, len(x) - 2)]))
        return stems & self.words | {each for each in near if len(each) >= _COGNATE}

    def nouns_for(self, terms: Iterable[Value]) -> frozenset[str]:
        """The stems of their labels."""
        return stems_of(*{label for term in terms_in(terms) for label in self.labels.get(term, ())})

    def are_linked(self, one: str, other: str) -> bool:
        return self.share_a_record(one, other) or self.share_a_path(one, other)

    def share_a_record(self, one: str, other: str) -> bool:
        return other in self.links[one]

    def share_a_path(self, one: str, other: str) -> bool:
        return any(one in path and other in path for path in self.paths)

    def are_alike(self, one: str, other: str) -> bool:
        """Whether two terms could be items of one list: they have a label or, lacking labels, a column in common."""
        if one in self.labels and other in self.labels:
            return not self.labels[one].isdisjoint(self.labels[other])
        return any({one, other} <= terms for table in self.tables for terms in table.terms.values())

    def _add(self, step: Step) -> ResultRecords:
        """Calls that differ only in their entities fill one table, so that their results can't be swapped."""
        result, about = step.result, list[Value]()
        for candidate in result.candidates:
            self._node(candidate.id, candidate.name)
        shape = json.dumps([step.tool, step.arguments], ensure_ascii=False, sort_keys=True, default=str)
        plain = [each for each in step.arguments.values() if isinstance(each, str)]
        given = sorted({*plain, *_STRINGS.findall(shape)}) if has_answer(step) else []
        for text, nodes in zip(given, self.view.lookup(given), strict=True):
            for ref in self.view.reader.identify(nodes[:1]) if len(nodes) else ():
                if text in (ref.name, ref.key, ref.id, *plain):
                    about.append(self._node(ref.id, ref.name))
                    shape = shape.replace(text, "")
        self.subjects |= terms_in(about)
        values = dict(result.values)
        if isinstance(live := values.get("live"), list):
            # A value that a live system has overruled is no evidence any more.
            values["live"] = [{key: each.get(key) for key in ("id", NAME, "live")} for each in live]
        summary = self._record(values, f"{shape} values", about)
        self.summaries.append((self._tables[f"{shape} values"], summary))
        rows = (row for row in result.rows if not (step.tool == "recall" and row.get("stale")))
        self._tables[shape].is_cut |= len(result.rows) < result.total
        return ResultRecords([self._record(row, shape, about) for row in rows])

    def _record(self, row: Row, table: str, about: list[Value]) -> Cells:
        record: Cells = {ABOUT: about}
        if _is_node(row):
            record[NAME] = [self._node(row["id"], row[NAME])]
        for name in sorted(row.keys() - _NOT_FACTS - ({"id", NAME} if _is_node(row) else set())):
            self._fill(record, name, row[name], table)
        # Unless they are one entity's, the items of its lists say nothing about each other.
        cells = [terms_in(cell) for cell in record.values()]
        terms = set[str]().union(*cells)
        shared = {term for cell in cells if NAME in record or len(cell) == 1 for term in cell}
        for term in terms:
            self.links[term] |= terms if term in shared else shared
        self._tables[table].records += _unzipped(record)
        return record

    def _fill(self, record: Cells, name: str, value: Any, table: str) -> None:
        cell = record.setdefault(name, [])
        if isinstance(value, list) and value and all(map(_is_hop, value)):
            self.paths.append(path := {end for hop in value for end in self._hop(hop)})
            # What else a row's path passes through is told of the row, as an author is of a post.
            own = record.get(NAME, [])
            cell += sorted(x for x in path - self.subjects if own and not self.are_alike(x, str(own[0])))
        elif isinstance(value, list):
            for item in value:
                if isinstance(item, dict):
                    cell += self._record(item, f"{table}.{name}", record.get(NAME, record[ABOUT])).get(
                        NAME, []
                    )
                else:
                    self._fill(record, name, item, table)
        elif _is_hop(value):
            self.paths.append(set(ends := self._hop(value)))
            cell += ends
        elif isinstance(value, dict):
            cell += [self._node(value["id"], value[NAME])] if _is_node(value) else []
            for key in sorted(value.keys() - ({"id", NAME, "label"} if _is_node(value) else set())):
                self._fill(record, f"{name} {key}", value[key], table)
        elif value is True:
            self.flags.add(flag := self._term(spaced(re.split("[ .]", name)[-1])))
            cell.append(flag)
        elif value is not False and re.fullmatch(r"-?\d+(\.\d+)?(e-?\d+)?", str(value)):
            cell.append(float(value))
        elif re.match(r"\d{4}-\d\d-\d\d", str(value)) and (moment := as_moment(value)):
            cell.append(moment)
        elif value and str(value).partition(":")[0] not in self.view.schema.types:
            cell.append(self._term(str(value)))

    def _hop(self, hop: Row) -> tuple[str, str]:
        source, target = (self._node(hop[f"{end}_id"], hop[end]) for end in ("source", "target"))
        if (source, target) not in self.edges[hop["type"]]:
            self.edges[hop["type"]].add((source, target))
            # Marks as names, so that no word of a reply is taken for one of these columns.
            self._record(
                {"<": hop["source"], ">": hop["target"], **(hop.get("properties") or {})}, hop["type"], []
            )
        return source, target

    def _node(self, node_id: str, name: str) -> str:
        term, (label, _, key) = self._term(name), node_id.partition(":")
        self.labels.setdefault(term, set()).add(label)
        self.aliases |= dict.fromkeys(map(term_of, (node_id, key)), term)
        return term

    def _term(self, text: str) -> str:
        self.spellings.setdefault(term := term_of(text), visible(text))
        return term


def _unzipped(record: Cells) -> list[Cells]:
    """A list of numbers goes item by item with the row's other lists of its length."""
    size = max((len(cell) for cell in record.values() if float in map(type, cell)), default=0)
    lists = {name: cell for name, cell in record.items() if len(cell) == size}
    if size < 2 or len(lists) < 2:
        return [record]
    return [record | {name: [cell[at]] for name, cell in lists.items()} for at in range(size)]


def _without_accents(word: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFD", word) if not unicodedata.combining(each))


def _is_node(value: Row) -> bool:
    return isinstance(value.get("id"), str) and isinstance(value.get(NAME), str)


def _is_hop(value: Any) -> bool:
    return isinstance(value, dict) and {"source", "type", "target", "source_id", "target_id"} <= value.keys()
