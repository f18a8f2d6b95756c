"""The numbers that the results state, and those that follow from counting their rows."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, combinations
from typing import Any

from hopline.core.results import Result, Row
from hopline.core.values import is_number
from hopline.grounding.conclusion import has_answer
from hopline.grounding.evidence import Evidence, keys_in, leaves_in, strings_in, without_path
from hopline.grounding.words import is_form_of, listed_in_order, roots, words_in

_UNITS, _TENS = listed_in_order("units"), listed_in_order("tens")
_WORDS = {word: at for at, word in enumerate(_UNITS)} | {word: 20 + 10 * at for at, word in enumerate(_TENS)}
_BELOW_100 = rf"(?:{'|'.join(_TENS)})[- ](?:{'|'.join(_UNITS[1:10])})|{'|'.join(_WORDS)}"

NUMBER = re.compile(
    r"(?<![\w.])(?<![^\W\d]-)(?:\d{1,3}(?:,\d{3})+|\d{1,18})(?:\.\d{1,18})?(?!\d|\.\d)"
    rf"|\b(?:(?:a|{'|'.join(_UNITS[1:10])}) hundred(?: (?:and )?(?:{_BELOW_100}))?|a dozen|{_BELOW_100})\b",
    re.IGNORECASE,
)
MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.]*\d(?:Z|[+-]\d\d:\d\d)?)?|(?<![\d:])\d\d?:\d\d(?::\d\d)?")


def value_of(number: str) -> float:
    if number[0].isdigit():
        return float(number.replace(",", ""))
    value = 0
    for word in re.split(r"[- ]", number.casefold()):
        value = max(value, 1) * 100 if word == "hundred" else value + (_WORDS | {"dozen": 12}).get(word, 0)
    return value


def _numbers_in(texts: Iterable[str]) -> set[float]:
    return {value_of(found) for text in texts for found in NUMBER.findall(MOMENT.sub(" ", text))}


class Figures:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._results = [step.result for step in evidence.steps if has_answer(step)]
        self._final = [step.result for step in evidence.answering]
        self._asked = _numbers_in([evidence.question])

    @cached_property
    def totals(self) -> set[float]:
        return {step.result.total for step in self._evidence.decisive if not _is_one_aggregate(step.result)}

    @cached_property
    def row_names(self) -> set[str]:
        return keys_in([row.get("name", row) for result in self._final for row in result.rows])

    def wholes(self, nouns: Sequence[str]) -> set[float]:
        """The answers to "how many of these are there in all?"."""
        found = set(self.totals)
        wanted = {root for noun in nouns for root in roots(noun)} | (
            {"person"} if "people" in nouns else set()
        )
        for result in self._results:
            found |= set(_aggregates(result, wanted))
            if _is_one_aggregate(result):
                continue
            found.add(result.total)
            if not result.truncated or result.reason == "depth_limit":
                found |= set(_sizes(result.rows, wanted))
        if len(self._final) > 1:
            found |= {len(self.row_names), sum(result.total for result in self._final)}
        return found | {
            shape.count
            for label, shape in self._evidence.schema.labels.items()
            if label.casefold() in wanted and any(step.tool == "schema" for step in self._evidence.decisive)
        }

    def most_of(self, nouns: Sequence[str]) -> float:
        """No part is greater than the whole. That is known only where the nouns name the rows of a lone result."""
        labels = {str(row.get("label")) for result in self._results for row in result.rows}
        names_rows = len(labels) == 1 and any(is_form_of(noun, roots(min(labels))) for noun in nouns)
        is_whole = len(self._results) == 1 and "relations" not in self._results[0].values
        return max(self.wholes(nouns)) if names_rows and is_whole else math.inf

    @cached_property
    def percentages(self) -> set[float]:
        """Shares of a total, such as 75 for 6 of 8."""
        return {100 * part / total for total in self.totals for part in self.parts if 0 < part < total}

    @cached_property
    def differences(self) -> set[float]:
        """Between a result's large figures. Those between small ones would let almost any number pass."""
        large = [
            value
            for result in self._final
            for value in result.values.values()
            if is_number(value) and value > 999
        ]
        return {abs(one - other) for one, other in combinations(large, 2)}

    @cached_property
    def stated_in_words(self) -> set[float]:
        return self._asked | _numbers_in(text for text in self._evidence.strings if " " in text)

    @cached_property
    def direct(self) -> set[float]:
        """How many are one hop away, where the results tell."""
        found: set[float] = set()
        for result in self._final:
            near = [row for row in result.rows if row.get("hops") == 1]
            if near:
                found.add(direct := _by_hops(result).get("1", len(near)))
                if direct == len(near):
                    found |= set(Counter(str(row.get("label")) for row in near).values())
        return found

    @cached_property
    def by_distance(self) -> set[float]:
        """How many are at, within or beyond some number of hops."""
        found: set[float] = set()
        for result in self._results:
            levels = list(_by_hops(result).values()) or _tally(row.get("hops") for row in result.rows)
            within = list(accumulate(levels))
            found |= {*levels, *within, *(result.total - count for count in within)}
        return found

    @cached_property
    def parts(self) -> set[float]:
        """Every other count of some of the rows, such as those that share a value."""
        found = self.totals | {0, len(self.row_names), sum(each.total for each in self._final)}
        for result in self._results:
            found |= {result.total, len(result.rows), result.total - len(result.rows)}
            found |= {*_shares(result.rows), *_aggregates(result, None), *_sizes(result.rows, None)}
            found |= _numbers_in(filter(None, [result.message, result.hint]))
        return found | self.stated_in_words

    @cached_property
    def distances(self) -> set[float]:
        hops = [row["hops"] for row in self._evidence.records if is_number(row.get("hops"))]
        hops += [int(level) for result in self._results for level in _by_hops(result) if level.isdecimal()]
        searched = _numbers_in(
            str(leaf) for step in self._evidence.steps for leaf in leaves_in(step.arguments)
        )
        hints = _numbers_in(step.result.hint or "" for step in self._evidence.steps)
        return {*range(int(min(64, max(hops, default=1))) + 1), *searched, *hints, *self._asked}

    @cached_property
    def stated(self) -> set[float]:
        """Every number in a result, in a text or not, but for distances."""
        records = (
            {k: v for k, v in record.items() if k not in ("hops", "id")} for record in self._evidence.records
        )
        cells = (
            item
            for record in records
            for cell in record.values()
            for item in (cell if isinstance(cell, list) else [cell])
        )
        return {abs(cell) for cell in cells if is_number(cell)} | _numbers_in(self._evidence.strings)

    @cached_property
    def measures(self) -> set[float]:
        """What may be given in a unit: the stated numbers, and those in the calls and in the names of fields."""
        said = [[step.arguments, step.result.message, step.result.hint] for step in self._evidence.steps]
        texts = [*map(str, leaves_in(said)), *self._evidence.terms]
        return self.stated | self._asked | _numbers_in(texts)

    @cached_property
    def anywhere(self) -> set[float]:
        in_dates = {float(part) for moment in self._moments for part in re.findall(r"\d+", moment)}
        in_names = {float(part) for name in self._evidence.names for part in re.findall(r"\d{1,18}", name)}
        return self.measures | self.parts | self.by_distance | self.distances | in_dates | in_names

    @cached_property
    def _moments(self) -> set[str]:
        asked = [self._evidence.question, [[s.arguments, s.result.message] for s in self._evidence.steps]]
        return {
            moment
            for text in (*self._evidence.strings, *strings_in(asked))
            for moment in MOMENT.findall(text)
        }

    def has_moment(self, moment: str) -> bool:
        """A time of day may be on the twelve-hour clock."""
        forms = [moment.removesuffix("Z")]
        if "-" not in moment:
            hour, rest = moment.split(":", 1)
            forms = [f"{each % 24:02}:{rest}" for each in (int(hour), int(hour) + 12)]
        return any(form in known for known in self._moments for form in forms)


