"""The check itself: write out the references, read each statement, and compare it with the results."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from hopline.answers.caveats import caveats_of, plain_sentence, with_caveats
from hopline.answers.conclusion import decisive, has_answer
from hopline.answers.own_answers import rendered
from hopline.answers.passages import passages_in
from hopline.answers.references import Expansion, expand
from hopline.core.errors import OutOfTime
from hopline.core.results import Statement, Step
from hopline.grounding.comparisons import ComparisonSearch
from hopline.grounding.evidence import Evidence, stems_of, term_of
from hopline.grounding.figures import FigureSearch
from hopline.grounding.name_lists import unnamed_rows, wrong_lists
from hopline.grounding.pairings import belong_together, wrong_pairs
from hopline.grounding.rankings import wrong_orders
from hopline.grounding.reply_claims import ReplyClaim, read, says
from hopline.grounding.row_values import wrong_values
from hopline.grounding.shares import wrong_shares
from hopline.grounding.stated_hops import HopSearch
from hopline.grounding.typed_output import as_text, lines_of
from hopline.grounding.unheld_names import NameSearch
from hopline.text.name_finder import plain_words
from hopline.text.small_words import small_words
from hopline.text.words import stem
from hopline.tools.toolbox import Toolbox

LONGEST_REPLY = 30_000
NO_CALLS = "Nothing was looked up in the graph."
_MOST_REASONS = 6
_MOST_WORDS_IN_A_NAME = 4
# Rules find some false statements with such words, but can't tell that one is true.
_BEYOND_MATCHING = ("except", "only", "all", "spared", "twice", "order")


@dataclass(frozen=True)
class ReplyVerdict:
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

    def noting(self, caveat: str) -> ReplyVerdict:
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
) -> ReplyVerdict:
    """Whether the steps' results support a reply, which may be plain text or Markdown in any language.

    The `earlier` steps of a conversation may be cited too. `refs` names the steps for references, and by default
    they are r1, r2 and so on. The graph is read only as the caller sees it, so a hidden name is treated like one
    that doesn't exist.
    """
    if not reply.strip():
        return ReplyVerdict(("It is empty.",))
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
) -> ReplyVerdict:
    """The same check on every text and number in a typed reply."""
    lines = lines_of(output)
    values = [value for line in lines for field in line.values() for value in field]
    if not any(map(has_answer, decisive(steps))):
        return ReplyVerdict(has_nothing_to_rest_on=any(values))
    if values and all(isinstance(value, bool) for value in values):
        return ReplyVerdict()
    names = [each for each in values if isinstance(each, str) and len(each.split()) <= _MOST_WORDS_IN_A_NAME]
    return _compared(Expansion(as_text(lines)), question, [*earlier, *steps], steps, toolbox, names=names)


def check_note(text: str, question: str, steps: Sequence[Step], toolbox: Toolbox) -> ReplyVerdict:
    """For a finding that is to be kept, which may also just repeat what the user said."""
    said = set(map(stem, plain_words(question)))
    senses = small_words().senses
    added = [word for word in plain_words(text) if stem(word) not in said]
    # Short words such as "is" may differ, but not one that turns the meaning round.
    if all(len(word) <= 3 and word.isalpha() and "not" not in senses.get((word,), ()) for word in added):
        return ReplyVerdict()
    return check_reply(text, question, steps, toolbox)


def _compared(
    expansion: Expansion,
    question: str,
    cited: Sequence[Step],
    steps: Sequence[Step],
    toolbox: Toolbox,
    names: Sequence[str] | None = None,
) -> ReplyVerdict:
    """`names` are the short texts of a typed reply, each of which must be in the results."""
    if len(expansion.text) > LONGEST_REPLY:
        return ReplyVerdict((f"It is over {LONGEST_REPLY:,} characters long.",))
    if expansion.problems:
        return ReplyVerdict(tuple(expansion.problems[:_MOST_REASONS]))
    try:
        comparison = _Comparison(expansion, Evidence(question, cited, toolbox.view()))
        reasons = list(comparison.contradictions(names))
    except OutOfTime:
        return ReplyVerdict(("It could not be checked in time. Make it shorter.",))
    statements = comparison.statements()
    is_answered = any(map(has_answer, decisive(steps)))
    if is_answered and not reasons and not comparison.gives_results():
        reasons.append("It gives nothing from the results, though they hold an answer.")
    verdict = ReplyVerdict(tuple(dict.fromkeys(reasons))[:_MOST_REASONS], False, expansion.text, statements)
    if is_answered and decisive(steps) == [cited[-1]] and (partly := comparison.unnamed_rows()):
        return verdict.noting(partly)
    return verdict


class _Comparison:
    def __init__(self, expansion: Expansion, evidence: Evidence) -> None:
        self._text, self._evidence = expansion.text, evidence
        self._written_by_us = {at for start, end in expansion.spans for at in range(start, end)}
        queries = "".join("".join(str(step.arguments.get("query", "")).split()) for step, _ in evidence.rows)
        passages = passages_in(expansion.text)
        for passage in passages:
            if len(code := "".join(passage.text.strip("`;").split())) > 12 and code in queries:
                passage.text = ""
        self._all = read(passages, evidence)
        # What lies within one reference is true. Two side by side could be a wrong pair.
        self._own = [
            each
            for each in self._all
            if not any(
                a <= each.passage.span[0] and each.passage.span[1] <= b + 1 for a, b in expansion.spans
            )
        ]
        self._figures = FigureSearch(self._all, evidence, expansion.computed)
        self._comparisons = ComparisonSearch(self._all, evidence, self._figures)

    def contradictions(self, names: Sequence[str] | None) -> Iterator[str]:
        evidence, figures = self._evidence, self._figures
        search, hops = NameSearch(self._own, evidence), HopSearch(evidence)
        held = {term_of(each.text) for claim in self._all for each in claim.names} | evidence.aliases.keys()
        unheld = [name for claim in self._own for name in search.unheld(claim)]
        unheld += [name for name in names or () if term_of(name) not in held and not name[:1].isdigit()]
        if unheld:
            # Real and invented names get the same words, so the model learns nothing that it didn't look up.
            yield f"No result holds {', '.join(repr(name[:80]) for name in list(dict.fromkeys(unheld))[:8])}."
        for claim in self._own:
            yield from hops.wrong_hops(claim)
            yield from wrong_pairs(claim, evidence)
            yield from wrong_values(claim, evidence)
            yield from wrong_shares(claim, figures)
            yield from self._comparisons.wrong_comparisons(claim)
            yield from figures.wrong_figures(claim, must_be_tied=names is not None)
        if self._own:
            yield from wrong_lists(self._all, evidence, figures)
            yield from wrong_orders(self._all, evidence)

    def unnamed_rows(self) -> str | None:
        return unnamed_rows(self._all, self._evidence) if self._own else None

    def gives_results(self) -> bool:
        """Whether it has a name or a figure that the question lacks, or matches the question's own."""
        evidence = self._evidence
        asked = f" {' '.join(plain_words(evidence.question))} "
        names = (
            x
            for claim in self._all
            for x in claim.names
            if x.term in evidence.spellings.keys() - evidence.flags
        )
        supports = list(self._figures.support.values())
        return (
            any(f" {' '.join(plain_words(name.text))} " not in asked for name in names)
            or len(supports) > 1
            or "tied" in supports
            or len(self._own) < len(self._all)
            or any(self._is_matched(claim) or self._comparisons.rests_on_rows(claim) for claim in self._all)
            or self._denies_what_is_absent()
        )

    def _denies_what_is_absent(self) -> bool:
        """A bare "no" answers a question about an entity that whole results lack."""
        evidence = self._evidence
        asked = (name for claim in read(passages_in(evidence.question), evidence) for name in claim.names)
        return (
            any(says(claim.pieces[:1], "not") for claim in self._own[:1])
            and not any(table.is_cut for table in evidence.tables)
            and any(name.labels and name.term not in evidence.spellings for name in asked)
        )

    def statements(self) -> list[Statement]:
        return [Statement(text=self._text[slice(*x.passage.span)], status=self._status(x)) for x in self._all]

    def _status(self, claim: ReplyClaim) -> Literal["rendered", "matched", "unchecked"]:
        if claim not in self._own:
            return "rendered"
        if claim.passage.kind == "titles":
            return "matched" if any(self._status(row) != "unchecked" for row in claim.items) else "unchecked"
        is_all_checked = self._comparisons.are_confirmed(claim) and not _says_more(claim, self._evidence)
        is_rough = any(self._figures.is_only_near(each, claim) for each in claim.figures)
        if is_rough or not (is_all_checked and self._is_matched(claim)):
            return "unchecked"
        places = range(*claim.passage.span)
        own_words = "".join(self._text[at] for at in places if at not in self._written_by_us)
        facts = (x for x in claim.figures + claim.names if x.term not in self._evidence.subjects)
        return (
            "matched"
            if len(own_words) == len(places) or any(x.text in own_words for x in facts)
            else "rendered"
        )

    def _is_matched(self, claim: ReplyClaim) -> bool:
        """A denial can't be matched, and nor can a statement with a word that may be a name that no result holds."""
        words = [each for each in claim.pieces if each.is_word]
        if (
            any("not" in each.senses and "than" not in each.senses for each in words)
            or any(each.labels for each in words)
            or not belong_together(claim, self._evidence)
        ):
            return False
        if claim.figures:
            return all(self._figures.support[each] == "tied" for each in claim.figures)
        is_an_entry = len(words) <= (2 if claim.passage.kind == "prose" else 4)
        return len(claim.terms) > 1 or (is_an_entry and bool(claim.terms - self._evidence.subjects))


def _says_more(claim: ReplyClaim, evidence: Evidence) -> bool:
    """Whether it speaks of all or only some, or calls a name something that the results have no word for."""
    known = evidence.words | stems_of(evidence.question)
    for word in (each for each in claim.pieces if each.is_word and not claim.is_a_span(each)):
        # Such as "longest-running".
        first, *rest = plain_words(word.text) or [""]
        is_a_compound_rank = rest and small_words().senses_of([first]) & {"most", "least"}
        is_a_share = "share" in word.senses and "place" not in word.senses
        if is_a_compound_rank or is_a_share or says([word], *_BEYOND_MATCHING):
            return True
        *lead, last = claim.clause_of(word)
        is_a_predicate = word is last and says(lead[-2:], "is") and any(each.labels for each in lead)
        if is_a_predicate and not (word.senses or lead[-1].figure) and not stems_of(word.text) <= known:
            return True
    return False
