"""The check itself: write out the references, read each statement, and compare it with the results."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from pydantic import PydanticUserError, TypeAdapter
from pydantic_core import to_jsonable_python

from hopline.core.errors import OutOfTime
from hopline.core.results import Statement, Step
from hopline.grounding.caveats import caveats_of, plain_sentence, with_caveats
from hopline.grounding.comparisons import wrong_comparisons
from hopline.grounding.conclusion import decisive, has_answer
from hopline.grounding.evidence import Evidence, term_of
from hopline.grounding.figures import Figures, Support
from hopline.grounding.lists import unnamed_rows, wrong_lists
from hopline.grounding.mentions import Sentence, read
from hopline.grounding.own_answers import rendered
from hopline.grounding.pairings import belong_together, wrong_pairs
from hopline.grounding.passages import Span, passages_in
from hopline.grounding.references import Expansion, expand
from hopline.grounding.relations import wrong_hops
from hopline.grounding.small_words import small_words
from hopline.grounding.unheld_names import unheld_names
from hopline.text.name_finder import plain_words
from hopline.text.words import stem
from hopline.tools.toolbox import Toolbox

LONGEST_REPLY = 30_000
NO_CALLS = "Nothing was looked up in the graph."
_MOST_REASONS = 6
_MOST_WORDS_IN_A_NAME = 4


@dataclass(frozen=True)
class Verdict:
    reasons: tuple[str, ...] = ()
    """What contradicts the results. They may quote the reply, so they are for the model, not for the reader."""
    has_nothing_to_rest_on: bool = False
    """No call gave an answer. Another try can't mend that, so Hopline's own sentence goes out."""
    text: str = ""
    """The reply, with its references written out and the caveats added."""
    statements: list[Statement] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)

    @property
    def grounded(self) -> bool:
        return not (self.reasons or self.has_nothing_to_rest_on)

    @property
    def feedback(self) -> str:
        """What to tell the model before its second try."""
        return f"Your reply was rejected. {' '.join(self.reasons)} Answer again, from the tool results alone."

    def noting(self, caveat: str) -> Verdict:
        """The same, with one more sentence of Hopline's own."""
        return replace(
            self,
            text=with_caveats(self.text, [caveat]),
            statements=[*self.statements, *(rendered(caveat) if caveat not in self.text else ())],
            caveats=[*self.caveats, caveat],
        )


def check_reply(
    reply: str,
    question: str,
    steps: Sequence[Step],
    toolbox: Toolbox,
    *,
    earlier: Sequence[Step] = (),
    refs: Mapping[str, Step] | None = None,
) -> Verdict:
    """Whether the steps' results support a reply, which may be plain text or Markdown in any language.

    The `earlier` steps of a conversation may be cited too. `refs` names the steps for references, and by default
    they are r1, r2 and so on. The graph is read only as the caller sees it, so a hidden name is treated like one
    that doesn't exist.
    """
    if not reply.strip():
        return Verdict(("It is empty.",))
    cited = [*(step for step in earlier if step not in steps), *steps]
    refs = refs or {f"r{number}": step for number, step in enumerate(cited, 1)}
    results = {name: step.result for name, step in refs.items()}
    expansion = expand(reply.strip()[: LONGEST_REPLY + 1], results, partial(plain_sentence, toolbox=toolbox))
    caveats = caveats_of(steps, toolbox) if steps else [NO_CALLS]
    # Hopline's own sentences may be repeated word for word.
    for sentence in (*caveats, *(plain_sentence(step.result, toolbox) for step in decisive(steps))):
        if (start := expansion.text.find(sentence)) >= 0:
            expansion.spans.append((start, start + len(sentence)))
    verdict = _compared(expansion, question, cited, steps, toolbox)
    if not any(map(has_answer, decisive(steps))):
        is_ours = bool(verdict.statements) and all(each.status == "rendered" for each in verdict.statements)
        asks_back = not steps and expansion.text.endswith(("?", "？")) and not verdict.reasons
        verdict = replace(verdict, has_nothing_to_rest_on=not (is_ours or asks_back))
    for caveat in caveats:
        verdict = verdict.noting(caveat)
    return verdict