def _is_one_aggregate(result: Result) -> bool:
    """That a count comes in one row doesn't make the count one."""
    return len(result.rows) == 1 and all(map(is_number, result.rows[0].values()))


def _by_hops(result: Result) -> dict[str, int]:
    levels = result.values.get("by_hops")
    return levels if isinstance(levels, dict) else {}


def _tally(values: Iterable[Any]) -> list[int]:
    return [count for _, count in sorted(Counter(map(str, values)).items())]


def _columns(rows: Sequence[Row]) -> dict[str, list[str]]:
    """Each column's values, with lists spread out and nested fields as columns of their own."""
    columns: dict[str, list[str]] = defaultdict(list)

    def add(name: str, value: Any) -> None:
        if isinstance(value, dict):
            for field, item in value.items():
                add(f"{name}.{field}", item)
        elif isinstance(value, list):
            for item in value:
                add(name, item)
        elif value is not None:
            columns[name].append(str(value))

    for row in rows:
        for name, value in row.items():
            add(name, value[-1:] + value[:-1][:1] if name == "path" and isinstance(value, list) else value)
    return columns


def _shares(rows: Sequence[Row]) -> Iterator[int]:
    for name, values in _columns(rows).items():
        if not name.startswith(("path.", "hops")) or name == "path.type":
            yield from (len(values), len(set(values)), len(rows) - len(values), *_tally(values))


def _sizes(rows: Sequence[Row], wanted: set[str] | None) -> Iterator[int]:
    """How many distinct things of the wanted kind the rows hold."""
    by_label: dict[str, set[str]] = defaultdict(set)
    on_paths: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        by_label[str(row.get("label"))].add(str(row.get("id")))
    for name, values in _columns(rows).items():
        if name in ("path.source_id", "path.target_id"):
            for node_id in values:
                on_paths[node_id.partition(":")[0]].add(node_id)
        elif not name.startswith(("path.", "hops")) and (_is_about(name, wanted) or "hops" not in rows[0]):
            yield len(set(values))
    yield from (len(ids) for label, ids in (on_paths | by_label).items() if _is_about(label, wanted))


def _is_about(field: str, wanted: set[str] | None) -> bool:
    words = words_in(field)
    return (
        wanted is None
        or any(is_form_of(word, wanted) for word in words)
        or ("team" in wanted and any(word.startswith("owner") for word in words))
    )


def _aggregates(result: Result, wanted: set[str] | None) -> Iterator[float]:
    """Computed counts, and the lengths of lists. A node's own properties count only if named for the thing."""

    def inside(name: str, value: Any, computed: bool) -> Iterator[float]:
        is_relevant = (
            computed or _is_about(name, wanted) or bool({"count", "size", "total"} & set(words_in(name)))
        )
        if is_number(value) and is_relevant:
            yield value
        elif isinstance(value, list):
            if name != "relations" and is_relevant:
                yield len(value)
            for item in value:
                yield from inside(name, item, False)
        elif isinstance(value, dict) and name != "by_hops":
            for field, item in without_path(value).items():
                if field not in ("hops", "edge"):
                    yield from inside(field, item, computed and "id" not in value and field != "properties")

    yield from inside("", result.values, "by_hops" not in result.values)
    for row in result.rows:
        yield from inside("", row, True)
