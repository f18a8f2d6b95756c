"""RDF as Turtle, N-Triples, TriG or N-Quads. A resource is a node, a literal a property, and a link an edge."""

from __future__ import annotations

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any
from urllib.parse import unquote

from hopline.core.batches import DEFAULT_LABEL, Edge, End, Node, Source
from hopline.core.errors import FileError
from hopline.files.text import composed
from hopline.files.times import parse_time
from hopline.sources.already_loaded import nodes_in
from hopline.sources.file import EmptyFile, Fact, File
from hopline.sources.format import Format
from hopline.sources.renames import rename_ends
from hopline.sources.vocabulary import LABELS

DEEPEST_NESTING = 100

_SUFFIXES = (".ttl", ".nt", ".trig", ".nq")
_TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
_XSD = "http://www.w3.org/2001/XMLSchema#"
_NAMES = ("name", "label", "prefLabel", "title")
_TERM = r"(<[^<>\s]*>|_:\S+)"
_DIRECTIVE = re.compile(r"@?(prefix\s+\S*:|base)\s*<", re.IGNORECASE)
_TRIPLE = re.compile(rf"{_TERM}\s+(<[^<>\s]*[:#][^<>\s]*>|a)\s+[<\"_]")
_QUAD = re.compile(rf"""^{_TERM} {_TERM} ({_TERM}|".*"\S*) {_TERM} ?\.$""", re.MULTILINE)


@dataclass
class _Resource:
    types: set[str] = field(default_factory=set)
    values: dict[str, dict[Any, str]] = field(default_factory=lambda: defaultdict(dict))
    """By property, each value with its language."""


@dataclass
class _Triples:
    resources: dict[str, _Resource] = field(default_factory=lambda: defaultdict(_Resource))
    links: dict[tuple[str, str, str], int] = field(default_factory=dict)
    """Each with its line. A triple that is written twice is one triple."""


def read_together(files: list[File]) -> Iterator[Source]:
    """An IRI is one node, whichever file gives its type or its name."""
    load = files[0].load
    parsed = {}
    for file in files:
        try:
            parsed[file] = _triples(file)
        except FileError as error:
            file.give_up(error)
    stored = load.stored.of(["rdf"])
    known = {node.key: node for source in stored for node in nodes_in(source)}
    labels = {key: node.label for key, node in known.items()}
    names = {key: node.name for key, node in known.items()}
    for triples in parsed.values():
        for key, resource in triples.resources.items():
            labels[key] = min({labels.get(key, DEFAULT_LABEL), *resource.types}, key=_preference)
            names[key] = _name(resource) or names.get(key) or _local_name(key)
    moved = {node.end: End(labels[key], key) for key, node in known.items() if node.label != labels[key]}
    load.reading.revised |= {source.name: source for source in stored if rename_ends(source, moved)}
    for file, triples in parsed.items():
        yield file.source(_facts(file, triples, labels, names))


def _preference(label: str) -> tuple[bool, bool, str]:
    """Of a resource's types, the label is the first by name that says something."""
    return label == DEFAULT_LABEL, label in ("Thing", "Resource", "NamedIndividual"), label


def _facts(
    file: File, triples: _Triples, labels: dict[str, str], names: dict[str, str | None]
) -> Iterator[Fact]:
    for key, resource in triples.resources.items():
        properties = {name: _one_or_all(values) for name, values in resource.values.items()}
        several = {LABELS: sorted(resource.types)} if len(resource.types) > 1 else {}
        yield Node(labels[key], key, names[key], properties | several)
    for (subject, predicate, target), line in triples.links.items():
        ends = End(labels[subject], subject), End(labels[target], target)
        yield Edge(ends[0], _local_name(predicate), ends[1], {"predicate": predicate}, file.origin(line))


def _one_or_all(values: dict[Any, str]) -> Any:
    return next(iter(values)) if len(values) == 1 else list(values)


def _name(resource: _Resource) -> str | None:
    """One in English or in no language goes first."""
    for values in filter(None, map(resource.values.get, _NAMES)):
        return str(min(values.items(), key=lambda pair: pair[1].partition("-")[0] not in ("", "en"))[0])
    return None


def _local_name(iri: str) -> str:
    return unquote(re.split(r"[#/:]", iri.rstrip("#/"))[-1]) or iri


