"""A tool as the router sees it: the kinds of its arguments, and its examples as features."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from hopline.questions.explore.cues import focus_of
from hopline.questions.explore.vocabulary import PART, Vocabulary
from hopline.questions.language.terms import Span, Term
from hopline.questions.mentions import Mention
from hopline.questions.router.features import NEED, Feature, features_of
from hopline.questions.router.parses import Parse, parse_with
from hopline.text.words import spaced, stem, words_in
from hopline.tools.definition import Example, Tool
from hopline.tools.pack import Pack
from hopline.traversal.view import View

Kind = Literal[
    "entity", "text", "label", "relations", "weight", "depth", "duration", "moment", "number", "choice", "flag",
    "other",
]  # fmt: skip

SLOT = re.compile(r"\{(\w+)\}")
_BY_NAME: dict[str, Kind] = {
    "label": "label",
    "relations": "relations",
    "weight": "weight",
    "offset": "other",
    "at": "moment",
}
_BY_TYPE: dict[str, Kind] = {"integer": "number", "number": "number", "boolean": "flag", "string": "text"}
_DEPTHS = ("depth", "hops", "max_hops", "levels", "max_depth")
# What stands for a slot while an example is read. Each of these is then taken for no feature.
_STAND_INS: dict[Kind, str] = {"entity": "X", "text": "X", "depth": "2", "duration": "6h", "number": "2"}


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    required: bool
    many: bool = False
    label: str | None = None
    options: tuple[Any, ...] = ()
    most: int | None = None
    fewest: int = 0
    """How many a list must have."""


@dataclass(frozen=True)
class Wording:
    example: Example
    parse: Parse
    features: list[Feature]
    slots: tuple[str, ...]
    """The arguments that it has in braces, in order."""


class Signature:
    def __init__(
        self,
        tool: Tool[Any],
        parameters: Sequence[Parameter],
        vocabulary: Vocabulary,
        *,
        from_pack: bool,
        missing: bool,
    ) -> None:
        self.tool, self.from_pack, self.missing = tool, from_pack, missing
        self.parameters = {each.name: each for each in parameters}
        self.wordings = [self._wording(example, vocabulary) for example in tool.examples]
        self.emphasis = {
            each: self._emphasis(each, wording) for wording in self.wordings for each in wording.features
        }
        """For each word of an example, how much a question that lacks it has missed."""
        self.subjects = {label for each in self.wordings for label in subject_of(each.parse, vocabulary)}
        """The labels that its examples ask for."""
        self.named = _features_in(spaced(tool.name), vocabulary)
        self._said = [*self.named, *(each for wording in self.wordings for each in wording.features)]
        self.described = self.named + (_features_in(tool.description, vocabulary) if from_pack else [])

    @property
    def looks_ahead(self) -> bool:
        return any(each.parse.quantities.ahead for each in self.wordings)

    def has_the_word(self, term: Term) -> bool:
        """Whether its name or an example has this very word, and not just a like one."""
        return any(stem(term.form) in map(stem, each.term.forms) for each in self._said)

    def has_the_sense(self, term: Term) -> bool:
        """Failing doesn't count: "down" in "if X goes down" is no test of what is down."""
        return any(term.means(*each.senses.keys() - {"fail"}) for each in self._said)

    def of_kind(self, *kinds: Kind) -> list[Parameter]:
        return [each for each in self.parameters.values() if each.kind in kinds]

    def ways(self, wording: Wording) -> set[int]:
        """Which ways along dependencies the tool looks, with the arguments that this wording fixes."""
        return {each.senses.get(NEED, 0) for other in self._alike(wording) for each in other.features} - {0}

    def _alike(self, wording: Wording) -> list[Wording]:
        return [each for each in self.wordings if each.example.arguments == wording.example.arguments]

    def _emphasis(self, feature: Feature, wording: Wording) -> float:
        """What most of a tool's examples say is the point of it."""
        alike = self._alike(wording)
        saying = sum(any(feature.likeness(other) for other in each.features) for each in alike)
        return feature.weight * (0.5 + saying / len(alike))

    def _wording(self, example: Example, vocabulary: Vocabulary) -> Wording:
        text, starts, slots = "", [], []
        for at, piece in enumerate(SLOT.split(example.question)):
            if at % 2 and piece in self.parameters:
                kind = self.parameters[piece].kind
                slots.append(piece)
                starts += [len(text)] * (kind in ("entity", "text"))
                piece = _STAND_INS.get(kind, "")
            text += piece
        words = words_in(text)
        names = [Mention(Span(at, at + 1), "X", ()) for at, word in enumerate(words) if word.start in starts]
        parse = parse_with(text, words, names, vocabulary)
        features = features_of(parse, vocabulary)
        if any(self.parameters[slot].kind == "text" for slot in slots):
            # Text needs nothing, whatever it may "refer to".
            features = [
                replace(each, senses={k: v for k, v in each.senses.items() if k != NEED}) for each in features
            ]
        return Wording(example, parse, features, tuple(slots))