def check_output(
    output: Any, question: str, steps: Sequence[Step], toolbox: Toolbox, *, earlier: Sequence[Step] = ()
) -> Verdict:
    """The same check on every text and number in a typed reply. The type's own choices aren't claims."""
    try:
        choices = set(_choices(TypeAdapter(type(output)).json_schema(mode="serialization")))
    except PydanticUserError:
        choices = set()
    fields = list(_fields(to_jsonable_python(output, fallback=str), choices))
    if not any(map(has_answer, decisive(steps))):
        return Verdict(
            has_nothing_to_rest_on=any(
                values not in ([], [0], [False]) for line in fields for _, values in line
            )
        )
    lines = [
        "; ".join(
            f"{name}: {', '.join(map(str, values))}"
            for name, values in line
            if values and not isinstance(values[0], bool)
        )
        for line in fields
    ]
    texts = [value for line in fields for _, values in line for value in values if isinstance(value, str)]
    if not any(lines) and any(values for line in fields for _, values in line):
        return Verdict()
    names = [text for text in texts if len(text.split()) <= _MOST_WORDS_IN_A_NAME]
    expansion = Expansion("\n\n".join(lines))
    return _compared(expansion, question, [*earlier, *steps], steps, toolbox, names=names)


def check_note(text: str, question: str, steps: Sequence[Step], toolbox: Toolbox) -> Verdict:
    """For a finding that is to be kept, which may also just repeat what the user said."""
    said = set(map(stem, plain_words(question)))
    senses = small_words().senses
    added = [word for word in plain_words(text) if stem(word) not in said]
    # Short words such as "is" may differ, but not one that turns the meaning round.
    if all(len(word) <= 3 and word.isalpha() and "not" not in senses.get((word,), ()) for word in added):
        return Verdict()
    return check_reply(text, question, steps, toolbox)


def _choices(schema: Any) -> Iterator[str]:
    if isinstance(schema, dict):
        fixed = [*schema.get("enum", ()), schema.get("const"), schema.get("default")]
        yield from (each for each in fixed if isinstance(each, str))
    for part in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from _choices(part)


def _fields(value: Any, choices: set[str], name: str = "") -> Iterator[list[tuple[str, list[Any]]]]:
    """The claims of each object in a typed reply, which are read as one statement. A list is one of its own."""
    line = []
    for key, item in value.items() if isinstance(value, dict) else [(name, value)]:
        items = item if isinstance(item, list) else [item]
        for inner in (each for each in items if isinstance(each, dict | list)):
            yield from _fields(inner, choices, key)
        if not {"query", "cypher", "confidence", "probability", "certainty"} & set(plain_words(key)):
            plain = [
                each for each in items if isinstance(each, str | int | float) and each not in {*choices, ""}
            ]
            if len(plain) > 1:
                yield [(key.replace("_", " "), plain)]
            else:
                line.append((key.replace("_", " "), plain))
    yield line


def _compared(
    expansion: Expansion,
    question: str,
    cited: Sequence[Step],
    steps: Sequence[Step],
    toolbox: Toolbox,
    names: Sequence[str] | None = None,
) -> Verdict:
    """`names` are the short texts of a typed reply, each of which must be in the results."""
    if len(expansion.text) > LONGEST_REPLY:
        return Verdict((f"It is over {LONGEST_REPLY:,} characters long.",))
    if expansion.problems:
        return Verdict(tuple(expansion.problems[:_MOST_REASONS]))
    try:
        comparison = _Comparison(expansion, Evidence(question, cited, toolbox.view()))
        reasons = list(comparison.contradictions(names))
    except OutOfTime:
        return Verdict(("It could not be checked in time. Make it shorter.",))
    statements = comparison.statements()
    is_answered = any(map(has_answer, decisive(steps)))
    if is_answered and not reasons and not comparison.gives_results(statements):
        reasons.append("It gives nothing from the results, though they hold an answer.")
    verdict = Verdict(tuple(dict.fromkeys(reasons))[:_MOST_REASONS], False, expansion.text, statements)
    if is_answered and decisive(steps) == [cited[-1]] and (partly := comparison.unnamed_rows()):
        return verdict.noting(partly)
    return verdict