class _Lines(io.RawIOBase):
    """Gives the parser a line at a time, so that the line of each triple is known when it comes out."""

    def __init__(self, file: File, text: IO[str]) -> None:
        self._file, self._text, self._rest = file, text, memoryview(b"")
        self._depth = self.number = 0

    def readinto(self, buffer: Any) -> int:
        if not self._rest and (line := self._text.readline()):
            self.number += 1
            self._check_nesting(line)
            self._rest = memoryview(composed(line).encode())
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size

    def _check_nesting(self, line: str) -> None:
        """Oxigraph recurses through triples within triples."""
        for mark in re.findall(r"""<<|>>|"(?:[^"\\]|\\.)*\"""", line) if "<<" in line or self._depth else ():
            self._depth = max(0, self._depth + (mark == "<<") - (mark == ">>"))
            if self._depth > DEEPEST_NESTING:
                raise self._file.error(f"It is nested more than {DEEPEST_NESTING} levels deep.", self.number)


def _triples(file: File) -> _Triples:
    file.require("rdf", "pyoxigraph")
    import pyoxigraph as oxigraph

    # TriG takes in Turtle, and Turtle takes in N-Triples.
    is_quads = file.suffix == ".nq" or (not _DIRECTIVE.search(file.head) and _QUAD.search(file.head))
    syntax = oxigraph.RdfFormat.N_QUADS if is_quads else oxigraph.RdfFormat.TRIG
    found, blanks = _Triples(), dict[str, str]()

    def key(term: Any) -> str:
        if isinstance(term, oxigraph.BlankNode):
            return blanks.setdefault(term.value, f"_:{file.name}:b{len(blanks) + 1}")
        return str(term.value)

    with file.text.open() as text:
        lines = _Lines(file, text)
        try:
            for quad in oxigraph.parse(lines, syntax, base_iri="file:///", lenient=True):  # type: ignore[arg-type]
                subject, predicate, term = key(quad.subject), quad.predicate.value, quad.object
                resource = found.resources[subject]
                if isinstance(term, oxigraph.Literal):
                    resource.values[_local_name(predicate)][_value(term)] = term.language or ""
                elif isinstance(term, oxigraph.Triple):
                    file.warn("triples that are the objects of other triples were not read")
                elif predicate == _TYPE and isinstance(term, oxigraph.NamedNode):
                    resource.types.add(_local_name(term.value))
                else:
                    found.resources.setdefault(key(term), _Resource())
                    found.links.setdefault((subject, predicate, key(term)), lines.number)
        except SyntaxError as error:
            cause = re.sub(r"^Parser error [^:]*: ", "", error.msg).rstrip(".")
            raise file.error(f"This is not valid RDF: {cause}.", error.lineno) from None
    if not found.resources:
        raise EmptyFile(file.path, "It holds no triples.")
    return found


def _value(literal: Any) -> Any:
    """A value that isn't of its declared type stays text."""
    text, type_ = literal.value, literal.datatype.value.removeprefix(_XSD)
    with suppress(ValueError):
        if type_ in ("int", "long", "short", "byte") or type_.lower().endswith("integer"):
            return int(text)
        if type_ in ("decimal", "double", "float") and text != "NaN":
            return float(text)
    if type_ == "boolean":
        return {"true": True, "1": True, "false": False, "0": False}.get(text, text)
    moment = parse_time(text, "dmy") if type_ in ("date", "dateTime", "dateTimeStamp") else None
    has_no_zone = getattr(moment, "tzinfo", True) is None
    return text if moment is None or has_no_zone else moment


def _is_rdf(file: File) -> bool:
    start = re.sub(r"\A(\s|#[^\n]*)*+", "", file.head)
    is_query = re.search(r"^[ \t]*(SELECT|CONSTRUCT|ASK)\s+(\?|\*|\{|DISTINCT)", start, re.MULTILINE)
    starts_so = (_DIRECTIVE.match(start) or _TRIPLE.match(start)) and not is_query
    return bool(starts_so or (start and file.suffix in _SUFFIXES))


FORMATS = (Format("rdf", title="RDF", read_together=read_together, is_file=_is_rdf, suffixes=_SUFFIXES),)
