"""Makes a `Tool` from its entry in a pack."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from hopline.core.errors import HoplineError
from hopline.core.results import Result
from hopline.packs.functions import function_called
from hopline.packs.needs import Needs
from hopline.packs.pack_file import PackVocabulary, ToolEntry
from hopline.packs.parameters import argument_model
from hopline.packs.sentence_templates import arguments_in_words, keep_for_sentence, result_in_words, worded
from hopline.tools.definition import Arguments, Example, Tool
from hopline.tools.plan_results import GAP, plan_sentence
from hopline.traversal.plans.language import ENTITY
from hopline.traversal.view import View


def build_tool(
    name: str, entry: ToolEntry, vocabulary: PackVocabulary, cypher_allow: Sequence[str]
) -> Tool[Any]:
    """Raises ValueError where the guard refuses its Cypher."""

    def run(view: View, arguments: Arguments) -> Result:
        if entry.function is not None:
            return _in_own_words(entry, arguments, _call(entry.function, view, arguments))
        from hopline.packs.plan_tool import run_plans

        return run_plans(entry, vocabulary, view, arguments)

    def sentence(result: Result) -> str:
        if entry.sentence:
            return result_in_words(entry.sentence, entry, result)
        own = None if entry.function is None else function_called(entry.function).sentence
        return (own or plan_sentence)(result)

    tool = Tool(
        name,
        " ".join(entry.description.split()),
        argument_model(name, entry.parameters, paged=entry.is_paged),
        run,
        examples=tuple(Example(each.question, each.arguments) for each in entry.examples),
        sentence=sentence,
        limits=entry.limits,
        missing=Needs(name, entry),
    )
    return tool if entry.cypher is None else _with_statement(tool, entry, entry.cypher, cypher_allow)


def _call(function: str, view: View, arguments: Arguments) -> Result:
    result: object = function_called(function).run(view, arguments)
    if not isinstance(result, Result):
        raise HoplineError(
            f"The function {function} must return a hopline.Result, not {type(result).__name__}."
        )
    result.total = max(result.total, len(result.rows))
    return result


def _with_statement(
    tool: Tool[Any], entry: ToolEntry, cypher: str | dict[str, str], allow: Sequence[str]
) -> Tool[Any]:
    from hopline.packs.statement_tool import with_statement

    statement = with_statement(tool, cypher, entry.parameters, allow)

    def run(view: View, arguments: Arguments) -> Result:
        return _in_own_words(entry, arguments, statement.run(view, arguments))

    return replace(statement, run=run, sentence=tool.sentence if entry.sentence else statement.sentence)


def _in_own_words(entry: ToolEntry, arguments: Arguments, result: Result) -> Result:
    """Gives the result of a function or a statement what the entry's sentences need."""
    said = arguments_in_words(entry, arguments, {})
    keep_for_sentence(result, entry, said)
    if entry.empty and result.outcome == "not_in_graph":
        if entry.subject and ENTITY in result.values:
            said[entry.subject] = result.values[ENTITY]
        result.message = f"{worded(entry.empty, result.values | said)} {GAP}"
    return result
