"""A walk in plain words: how the question was read, and what was found."""

from __future__ import annotations

from hopline.core.phrases import listed
from hopline.core.results import Result
from hopline.questions.walks.asked_walk import AskedBranch, AskedWalk
from hopline.questions.walks.walk_plans import returned_by
from hopline.text.words import relation_in_words, spaced
from hopline.tools.planned import in_words

_JOINS = {"intersect": ", and also ", "union": ", or ", "subtract": ", but not "}


def how_it_was_read(walk: AskedWalk) -> str:
    """Such as `I followed 'plays for', then 'based in' from Ada.`, or nothing for a walk with no steps or tests."""
    followed = [_steps(branch) for branch in walk.branches if branch.reading.legs]
    parts = [f"followed {_JOINS.get(walk.join, '').join(followed)}"] if followed else []
    if walk.tests:
        alternatives = len({(test.property, test.op) for test in walk.tests}) == 1
        tests = listed([str(test) for test in walk.tests], joiner="or" if alternatives else "and")
        parts.append(f"kept those where {tests}")
    return f"I {', and '.join(parts)}." if parts else ""


def as_a_question(walk: AskedWalk) -> str:
    """Tells one reading from its rivals: "Ada plays for which club?", "Which team owns kafka?"."""
    [branch, *others] = walk.branches
    if others or branch.name is None or len(branch.reading.legs) != 1:
        steps = _JOINS.get(walk.join, "").join(_steps(each) for each in walk.branches if each.reading.legs)
        return f"Follow {steps}" if steps else f"Look up {branch.reading.property or 'that'}"
    [leg], name, reached = branch.reading.legs, branch.name.text, branch.reading.labels[-1]
    verb = relation_in_words(leg.types[0])
    if verb.endswith((" by", " of")) and not verb.startswith("is "):
        verb = f"is {verb}"
    thing = f"which {spaced(min(reached))}" if len(reached) == 1 and reached != {"Entity"} else "what"
    return f"{thing.capitalize()} {verb} {name}?" if leg.direction == "in" else f"{name} {verb} {thing}?"


def _steps(branch: AskedBranch) -> str:
    steps = ", then ".join(repr(relation_in_words(leg.types[0])) for leg in branch.reading.legs)
    start = branch.name.text if branch.name else f"each {spaced(min(branch.reading.labels[0]))}"
    return f"{steps} from {start}"


def what_was_found(walk: AskedWalk, result: Result, sentence: str) -> str:
    """The answer in words, given the tool's own sentence."""
    field = walk.branches[0].reading.property
    if walk.join == "whether" and result.outcome == "answered":
        return "Yes, the graph records that."
    if walk.join == "whether" and result.outcome == "not_in_graph":
        return "The graph doesn't record that, which may be a gap in the graph."
    if (
        field
        and result.outcome == "answered"
        and result.rows
        and (len(result.rows) == result.total == 1 or "limit" in returned_by(walk))
    ):
        [row], name = result.rows, field.removeprefix("edge.")
        value = row.get(field, row.get(name))
        if value is None:
            return f"The graph records no {name} for {row['name']}."
        return f"{row['name']} has {name} {in_words(value)}."
    return sentence
