"""Hops that a statement draws or states: with an arrow, a relation's own name, "via", "directly" or nesting."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from hopline.grounding.evidence import NAME, Evidence, terms_in
from hopline.grounding.mentions import Mention, Run, Sentence, Word
from hopline.text.words import is_participle, spaced, stem

_AROUND = r"[\s*`(){}]*"
_SHAFT = r"[-─—=]*(?:\[:?(?P<type>\w+)\])?[-─—=]*"
ARROW = re.compile(rf"{_AROUND}(?P<back>[<←⟵])?{_SHAFT}(?(back)|[>→➜➔⟶⇒]){_AROUND}")
_MOST_WORDS_AROUND = 2


@dataclass
class Relation:
    """A type of edge, or a field that names entities, such as `covers`."""

    name: str
    pairs: set[tuple[str, str]] = field(default_factory=set)
    is_dependence: bool = False


def wrong_hops(sentence: Sentence, evidence: Evidence) -> Iterator[str]:
    for rule in (_arrows, _stated, _unfinished, _via, _direct, _nested):
        for one, other in rule(sentence, evidence):
            yield f"No result joins '{one}' to '{other}' in that way."


def names_a_relation(sentence: Sentence, name: Mention, evidence: Evidence, *, before: bool = False) -> bool:
    """Whether the word next to a name is a relation's, as in "owns" or "depends on"."""
    start, end = sentence.clause_of(name)
    words = sentence.words_in(start, name.start)[-3:] if before else sentence.words_in(name.end, end)[:2]
    verbs = {stem(spaced(kind).partition(" ")[0]) for kind in evidence.view.schema.types}
    senses = {"depends", "via"} if before else {"depends"}
    if before and any(words and words[0].start < each.start < name.start for each in sentence.mentions):
        words = [
            word
            for word in words
            if word.start > max(x.start for x in sentence.mentions if x.start < name.start)
        ]
    is_next = before or (bool(words) and words[0].start <= name.end + 3)
    return is_next and any(
        word.senses & senses or stem(word.form) in verbs for word in words[: None if before else 2]
    )


def _arrows(sentence: Sentence, evidence: Evidence) -> Iterator[tuple[str, str]]:
    """A bare arrow may run with the edges or, like a failure, against them."""
    for left, right in pairwise(sentence.runs):
        one, other = left.members[-1], right.members[0]
        gap = sentence.passage.text[one.end : other.start]
        if not (arrow := ARROW.fullmatch(gap)):
            continue
        ends = (other.term, one.term) if arrow["back"] else (one.term, other.term)
        if arrow["type"] in evidence.edges:
            holds = ends in evidence.edges[arrow["type"]]
        elif gap.strip() in "<>" and not evidence.share_a_path(*ends):
            holds = not any((a.term, b.term) in evidence.hops for a, b in pairwise(sentence.known))
        else:
            is_a_summary = len(sentence.runs) == 2 and evidence.subjects.issuperset(ends)
            is_in_a_row = evidence.share_a_record(*ends) and not (
                evidence.share_a_path(*ends) and evidence.subjects & set(ends)
            )
            holds = ends in evidence.hops or is_a_summary or is_in_a_row
        if not holds and not sentence.is_denied(one, other):
            yield one.written, other.written


@lru_cache(maxsize=4)
def _relations(evidence: Evidence) -> list[Relation]:
    needs = evidence.view.impact_relations()
    is_chosen = len(needs) < len(evidence.view.schema.types) or len(needs) == 1
    dependence = {each.type for each in needs if is_chosen and each.direction != "in"}
    found = {
        spaced(kind).replace(" ", ""): Relation(kind, set(pairs), kind in dependence)
        for kind, pairs in evidence.edges.items()
    }
    fields: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for record in (record for table in evidence.tables for record in table.records):
        for column, values in record.items():
            if column != NAME and column[:1] != " ":
                entities = [term for term in terms_in(values) if term in evidence.labels]
                fields[column] |= {
                    (name, term) for name in terms_in(record.get(NAME, ())) for term in entities
                }
    for column, pairs in fields.items():
        relation = found.setdefault(spaced(column).replace(" ", ""), Relation(column))
        relation.name, relation.pairs = max(relation.name, column, key=len), relation.pairs | pairs
    return [relation for relation in found.values() if relation.pairs]


