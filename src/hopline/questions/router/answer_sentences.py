"""A call's result, in words for a person."""

from __future__ import annotations

import re

from hopline.core.phrases import counted, listed
from hopline.core.results import Result, Row, Step
from hopline.questions.explore.schema_words import Vocabulary
from hopline.questions.walks.plan_phrases import PlanPhrases, field_in_words, tests_in_words
from hopline.sources.vocabulary import MEMBER_OF, ONCALL_FOR, OWNS
from hopline.text.words import plural, relation_in_words, spaced, with_its_name
from hopline.tools.plan_results import GAP, in_words, rows_in_words
from hopline.tools.sentences import capitalised, names_in
from hopline.tools.toolbox import Toolbox

_OPENINGS = {OWNS: "{} is owned by ", MEMBER_OF: "Members of {}: ", ONCALL_FOR: "On the rota of {}: "}
_FIGURES = {"count": "the number of", "mean": "the mean", "sum": "the total"}


def sentence_for(toolbox: Toolbox, vocabulary: Vocabulary, step: Step, heading: str | None = None) -> str:
    """`heading` says what the rows of a plan are, where that is known: "services with no owner"."""
    result = step.result
    if step.tool != "follow" or result.outcome not in ("answered", "not_in_graph"):
        return _in_plain_words(toolbox, toolbox.sentence(result))
    phrases = PlanPhrases(step.arguments, toolbox.view(), vocabulary)
    plan = phrases.plan
    among = next((each.start for each in plan.intersect if not each.steps), None)
    if result.outcome == "not_in_graph":
        absent = f"The graph records no {heading or phrases.matches()}."
        if isinstance(among, list):
            absent = f"The graph doesn't have {listed(among)} among the {phrases.matches(joined=False)}."
        # The answer's caveats repeat any message that its text lacks.
        result.message = f"{absent} {GAP}{(result.message or '').partition(GAP)[2]}"
        return _in_plain_words(toolbox, result.message)
    if among:
        said = f"Yes, {names_in(result)} is among the {phrases.matches(joined=False)}."
    else:
        said = _list_under(heading, step) if heading else _plan_in_words(phrases, step)
    is_a_complement = heading and isinstance(step.arguments.get("start"), dict) and plan.subtract
    doubt = "What the graph lacks may still exist, so this is no proof." if is_a_complement else None
    return " ".join(filter(None, [said, result.message, doubt]))


def _plan_in_words(phrases: PlanPhrases, step: Step) -> str:
    plan, result = phrases.plan, step.result
    if plan.aggregates:
        return _figures_in_words(phrases, result)
    if plan.properties and not plan.steps and isinstance(plan.start, list) and result.total == 1:
        return _property_in_words(result.rows[0], plan.properties[0])
    if plan.order_by:
        order = "highest" if plan.order_by[0].startswith("-") else "lowest"
        return _list_under(f"{phrases.matches()}, {order} {field_in_words(plan.order_by[0])} first", step)
    for relation, opening in _OPENINGS.items():
        if step.arguments == {
            "start": step.arguments["start"],
            "steps": [{"relation": relation, "direction": "in"}],
        }:
            return f"{opening.format(result.values.get('entity', {}).get('name', 'That'))}{names_in(result)}."
    rows, labels = rows_in_words(result.rows, result.total), {spaced(row["label"]) for row in result.rows}
    noun = min(labels) if len(labels) == 1 and labels != {"entity"} else "thing"
    many = f"{'' if result.total_exact else 'at least '}{counted(result.total, noun, plural(noun))}"
    if result.total == 1:
        return f"{said}." if (said := phrases.statement(rows)) else _list_under(phrases.matches(), step)
    return f"{said}: {rows}." if (said := phrases.statement(many)) else _list_under(phrases.matches(), step)


def _list_under(heading: str, step: Step) -> str:
    """With a limit, the rows are a top few, and their total says nothing."""
    result = step.result
    rows = [{key.removeprefix("edge."): value for key, value in row.items()} for row in result.rows]
    if "limit" in step.arguments:
        return f"{capitalised(heading)}: {rows_in_words(rows)}."
    total = f"{'' if result.total_exact else 'at least '}{result.total:,}"
    return f"{capitalised(heading)} ({total}): {rows_in_words(rows, result.total)}."


def _figures_in_words(phrases: PlanPhrases, result: Result) -> str:
    plan, aggregate = phrases.plan, phrases.plan.aggregates[0]
    key, figure = aggregate.keys[0], _FIGURES.get(aggregate.op, aggregate.op)
    figure += f" {field_in_words(aggregate.of)} of" if aggregate.of else ""
    if not plan.group_by:
        over = f", taken over {names_in(result)}" if result.rows else ""
        return f"{capitalised(figure)} {phrases.matches()} is {in_words(result.values.get(key))}{over}."
    starts, each = phrases.groups()
    heading = f"{starts}, by {figure} {each}"
    if plan.group_by != ["start"]:
        heading = f"{figure} {phrases.matches()}, by {field_in_words(plan.group_by[0])}"
    if plan.having:
        heading += f", with {tests_in_words(plan.having)} ({result.total:,})"
    rows = [
        f"{in_words(row.get('name', next(iter(row.values()))))} ({in_words(row[key])})" for row in result.rows
    ]
    return f"{capitalised(heading)}: {listed(rows)}."


def _property_in_words(row: Row, field: str) -> str:
    name, value = field_in_words(field), row.get(field)
    if value is None:
        return f"The graph records no {name} for {row['name']}."
    if type(value) is int and name.endswith("s") and value != 1:
        return f"{row['name']} has {in_words(value)} {name}."
    return (
        f"{row['name']} has {with_its_name(name, in_words(value))}."
        if not name.endswith("ed")
        else f"{row['name']}: {name} {in_words(value)}."
    )


def shipped_by(service: str, result: Result) -> str:
    """What one service has of a package, from the list of all that ship it."""
    package = result.values.get("package", "it")
    for row in result.rows:
        if row["name"] == service:
            copy = f"{package} {listed(row['versions'])}".strip()
            return f"{service} has {copy}{', only for development' * row['development']}. "
    is_whole = result.outcome == "answered" and len(result.rows) == result.total
    return f"The graph doesn't record that {service} ships {package}. " if is_whole else ""


def on_call_said(person: str, result: Result) -> str:
    """What one person is on call for, from the list of all who are."""
    duties = {row["name"]: row["on_call_for"] for row in result.rows if "on_call_for" in row}
    if person in duties:
        return f"The rota has {person} on call for {listed(duties[person])}. "
    return f"{person} isn't among those on call. " if duties and len(duties) == result.total else ""


def _in_plain_words(toolbox: Toolbox, sentence: str) -> str:
    """With `a -[SHIPS_TO]-> b` written as `a —ships to→ b`, and `SHIPS_TO` as 'ships to'."""
    sentence = re.sub(
        r" (<)?-\[([^\],]+)(?:, ([^\]]+))?\]-(>)? ",
        lambda hop: (
            f" {'←' if hop[1] else '─'}{relation_in_words(hop[2])}"
            f"{f' ({hop[3]})' if hop[3] else ''}{'→' if hop[4] else '─'} "
        ),
        sentence,
    )
    types = {each for each in toolbox.view().schema.types if each.isupper()}
    return re.sub(
        r"(?<![\w-])[A-Z_]+(?![\w-])",
        lambda word: repr(relation_in_words(word[0])) if word[0] in types else word[0],
        sentence,
    )
