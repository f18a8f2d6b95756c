"""Example queries: a pack's own, or ones written from the schema, ranked by likeness to a question."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from hopline.core.schema import Schema, Triple
from hopline.cypher.literals import written_name, written_text
from hopline.cypher.query_result import Dialect
from hopline.text.words import topics_in

Samples = Mapping[str, Mapping[str, Sequence[Any]]]
"""A few stored values, by label and then by property."""

_SHORTEST = {
    "ladybug": "MATCH p = (a:{source})-[:{type}* SHORTEST 1..6]->(b:{target}) WHERE {ends} RETURN p",
    "falkordb": "MATCH (a:{source}), (b:{target}) WHERE {ends} "
    "WITH shortestPath((a)-[:{type}*1..6]->(b)) AS p WHERE p IS NOT NULL RETURN p",
    "neo4j": "MATCH (a:{source}), (b:{target}) WHERE {ends} AND a <> b "
    "MATCH p = shortestPath((a)-[:{type}*1..6]->(b)) RETURN p",
}


class QueryExample(NamedTuple):
    question: str
    query: str


def nearest_first(question: str, examples: Iterable[QueryExample]) -> list[QueryExample]:
    """By the share of words in common. Ties keep the order given."""
    asked = topics_in(question)

    def likeness(example: QueryExample) -> float:
        own = topics_in(example.question)
        return float(len(asked & own) / (len(own) or 1) ** 0.5)

    return sorted(examples, key=likeness, reverse=True)


def generated(schema: Schema, dialect: Dialect, samples: Samples) -> dict[QueryExample, str]:
    """Examples over the labels in `samples`, each with the form of question that it shows."""
    writer = _ExampleWriter(schema, dialect, samples)
    triples = [triple for triple in schema.triples if triple.source in samples and triple.target in samples]
    triples.sort(key=lambda triple: -schema.triples[triple].count)
    found = [each for triple in triples for each in writer.about_triple(triple)]
    found += [each for label in samples for each in writer.about_label(label)]
    return {QueryExample(question, query): form for form, question, query in found}


class _ExampleWriter(NamedTuple):
    schema: Schema
    dialect: Dialect
    samples: Samples

    def about_triple(self, triple: Triple) -> Iterator[tuple[str, str, str]]:
        source, relation, target = map(written_name, triple)
        pattern = f"(a:{source})-[:{relation}]->(b:{target})"
        a, b = self._shown("a", triple.source), self._shown("b", triple.target)
        which = f"{triple.source} {triple.type}"
        if end := self._example_of("b", triple.target):
            yield "neighbours", f"Which {which} {end[1]}?", f"MATCH {pattern} WHERE {end[0]} RETURN {a}"
        yield (
            "count",
            f"How many {which} each {triple.target}, and which has the most?",
            f"MATCH {pattern} RETURN {b} AS item, count(a) AS total ORDER BY total DESC LIMIT 10",
        )
        if end and triple.source == triple.target:
            yield (
                "reach",
                f"Which {which} {end[1]}, directly or indirectly?",
                f"MATCH (a:{source})-[:{relation}*1..3]->(b:{target}) WHERE {end[0]} RETURN DISTINCT {a}",
            )
            if start := self._example_of("a", triple.source, which=-1):
                ends = f"{start[0]} AND {end[0]}"
                yield (
                    "path",
                    f"What is the shortest {triple.type} path or route from {start[1]} to {end[1]}?",
                    _SHORTEST[self.dialect].format(source=source, type=relation, target=target, ends=ends),
                )
        yield (
            "absence",
            f"Which {triple.target} is without any {which} it, or has no such link?",
            f"MATCH (b:{target}) WHERE NOT (b)<-[:{relation}]-(:{source}) RETURN {b}",
        )

    def about_label(self, label: str) -> Iterator[tuple[str, str, str]]:
        match, shown = f"MATCH (n:{written_name(label)})", self._shown("n", label)
        yield "total", f"How many {label} are there?", f"{match} RETURN count(n) AS total"
        for name, kind in self.schema.labels[label].properties.items():
            value = f"n.{written_name(name)}"
            ranked = (
                f"{match} WHERE {value} IS NOT NULL "
                f"RETURN {shown} AS item, {value} AS value ORDER BY value DESC LIMIT 5"
            )
            if kind == "number":
                yield "top", f"Which {label} has the highest or lowest {name}?", ranked
                yield (
                    "mean",
                    f"What is the average {name} of {label}?",
                    f"{match} RETURN avg({value}) AS mean",
                )
            elif kind in ("date", "datetime"):
                yield "latest", f"Which {label} is the latest, or most recent, by {name}?", ranked
            elif kind == "text" and (texts := self.samples[label].get(name)):
                part = written_text(texts[0][:4].lower())
                query = f"{match} WHERE toLower({value}) CONTAINS {part} RETURN {shown}"
                yield "search", f"Which {label} has a {name} that contains {part}?", query

    def _caption(self, label: str) -> str | None:
        shape = self.schema.labels[label]
        texts = [name for name, kind in shape.properties.items() if kind == "text"]
        return shape.caption if shape.caption in texts else next(iter(texts), None)

    def _shown(self, variable: str, label: str) -> str:
        caption = self._caption(label)
        return variable if caption is None else f"{variable}.{written_name(caption)}"

    def _example_of(self, variable: str, label: str, which: int = 0) -> tuple[str, str] | None:
        """A condition that picks one stored node, and words for that node."""
        if not (values := self.samples[label].get(self._caption(label) or "")):
            return None
        text = written_text(values[which])
        return f"{self._shown(variable, label)} = {text}", f"the {label} {text}"