def _wordings(words: Sequence[Word], evidence: Evidence) -> Iterator[tuple[Relation, bool]]:
    """The relations that these few words name, and whether their order gives its direction."""
    words = [word for word in words if not word.senses & {"direct", "indirect", "the"}]
    stems = [stem(word.form) for word in words]
    for relation in _relations(evidence):
        name = spaced(relation.name).split()
        for at, word in enumerate(words):
            is_named = stems[max(0, at + 1 - len(name)) : at + 1] == list(map(stem, name))
            first = at + 1 - (len(name) if is_named else 2)
            if first > _MOST_WORDS_AROUND or len(words) - at - 1 > _MOST_WORDS_AROUND:
                continue
            if relation.is_dependence and "depends" in word.senses:
                yield relation, True
            elif is_named:
                is_passive = is_participle(words[first].form) and len(name) == 1
                yield relation, not is_passive and (len(name) > 1 or word.form == name[0])


def _stated(sentence: Sentence, evidence: Evidence) -> Iterator[tuple[str, str]]:
    for at, objects in enumerate(sentence.runs):
        # A list may run on past a bracket, so only its items before this one count.
        parts = ([each for each in run.members if each.end <= objects.start] for run in sentence.runs[:at])
        earlier = sorted((Run(part) for part in parts if part), key=lambda run: run.end)
        start = max(sentence.clause_of(objects)[0], earlier[-1].end if earlier else 0)
        if earlier and ";" in sentence.bare[earlier[-1].end : start]:
            earlier = []
        words = sentence.words_in(start, objects.start)
        if (
            sentence.is_denied(objects)
            or sentence.passage.text.rstrip().endswith("?")
            or "\0" in sentence.bare[start : objects.start]
        ):
            continue
        wordings = list(_wordings(words, evidence))
        is_adjacent = bool(earlier) and start == earlier[-1].end and not any("and" in x.senses for x in words)
        subjects = _subjects(sentence, earlier, is_adjacent, evidence) if wordings else []
        clause = start, sentence.clause_of(objects)[1]
        is_direct = sentence.has("direct", *clause) and not (sentence.has("indirect") or sentence.has("via"))
        is_direct = is_direct and not any(objects.end <= each.start < clause[1] for each in sentence.runs)
        # The last of a list may be the subject of the next clause.
        goes_on = sentence.words_in(objects.end, sentence.clause_of(objects)[1]) and sentence.runs[at + 1 :]
        for one in (
            objects.members[: -1 if goes_on and len(objects.members) > 1 else None] if subjects else ()
        ):
            for choices in subjects:
                verdicts = [
                    _holds(term, one.term, *each, is_direct, evidence)
                    for term in choices
                    for each in wordings
                ]
                if False in verdicts and True not in verdicts:
                    yield evidence.spellings.get(choices[-1], choices[-1]), one.written


def _unfinished(sentence: Sentence, evidence: Evidence) -> Iterator[tuple[str, str]]:
    """A relation with its far end left out, as in "she is on call" for `on_call_for`."""
    for relation in _relations(evidence):
        name, sources = spaced(relation.name).split()[:-1], {source for source, _ in relation.pairs}
        for at, word in enumerate(sentence.words if len(name) > 1 else ()):
            is_named = [each.form for each in sentence.words[at : at + len(name)]] == name
            alike = [
                x for x in sentence.known if x.end < word.start and evidence.are_alike(x.term, min(sources))
            ]
            is_said_of_it = alike and len(sentence.words_in(sentence.clause_of(word)[0], word.start)) < 4
            if (
                is_named
                and is_said_of_it
                and not sentence.is_denied(alike[-1], word)
                and alike[-1].term not in sources
            ):
                yield alike[-1].written, relation.name


def _subjects(
    sentence: Sentence, earlier: list[Run], is_adjacent: bool, evidence: Evidence
) -> list[list[str]]:
    """For each subject of a verb, the terms that it may be. Unless it is next to the verb, there are several."""
    if is_adjacent:
        return [[term] for term in earlier[-1].terms[-1 if len(earlier) > 1 else 0 :]]
    before = [*sentence.topic, *(sentence.previous.known if sentence.previous and not earlier else ())]
    terms = [*(mention.term for mention in before), *(term for run in earlier for term in run.terms)]
    return [[*evidence.subjects, *terms]] if terms else []