def subject_of(parse: Parse, vocabulary: Vocabulary) -> set[str]:
    at = focus_of(parse.terms)
    return (
        set()
        if at is None
        else {label for label, fit in vocabulary.labels(parse.terms[at]).items() if fit >= PART}
    )


def _features_in(text: str, vocabulary: Vocabulary) -> list[Feature]:
    return features_of(parse_with(text, words_in(text), (), vocabulary), vocabulary)


def repertoire(
    view: View, tools: Sequence[Tool[Any]], pack: Pack | None
) -> tuple[Vocabulary, list[Signature]]:
    """The words of a graph and its tools, and the tools that a question can ask for."""
    asked_for = [tool for tool in tools if tool.examples and not tool.writes]
    own = {tool.name for tool in pack.tools} if pack else set()
    synonyms = (
        {name: tuple(term.words) for name, term in {**pack.labels, **pack.relations}.items()} if pack else {}
    )

    def read() -> tuple[Vocabulary, list[Signature]]:
        tools = [(tool, parameters_of(tool)) for tool in asked_for]
        vocabulary = Vocabulary(view.schema, synonyms, (word for each in tools for word in _words_of(*each)))
        return vocabulary, [
            Signature(
                tool,
                parameters,
                vocabulary,
                from_pack=tool.name in own,
                missing=bool(tool.missing(view.schema)),
            )
            for tool, parameters in tools
        ]

    # Each signature holds its tool, so no other can take that id while the entry lasts.
    return view.reader.cache.get(("repertoire", tuple(map(id, asked_for)), tuple(synonyms.items())), read)


def _words_of(tool: Tool[Any], parameters: Sequence[Parameter]) -> Iterator[str]:
    """The words that ask for it, none of which need be a name."""
    options = (spaced(str(option)) for each in parameters for option in each.options)
    for text in (spaced(tool.name), *(SLOT.sub(" ", each.question) for each in tool.examples), *options):
        yield from (part for word in words_in(text) for part in (word.form, *word.form.split("-")))


def parameters_of(tool: Tool[Any]) -> list[Parameter]:
    schema = tool.arguments.model_json_schema()
    return [
        _parameter(name, _flattened(field, schema), name in schema.get("required", ()))
        for name, field in schema.get("properties", {}).items()
    ]


def _flattened(field: Mapping[str, Any], root: Mapping[str, Any]) -> dict[str, Any]:
    """One mapping for a field that may be optional, a reference or a list."""
    inner = next((each for each in field.get("anyOf", ()) if each.get("type") != "null"), field.get("items"))
    if "$ref" in field:
        inner = root["$defs"][field["$ref"].rpartition("/")[2]]
    below = _flattened(inner, root) if inner else {}
    titles = [*below.get("titles", ()), field.get("title")]
    return {**field, **below, "titles": titles, "many": below.get("many") or field.get("type") == "array"}


def _parameter(name: str, field: Mapping[str, Any], required: bool) -> Parameter:
    options = tuple(field.get("enum") or ([field["const"]] if "const" in field else ()))
    kind: Kind
    if "Entity" in field["titles"]:
        kind = "entity"
    elif "Duration" in field["titles"]:
        kind = "duration"
    elif options:
        kind = "choice"
    elif name in _DEPTHS:
        kind = "depth"
    else:
        kind = _BY_NAME.get(name) or (
            "other" if "format" in field else _BY_TYPE.get(field.get("type", ""), "other")
        )
    return Parameter(
        name,
        kind,
        required,
        bool(field["many"]),
        field.get("label"),
        options,
        field.get("maximum"),
        field.get("minItems", 0),
    )
