"""A first pack for a graph, written from its schema for a person to edit."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

import yaml

from hopline.core.batches import DEFAULT_TYPE, NAME
from hopline.core.schema import Schema, Triple

_MOST_TOOLS = 6
_MOST_PROPERTIES = 3
_PLAIN = re.compile(r"(?!(?:true|false|null)$)[A-Za-z]\w*", re.IGNORECASE | re.ASCII)
_WORDS = re.compile(r"[A-Z]?[a-z]+|[^\W_a-z]+")
# A relation that ends in one of these reads "is part of", where another reads "owns".
_PREPOSITIONS = frozenset({"of", "by", "in", "for", "at", "to", "on", "with", "from"})


class Draft(NamedTuple):
    text: str
    tools: list[str]


def draft_pack(name: str, schema: Schema, taken: Collection[str]) -> Draft:
    """A tool along each common relation, and back if there is room. No tool gets a `taken` name."""
    walks = [(triple, forward) for forward in (True, False) for triple in _most_telling(schema)][:_MOST_TOOLS]
    tools: dict[str, list[str]] = {}
    for triple, forward in walks:
        tools[_tool_name(triple, forward, {*taken, *tools})] = list(_tool(schema, triple, forward))
    lines = [
        "# Drafted from the graph's schema. Rename the tools, reword them, and delete what nobody will ask.",
        f"name: {_scalar(name)}",
        "prompt: Answer only from the results of the tools, and name the entities that an answer rests on.",
        "",
        "vocabulary:  # words: what people call it. volatile: properties that go stale quickly.",
        *_terms("labels", sorted(schema.labels)),
        *_terms("relations", schema.types),
        "",
        '# The relations that `impact` follows. Write "TYPE:in" where the arrow points at the dependant.',
        f"impact: [{DEFAULT_TYPE * (DEFAULT_TYPE in schema.types)}]",
        "",
        "tools:" if tools else "tools: {}",
        *(
            line
            for tool, body in tools.items()
            for line in (f"  {tool}:", *(f"    {each}" for each in body), "")
        ),
    ]
    return Draft("\n".join(lines).rstrip() + "\n", list(tools))


def _most_telling(schema: Schema) -> list[Triple]:
    """Each type before any comes twice. Those that form chains go first, since a walk adds most there."""
    ordered = sorted(
        schema.triples, key=lambda each: (each.source != each.target, -schema.triples[each].count, each)
    )
    first_of_type = {triple.type: triple for triple in reversed(ordered)}
    return sorted(ordered, key=lambda triple: first_of_type[triple.type] != triple)


def _terms(heading: str, names: Collection[str]) -> Iterator[str]:
    yield f"  {heading}:" if names else f"  {heading}: {{}}"
    for name in names:
        yield f"    {_scalar(name)}: {{words: [{_scalar(_spoken(name))}]}}"


def _tool(schema: Schema, triple: Triple, forward: bool) -> Iterator[str]:
    near, far = (triple.source, triple.target) if forward else (triple.target, triple.source)
    (verb, rest), noun = _verb(triple.type), _spoken(far)
    is_chain = near == far
    clause = f"that {{entity}} {verb}{rest}" if forward else f"that {verb} {{entity}}{rest}"
    about = clause.replace("{entity}", f"the given {_spoken(near)}")
    yield f"description: {_scalar(f'Each {noun} {about}' + (', directly or through others.' if is_chain else '.'))}"
    yield "parameters:"
    yield f"  entity: {{type: entity, label: {_scalar(near)}}}"
    if is_chain:
        yield "  depth: {type: integer, min: 1, max: 16, default: 4}"
    step = f"relation: {_in_a_plan(triple.type)}, direction: {'out' if forward else 'in'}, label: {_in_a_plan(far)}"
    yield "plan:"
    yield "  start: $entity"
    yield "  steps:"
    yield f"    - {{{step}{', max_hops: $depth' * is_chain}}}"
    shown = [
        key
        for key, kind in schema.labels[far].properties.items()
        if key != NAME and kind not in ("list", "other")
    ]
    if shown:
        yield f"  properties: [{', '.join(map(_in_a_plan, shown[:_MOST_PROPERTIES]))}]"
    yield "examples:"
    yield f"  - {_scalar(f'List each {noun} {clause}')}"
    within = ", within {depth:hop}" if is_chain else ""
    yield f"sentence: {_scalar(f'Each {noun} {clause}{within}: {{names}}.')}"
    yield f"empty: {_scalar(f'The graph records no {noun} {clause}.')}"


def _tool_name(triple: Triple, forward: bool, taken: Collection[str]) -> str:
    parts = (
        (triple.source, triple.type, triple.target)
        if forward
        else (triple.target, triple.type, "from", triple.source)
    )
    words = [word for part in parts for word in _spoken(part).split() if word.isascii()]
    stem = re.sub(r"^[\d_]+", "", "_".join(words))[:56] or "walk"
    return next(
        name for count in range(1, 999) if (name := f"{stem}_{count}" if count > 1 else stem) not in taken
    )


def _spoken(name: str) -> str:
    words = _WORDS.findall(name) if name.isascii() else re.findall(r"[^\W_]+", name)
    return " ".join(words).lower() or "entity"


def _verb(relation: str) -> tuple[str, str]:
    """The words before the object and after it, as in "has" and " as creator"."""
    first, *rest = (spoken := _spoken(relation)).split()
    if first == "has" and rest:
        return first, f" as {' '.join(rest)}"
    if first.endswith("s"):
        return spoken, ""
    if rest and rest[-1] in _PREPOSITIONS:
        return f"is {spoken}", ""
    return (spoken, "") if first.endswith("ed") else ("is linked to", f" by {spoken}")


def _in_a_plan(name: str) -> str:
    return _scalar(f"${name}" if name.startswith("$") else name)


def _scalar(text: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=float("inf")).strip()
