"""The tools that one caller can ask for in words, on one graph."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from hopline.questions.classifier.learned_model import learned_model
from hopline.questions.explore.schema_words import Vocabulary
from hopline.questions.explore.search import explicit_impact
from hopline.questions.parses import Question
from hopline.questions.router.example_match import SLOT, ExampleSet
from hopline.questions.router.intents import Intent
from hopline.questions.router.tool_parameters import Kind, ToolParameter, parameters_of
from hopline.sources.vocabulary import DEPENDS_ON, PLUMBING, SERVICE
from hopline.text.words import spaced, words_in
from hopline.tools.definition import Tool
from hopline.tools.toolbox import Toolbox


class AskableTool:
    """A tool, with what the router works out about it when that is first needed."""

    def __init__(self, tool: Tool[Any], missing: str | None, *, from_pack: bool) -> None:
        self.tool, self.name, self.missing, self.from_pack = tool, tool.name, missing, from_pack
        self._examples: ExampleSet | None = None

    @cached_property
    def parameters(self) -> dict[str, ToolParameter]:
        return {each.name: each for each in parameters_of(self.tool)}

    def of_kind(self, *kinds: Kind) -> list[ToolParameter]:
        return [each for each in self.parameters.values() if each.kind in kinds]

    def examples(self, like: Question) -> ExampleSet:
        if self._examples is None:
            self._examples = ExampleSet(self.tool, self.parameters, like, described=self.from_pack)
        return self._examples


class Repertoire:
    """The reading tools of a toolbox, or those of them that are named, and the words of its graph."""

    def __init__(self, toolbox: Toolbox, names: Sequence[str] | None = None) -> None:
        self.view, pack = toolbox.view(), toolbox.pack
        tools = [
            tool for tool in toolbox.permitted() if (names is None or tool.name in names) and not tool.writes
        ]
        self.catalogue, self.has_a_pack = frozenset(toolbox.catalogue), pack is not None
        own = {tool.name for tool in pack.tools} if pack else set()
        meanings = {**pack.labels, **pack.relations} if pack else {}
        synonyms = {name: tuple(meaning.words) for name, meaning in meanings.items()}

        def read() -> tuple[Vocabulary, dict[str, AskableTool]]:
            schema, words = self.view.schema, [*learned_model().words, *_words_of(tools)]
            askable = (AskableTool(tool, tool.missing(schema), from_pack=tool.name in own) for tool in tools)
            return Vocabulary(schema, synonyms, words), {each.name: each for each in askable}

        # The entry holds its tools, so no other can take one of these ids while it lasts.
        key = ("repertoire", tuple(map(id, tools)), tuple(synonyms.items()))
        self.vocabulary, self.tools = self.view.reader.cache.get(key, read)
        self.impact = explicit_impact(self.view)

    @cached_property
    def dependent_labels(self) -> frozenset[str]:
        """The labels that impact can come from or go to."""
        types = {relation.type for relation in self.impact}
        triples = [triple for triple in self.view.schema.triples if not types or triple.type in types]
        return frozenset(end for triple in triples for end in (triple.source, triple.target))

    @cached_property
    def is_an_estate(self) -> bool:
        """Whether it is a graph of services that depend on one another, like those that the classifier was taught."""
        return SERVICE in self.view.schema.labels and any(each.type == DEPENDS_ON for each in self.impact)

    @property
    def has_plumbing(self) -> bool:
        """Whether its services depend on such things as their own service accounts, which nobody asks about."""
        return not PLUMBING.isdisjoint(self.dependent_labels)

    def can_plan(self, intent: Intent) -> bool:
        has_data = intent.plan and intent.plan.relation in self.view.schema.types
        return bool(has_data) and self.is_an_estate and "follow" in self.tools

    def tool_for(self, intent: Intent) -> AskableTool | None:
        """The first of its tools that the caller has, and the graph has the data for."""
        for name, fixed in intent.tools.items():
            has_relations = all(step["relation"] in self.view.schema.types for step in fixed.get("steps", ()))
            if name in self.tools and not self.tools[name].missing and has_relations:
                return self.tools[name]
        return None


def _words_of(tools: Sequence[Tool[Any]]) -> Iterator[str]:
    """The words that ask for these tools, none of which need be a name."""
    for tool in tools:
        for text in (spaced(tool.name), *(SLOT.sub(" ", each.question) for each in tool.examples)):
            yield from (part for word in words_in(text) for part in (word.form, *word.form.split("-")))
