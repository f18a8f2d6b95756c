"""A call's result, in words for a person."""

from __future__ import annotations

import re

from hopline.core.results import Step
from hopline.sources.vocabulary import MEMBER_OF, ONCALL_FOR, OWNS
from hopline.text.words import relation_in_words
from hopline.tools.planned import rows_in_words
from hopline.tools.sentences import capitalised
from hopline.tools.toolbox import Toolbox

_OPENINGS = {OWNS: "{} is owned by ", MEMBER_OF: "Members of {}: ", ONCALL_FOR: "On the rota of {}: "}


def plain_opening(step: Step) -> str | None:
    """What to say in place of "Found 2 matches", for the commonest walks of one step."""
    start = step.arguments.get("start")
    for relation, opening in _OPENINGS.items():
        walk = {"start": start, "steps": [{"relation": relation, "direction": "in"}]}
        if isinstance(start, str) and step.arguments == walk:
            return opening.format(start)
    return None


def sentence_for(toolbox: Toolbox, step: Step, heading: str | None = None) -> str:
    """`heading` says what the rows of a plan are: "services with no owner"."""
    result, is_a_complement = step.result, isinstance(step.arguments.get("start"), dict)
    if heading and result.outcome == "not_in_graph":
        return f"I looked for {heading}. {toolbox.sentence(result)}"
    if heading and result.outcome == "answered":
        total = (
            ""
            if "limit" in step.arguments
            else f" ({'' if result.total_exact else 'at least '}{result.total:,})"
        )
        rows = rows_in_words(result.rows, 0 if "limit" in step.arguments else result.total)
        sentence = " ".join(filter(None, [f"{capitalised(heading)}{total}: {rows}.", result.message]))
    else:
        sentence = _in_plain_words(toolbox, toolbox.sentence(result))
        if (opening := plain_opening(step)) and (found := re.match(r"Found \S+ match(?:es)?: ", sentence)):
            sentence = opening + sentence[found.end() :]
    if heading and result.rows and is_a_complement and "subtract" in step.arguments:
        sentence += " What the graph lacks may still exist, so this is no proof."
    return sentence


def _in_plain_words(toolbox: Toolbox, sentence: str) -> str:
    """With `a -[SHIPS_TO]-> b` written as `a —ships to→ b`, and `SHIPS_TO` as 'ships to'."""
    sentence = re.sub(
        r" (<)?-\[([^\]]+)\]-(>)? ",
        lambda hop: f" {'←' if hop[1] else '─'}{relation_in_words(hop[2])}{'→' if hop[3] else '─'} ",
        sentence,
    )
    types = {each for each in toolbox.view().schema.types if each.isupper()}
    return re.sub(
        r"(?<![\w-])[A-Z_]+(?![\w-])",
        lambda word: repr(relation_in_words(word[0])) if word[0] in types else word[0],
        sentence,
    )