def _holds(
    subject: str, other: str, relation: Relation, is_directed: bool, is_direct: bool, evidence: Evidence
) -> bool | None:
    """None where the relation doesn't join such things, and so can't be what the words mean."""

    def is_like(term: str, ends: set[str]) -> bool:
        labels = set(evidence.labels.get(term, ()))
        return term not in evidence.spellings or any(labels & evidence.labels.get(end, set()) for end in ends)

    sources, targets = ({pair[end] for pair in relation.pairs} for end in (0, 1))
    orders = [
        (a, b) for a, b in ((subject, other), (other, subject)) if is_like(a, sources) and is_like(b, targets)
    ]
    if not orders or subject == other:
        return None
    was_walked_both_ways = any("both" in str(step.arguments) for step in evidence.steps)
    if len(orders) == 2 and is_directed and (relation.is_dependence or not was_walked_both_ways):
        orders = orders[:1]
    if any(
        pair in relation.pairs or (not is_direct and evidence.distance(*pair, [relation.name]))
        for pair in orders
    ):
        return True
    # A query's row, or a field of a row, may join them without saying how.
    is_unwalked = not evidence.share_a_path(subject, other) and evidence.are_linked(subject, other)
    return (
        None
        if is_unwalked and relation.name in evidence.edges and evidence.are_alike(subject, other)
        else False
    )


def _via(sentence: Sentence, evidence: Evidence) -> Iterator[tuple[str, str]]:
    for at, run in enumerate(sentence.runs):
        earlier = [m for each in sentence.runs[:at] for m in each.members if m.end <= run.start]
        earlier = [each for each in earlier if evidence.are_alike(each.term, run.terms[0]) or each.labels]
        named = [each for each in earlier if each.term not in evidence.subjects]
        before = sentence.words_in(max((each.end for each in earlier), default=0), run.start)
        if not named or not any("via" in word.senses for word in before[-2:]):
            continue
        one, other = max(named, key=lambda each: each.end), run.members[0]
        is_a_range = re.sub(r"\d", "", one.term) == re.sub(r"\d", "", other.term) and len(before) == 1
        is_a_claim = evidence.paths and not (
            is_a_range or any(word.senses & {"and", "not"} for word in before)
        )
        if is_a_claim and not evidence.are_linked(one.term, other.term):
            yield one.written, other.written


def _direct(sentence: Sentence, evidence: Evidence) -> Iterator[tuple[str, str]]:
    """What is called direct must have an edge to what was asked about, or to another name in the statement."""
    on_paths = {end for pair in evidence.hops for end in pair}
    runs = [run for run in sentence.runs if set(run.terms) <= on_paths - evidence.subjects]
    called = [
        run for word in sentence.words if "direct" in word.senses for run in _beside(word, runs, sentence)
    ]
    if sentence.passage.kind == "item" and sentence.parent and _announces_direct_ones(sentence.parent):
        called += [run for run in runs[:1] if not sentence.words_in(0, run.start)]
    for run in called:
        others = (evidence.subjects | sentence.terms | {each.term for each in sentence.topic}) - set(
            run.terms
        )
        for one in run.members if evidence.subjects & on_paths or len(sentence.runs) == 2 else ():
            if others & on_paths and not any((one.term, other) in evidence.hops for other in others):
                yield one.written, evidence.spellings[min(others & on_paths)]


def _announces_direct_ones(heading: Sentence) -> bool:
    is_simple = len(heading.known) < 2 and len(heading.figures) < 2
    return is_simple and heading.has("direct") and not (heading.has("indirect") or heading.has("not"))


def _beside(word: Word, runs: list[Run], sentence: Sentence) -> list[Run]:
    start, end = sentence.clause_of(word)
    if sentence.is_denied(word) or sentence.has("indirect", start, end) or sentence.passage.kind == "row":
        return []
    reach = start - 4 if sentence.bare[start - 1 : start] == "(" else start
    if left := [run for run in runs if reach <= run.end <= word.start]:
        is_about_another = "\0" in sentence.bare[left[-1].end : word.start] and sentence.figures
        return [] if is_about_another or sentence.has("and", left[-1].end, word.start) else left[-1:]
    right = [run for run in runs if run.start >= word.end][:1]
    gap = sentence.words_in(word.end, right[0].start) if right else []
    is_close = right and len(gap) < 4 and not re.search("[,;\0]", sentence.bare[word.end : right[0].start])
    return right if is_close and not any(each.senses & {"and", "via"} for each in gap) else []


def _nested(sentence: Sentence, evidence: Evidence) -> Iterator[tuple[str, str]]:
    """An item under another item of its own kind hangs from it."""
    parent = sentence.parent
    if parent and parent.passage.kind == sentence.passage.kind == "item" and parent.known and sentence.runs:
        above, run = parent.known[0], sentence.runs[0]
        if not (parent.words_in(0, above.start) or sentence.words_in(0, run.start)):
            for one in run.members:
                if evidence.are_alike(above.term, one.term) and not evidence.are_linked(above.term, one.term):
                    yield one.written, above.written
