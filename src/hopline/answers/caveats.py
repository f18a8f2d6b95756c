"""Hopline's own sentences on what a result lacks. They go out with every answer, whoever wrote the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from hopline.answers.conclusion import decisive, has_answer
from hopline.core.phrases import counted, listed
from hopline.core.records import SOURCE_KIND, STALE
from hopline.core.results import Result, Step
from hopline.text.words import spaced
from hopline.tools.sentences import staleness
from hopline.tools.toolbox import Toolbox

# A hint gives a fact and then, after a semicolon, what a program can do about it.
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z\d])")
_ADVICE = re.compile(r"; [^()]*$")
_ROW_COUNT = re.compile(r"(At least )?[\d,]+ in all\b|Cut to ")


def caveats_of(steps: Sequence[Step], toolbox: Toolbox) -> list[str]:
    """What is empty, cut, stale, unverified or inferred in the steps that an answer rests on."""
    caveats = [caveat for step in decisive(steps) for caveat in _of_step(step, toolbox)]
    # A store's results say this themselves. On a server it takes a query, so it is asked once for an answer.
    if steps and (stale := staleness(len(toolbox.tenant.facts.records(SOURCE_KIND, subjects=[STALE])))):
        caveats.append(stale)
    return list(dict.fromkeys(caveats))


def plain_sentence(result: Result, toolbox: Toolbox) -> str:
    """A result in words, without the hint, which is meant for a program."""
    return toolbox.sentence(result.model_copy(update={"hint": None}))


def with_caveats(text: str, caveats: Sequence[str]) -> str:
    """After one line they follow on. After more they are a paragraph, so as not to join a list or a table."""
    unsaid = " ".join(caveat for caveat in caveats if caveat not in text)
    is_one_line = "\n" not in text and text.endswith((".", "?", "!"))
    return f"{text}{' ' if is_one_line else chr(10) * 2}{unsaid}".strip()


def _of_step(step: Step, toolbox: Toolbox) -> Iterator[str]:
    result, tool = step.result, toolbox.catalogue.get(step.tool)
    if not has_answer(step):
        yield plain_sentence(result, toolbox)
    elif result.message and not (tool and tool.writes):
        yield result.message
    if result.truncated and 0 < len(result.rows) < result.total:
        yield _cut(result, step.arguments.get("offset"))
    for sentence in _SENTENCE_END.split(result.hint) if result.hint else ():
        if not _ROW_COUNT.match(sentence):
            yield _ADVICE.sub(".", sentence)
    if isinstance(unverified := result.values.get("unverified"), list) and unverified:
        yield f"Not checked against a live system: {listed([_in_words(str(each), toolbox) for each in unverified])}."
    if inferred := _inferred_hops(result):
        yield f"{counted(inferred, 'hop')} here {'is' if inferred == 1 else 'are'} inferred, not declared."


def _in_words(fact: str, toolbox: Toolbox) -> str:
    """A relation goes by the pack's first word for it: `ONCALL_FOR` is 'is on call for'."""
    meaning = toolbox.pack.relations.get(fact) if toolbox.pack else None
    return repr(next(iter(meaning.words), spaced(fact))) if meaning else fact


def _cut(result: Result, offset: object) -> str:
    shown, total = len(result.rows), f"{'' if result.total_exact else 'at least '}{result.total:,}"
    which = f"{shown:,}" if offset else "the first" if shown == 1 else f"the first {shown:,}"
    return f"Only {which} of {total} {'is' if shown == 1 else 'are'} listed."


def _inferred_hops(result: Result) -> int:
    """Those that no file declares."""
    hops: dict[tuple[str, str, str], bool] = {}
    for each in result.citations:
        hop = each.source_id, each.type, each.target_id
        hops[hop] = hops.get(hop, True) and each.inferred
    return sum(hops.values())