class _Comparison:
    def __init__(self, expansion: Expansion, evidence: Evidence) -> None:
        self._expansion, self._evidence = expansion, evidence
        queries = "".join("".join(str(step.arguments.get("query", "")).split()) for step in evidence.steps)
        passages = passages_in(expansion.text)
        for passage in passages:
            if len(code := "".join(passage.text.strip("`;").split())) > 12 and code in queries:
                passage.text = ""
        self._all = read(passages, evidence)
        self._own = [each for each in self._all if not self._is_ours(each.passage.span)]
        self._figures = Figures(self._all, evidence, expansion.computed)
        self._unheld = list(unheld_names(self._own, evidence))

    def contradictions(self, names: Sequence[str] | None) -> Iterator[str]:
        evidence, figures = self._evidence, self._figures
        unheld = [name for _, name in self._unheld if name]
        held = {
            term_of(each.written) for sentence in self._all for each in sentence.known
        } | evidence.aliases.keys()
        unheld += [name for name in names or () if term_of(name) not in held and not name[:1].isdigit()]
        if unheld:
            # Real and invented names get the same words, so the model learns nothing that it didn't look up.
            yield f"No result holds {', '.join(repr(name[:80]) for name in list(dict.fromkeys(unheld))[:8])}."
        refused = (Support.NONE,) if names is None else (Support.NONE, Support.LOOSE)
        for sentence in self._own:
            yield from wrong_hops(sentence, evidence)
            yield from wrong_pairs(sentence, evidence)
            yield from wrong_comparisons(sentence, evidence, figures)
            for figure in sentence.figures:
                if figures.support(figure, sentence) in refused:
                    yield f"The results don't give {figure.written} in “{sentence.passage.text[:120].strip()}”."
            for name, figure in figures.added_to_lists(sentence):
                yield f"No result has {figure.written} for '{name.written}'."
        if self._own:
            yield from wrong_lists(self._all, evidence, figures)

    def unnamed_rows(self) -> str | None:
        return unnamed_rows(self._all, self._evidence) if self._own else None

    def gives_results(self, statements: list[Statement]) -> bool:
        asked = f" {' '.join(plain_words(self._evidence.question))} "
        terms = (
            each
            for one in self._all
            for each in one.known
            if each.standing == "held" and each.term not in self._evidence.flags
        )
        has_news = any(f" {' '.join(plain_words(each.written))} " not in asked for each in terms)
        has_figure = any(
            self._figures.support(x, one) is Support.FIRM for one in self._all for x in one.figures
        )
        has_several = sum(bool(self._figures.sources[x]) for one in self._all for x in one.figures) > 1
        return has_news or has_figure or has_several or any(each.status != "unchecked" for each in statements)

    def statements(self) -> list[Statement]:
        text = self._expansion.text
        return [
            Statement(text=text[slice(*each.passage.span)], status=self._status(each)) for each in self._all
        ]

    def _status(self, sentence: Sentence) -> Literal["rendered", "matched", "unchecked"]:
        if sentence not in self._own:
            return "rendered"
        if sentence.passage.kind == "titles":
            return (
                "matched" if any(self._status(row) != "unchecked" for row in sentence.items) else "unchecked"
            )
        if not self._is_matched(sentence):
            return "unchecked"
        own_words = self._own_words(sentence.passage.span)
        was_copied = any(each.written in own_words for each in sentence.figures) or any(
            each.written in own_words and each.term not in self._evidence.subjects for each in sentence.known
        )
        return (
            "matched"
            if was_copied or own_words == self._expansion.text[slice(*sentence.passage.span)]
            else "rendered"
        )

    def _is_matched(self, sentence: Sentence) -> bool:
        supports = [self._figures.support(figure, sentence) for figure in sentence.figures]
        is_doubtful = any(doubted is sentence for doubted, _ in self._unheld) or sentence.has("not")
        if is_doubtful or Support.NONE in supports or not belong_together(sentence, self._evidence):
            return False
        if Support.LOOSE in supports and len(sentence.terms) < 2:
            return False
        is_an_entry = bool(sentence.terms) and len(sentence.words) <= (
            2 if sentence.passage.kind == "prose" else 4
        )
        return (
            bool(supports)
            or len(sentence.terms) > 1
            or (is_an_entry and not sentence.terms <= self._evidence.subjects)
        )

    def _own_words(self, span: Span) -> str:
        """A statement without the parts that Hopline wrote."""
        places = range(*span)
        ours = {
            at for start, end in self._expansion.spans for at in range(max(start, span[0]), min(end, span[1]))
        }
        return "".join(self._expansion.text[at] for at in places if at not in ours)

    def _is_ours(self, span: Span) -> bool:
        """Whether it lies within one reference. Two side by side could be a wrong pair."""
        return any(start <= span[0] and span[1] <= end + 1 for start, end in self._expansion.spans)
