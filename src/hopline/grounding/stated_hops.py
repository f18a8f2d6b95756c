"""Hops that a statement draws or states: with an arrow, a relation's own name, "via", "directly" or nesting."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, product

from hopline.grounding.evidence import NAME, Evidence, terms_in
from hopline.grounding.reply_claims import ARROW, Piece, ReplyClaim, says
from hopline.text.words import is_participle, spaced, stem

Pair = tuple[str, str]
_MOST_WORDS_AROUND = 4
_AROUND_A_VERB = frozenset({"will", "is", "not", "none", "still", "and"})
_NOT_PLAINLY = ("not", "indirect", "via", "most", "more", "maybe")
# A service ships its project's dependencies too, though only the first hop is called so.
_TAKES_IN_ALL_BELOW = ("ships",)


class HopSearch:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, view = evidence, evidence.view
        self._relations: dict[str, set[Pair]] = defaultdict(set)
        """By their words: each type of edge, and each field that names entities, such as `covers`."""
        asked = str([step.arguments for step, _ in evidence.rows])
        # A query or a proposal may be about a relation without giving its edges.
        for kind in (each for each in view.schema.types if each in evidence.edges or each not in asked):
            self._relations[spaced(kind)] |= evidence.edges.get(kind, set())
        for record in (record for table in evidence.tables for record in table.records if NAME in record):
            for column in filter(spaced, record.keys() - {NAME}):
                for term in terms_in(record[column]) & evidence.labels.keys():
                    self._relations[spaced(column)].add((str(record[NAME][0]), term))
        needs = view.impact_relations()
        is_chosen = len(needs) < len(view.schema.types) or len(needs) == 1
        self._dependence = {spaced(each.type) for each in needs if is_chosen and each.direction != "in"}
        self._is_any_depth = "direct" not in evidence.question.casefold()
        self._is_undirected = "both" in asked

    def wrong_hops(self, claim: ReplyClaim) -> Iterator[str]:
        in_words = self._stated, self._unfinished, self._of_it, self._via, self._direct
        for rule in (self._arrows, *in_words, self._direct_between_ends, self._nested):
            for one, other in rule(claim):
                yield f"No result joins '{one}' to '{other}' in that way."
        for one, other in islice(self._denied(claim), 1):
            yield f"The results do join '{one}' to '{other}' in that way."

    def _arrows(self, claim: ReplyClaim) -> Iterator[Pair]:
        """A bare arrow may run with the edges or, like a failure, against them."""
        evidence = self._evidence
        for one, other in pairwise(claim.names):
            gap = "".join(each.text for each in claim.between(one, other) if each.text not in "()")
            if (arrow := ARROW.fullmatch(gap)) and not claim.is_denied(one, other):
                ends = (other.term, one.term) if arrow["back"] else (one.term, other.term)
                is_a_summary = len(claim.names) == 2 and evidence.subjects.issuperset(ends)
                is_a_row = evidence.share_a_record(*ends) and not evidence.share_a_path(*ends)
                is_a_comparison = gap in "<>" and not evidence.paths
                edges = evidence.edges.get(arrow["type"], evidence.hops)
                if not (ends in edges or is_a_summary or is_a_row or is_a_comparison):
                    yield one.text, other.text

    def _stated(self, claim: ReplyClaim) -> Iterator[Pair]:
        """The words just before a list may name a relation. Its subject is before those, or else anywhere earlier."""
        for run in claim.runs:
            earlier = [each for each in claim.names if each.at < run[0].at]
            clause = claim.clause_of(run[0])
            words = [each for each in clause if (earlier[-1].at if earlier else -1) < each.at < run[0].at]
            if claim.is_denied(run[0]) or claim.pieces[-1].text == "?" or not all(x.is_word for x in words):
                continue
            if earlier and earlier[-1] in clause and not says(words, "and"):
                first = claim.run_of(earlier[-1])
                subjects = [[each.term] for each in (first if first is claim.runs[0] else earlier[-1:])]
            elif says(words[:1], "which") and earlier and earlier[-1].at == words[0].at - 2:
                subjects = [[each.term for each in claim.run_of(earlier[-1])]]
            else:
                before = [*claim.topic, *claim.earlier, *earlier]
                subjects = [[*self._evidence.subjects, *(each.term for each in before)]]
            is_a_chain = says(claim.pieces[run[-1].at + 2 :][:1], "who")
            is_direct = (
                is_a_chain
                or says(words, "calls")
                or (says(clause, "direct") and not says(claim.pieces, "indirect", "via"))
            )
            # The last of a list may be the subject of the next clause.
            objects = run[:-1] if run[1:] and run[-1] is not clause[-1] and run is not claim.runs[-1] else run
            for one, choices in ((one, choices) for one in objects for choices in subjects):
                verdicts = {
                    self._holds((term, one.term), *wording, is_direct)
                    for wording in self._wordings(words)
                    for term in choices
                }
                if False in verdicts and True not in verdicts:
                    yield self._evidence.spellings.get(choices[-1], choices[-1]), one.text

    def _wordings(self, words: Sequence[Piece]) -> Iterator[tuple[str, bool]]:
        """The relations that these few words name, and whether their order gives its direction."""
        words = [each for each in words if not each.senses & {"direct", "indirect", "the"}]
        for name, pairs in self._relations.items():
            if len(words) > name.count(" ") + (_MOST_WORDS_AROUND if pairs else 1):
                continue
            # In "the route from A", A is where the hop starts.
            if says(words[-1:], "from") and not name.endswith(words[-1].text.casefold()):
                continue
            if name in self._dependence and says(words, "depends"):
                yield name, True
            elif f" {' '.join(map(stem, name.split()))} " in f" {' '.join(x.stem for x in words)} ":
                is_active = name in " ".join(x.text.casefold() for x in words) and not is_participle(name)
                yield name, is_active and not self._is_undirected

    def _holds(self, ends: Pair, name: str, is_directed: bool, is_direct: bool) -> bool | None:
        """None where the relation doesn't join such things, and so can't be what the words mean."""
        evidence, pairs = self._evidence, self._relations[name]

        if not pairs:
            # No call walked it, though one may have found them joined in some other way.
            is_otherwise = ends in evidence.hops or not evidence.are_linked(*ends)
            return (
                False
                if is_otherwise and name not in self._dependence and all(map(evidence.labels.get, ends))
                else None
            )

        def fits(order: Pair) -> bool:
            return all(
                term not in evidence.spellings or any(evidence.are_alike(term, pair[end]) for pair in pairs)
                for end, term in enumerate(order)
            )

        orders = list(filter(fits, (ends, ends[::-1])))[: 1 if is_directed else 2]
        if not orders or ends[0] == ends[1]:
            return None
        onward = pairs.union(*evidence.edges.values()) if name in _TAKES_IN_ALL_BELOW else pairs
        if any(order in pairs or (not is_direct and _leads(*order, onward)) for order in orders):
            return True
        # A query's row, or a field of a row, may join them without saying how.
        is_unwalked = evidence.share_a_record(*ends) and not evidence.share_a_path(*ends)
        # Or it may be the only word on the far end, as where a row says what a team covers.
        is_open = evidence.are_alike(*ends) or not any(pair[1] == orders[0][1] for pair in pairs)
        return None if is_unwalked and is_open else False

    def _unfinished(self, claim: ReplyClaim) -> Iterator[Pair]:
        """A relation with its far end left out, as in "she is on call" for `on_call_for`."""
        for name, pairs in self._relations.items():
            words, sources = name.split()[:-1], {source for source, _ in pairs}
            for word in claim.pieces if len(words) > 1 and pairs else ():
                if [each.text.casefold() for each in claim.pieces[word.at : word.at + len(words)]] != words:
                    continue
                alike = [
                    x
                    for x in claim.names
                    if x.at < word.at and self._evidence.are_alike(x.term, min(sources))
                ]
                is_said_of_it = (
                    alike and word in claim.clause_of(word)[:4] and not claim.is_denied(alike[-1], word)
                )
                if is_said_of_it and alike[-1].term not in sources:
                    yield alike[-1].text, name

    def _via(self, claim: ReplyClaim) -> Iterator[Pair]:
        evidence = self._evidence
        for one, other in pairwise(each for each in claim.names if each.term not in evidence.subjects):
            gap = [each for each in claim.between(one, other) if each.is_word]
            is_a_range = one.term.rstrip("0123456789") == other.term.rstrip("0123456789")
            is_a_claim = says(gap[-2:], "via") and not (is_a_range or says(gap, "and", "not"))
            is_on_a_path = any(one.term in path for path in evidence.paths)
            if is_a_claim and is_on_a_path and not evidence.are_linked(one.term, other.term):
                yield one.text, other.text

    def _of_it(self, claim: ReplyClaim) -> Iterator[Pair]:
        """As in "P-1 supports it", where the results join P-1 to what was asked about in another way."""
        edges, subjects = self._evidence.edges, self._evidence.subjects
        for verb, following in pairwise(claim.pieces) if len(subjects) == 1 else ():
            runs = [run for run in claim.runs if run[0].labels and run[0].at < verb.at]
            is_its_verb = runs and (len(runs) == 1 or not claim.between(runs[-1][-1], verb))
            if following.text == "it" and is_its_verb and not claim.is_denied(verb):
                said = {kind for kind in edges if stem(spaced(kind)) == verb.stem}
                for one, subject in product(runs[-1], subjects) if said else ():
                    held = {kind for kind, pairs in edges.items() if (one.term, subject) in pairs}
                    if held and held.isdisjoint(said):
                        yield one.text, self._evidence.spellings[subject]

    def _denied(self, claim: ReplyClaim) -> Iterator[Pair]:
        """A hop that the results have, as in "a doesn't depend on b" and "nobody is on call for b"."""
        for run in (
            claim.runs if not says(claim.pieces, "if", "only", "except", "direct", "via", "but") else ()
        ):
            clause = claim.clause_of(run[0])
            lead = [each for each in clause if each.at < run[0].at]
            subjects = [each for each in lead if each.term]
            is_of_all = not subjects and says(lead[:1], "none")
            is_of_some = bool(subjects) and subjects == claim.run_of(lead[0]) and says(lead, "not")
            is_all_it_says = clause[-1] is run[-1] and not says(claim.pieces[: clause[0].at], "not")
            words = [each for each in lead if not (each.term or each.senses & _AROUND_A_VERB)]
            for name, is_directed in (
                self._wordings(words) if is_all_it_says and (is_of_all or is_of_some) else ()
            ):
                pairs = self._relations[name] if len(words) <= len(name.split()) else set()
                for source, one in product([x.term for x in subjects] or sorted(dict(pairs)), run):
                    # "Depends on" takes in all that lies beyond, unlike "calls".
                    is_onward = (
                        words[0].stem == "depend" and self._is_any_depth and _leads(source, one.term, pairs)
                    )
                    is_clear = is_directed or not self._evidence.are_alike(source, one.term)
                    if is_clear and source != one.term and ((source, one.term) in pairs or is_onward):
                        yield self._evidence.spellings[source], one.text

    def _direct(self, claim: ReplyClaim) -> Iterator[Pair]:
        """What is called direct must have an edge to what was asked about, or to another name in the statement."""
        evidence, on_paths = self._evidence, {end for pair in self._evidence.hops for end in pair}
        runs = [run for run in claim.runs if {each.term for each in run} <= on_paths - evidence.subjects]
        for run in runs if not claim.passage.cells else ():
            words = claim.clause_of(run[0])
            if [each for each in words if "and" not in each.senses] == run:
                is_an_item = not run[0].at and claim.parent and len(claim.parent.figures) < 2
                words = claim.parent.pieces if claim.parent and is_an_item else claim.label_of(run[0])
            is_plain = sum(each[0] in words for each in runs) < 2 and not says(
                words, "indirect", "not", "via"
            )
            earlier = {name.term for name in claim.earlier}
            others = (evidence.subjects | claim.terms | earlier) & on_paths - {each.term for each in run}
            for one in run if is_plain and says(words, "direct") and others else ():
                if not any((one.term, other) in evidence.hops for other in others):
                    yield one.text, evidence.spellings[min(others)]

    def _direct_between_ends(self, claim: ReplyClaim) -> Iterator[Pair]:
        """As in "there is a direct flight from A to B", where the path between them is longer."""
        evidence, names = self._evidence, [each for each in claim.names if each.labels]
        if (
            len(names) == 2
            and says(claim.clause_of(names[1]), "direct")
            and not says(claim.pieces, *_NOT_PLAINLY)
        ):
            ends = names[0].term, names[1].term
            if set(ends) == evidence.subjects and evidence.share_a_path(*ends) and ends not in evidence.hops:
                yield names[0].text, names[1].text

    def _nested(self, claim: ReplyClaim) -> Iterator[Pair]:
        """An item under another item of its own kind hangs from it."""
        above, evidence = claim.parent, self._evidence
        if above and above.passage.kind == claim.passage.kind == "item" and above.pieces and claim.pieces:
            head = above.pieces[0]
            for one in claim.run_of(claim.pieces[0]) if head.term else ():
                if evidence.are_alike(head.term, one.term) and not evidence.are_linked(head.term, one.term):
                    yield one.text, head.text


def _leads(source: str, target: str, edges: set[Pair]) -> bool:
    seen, layer = {source}, {source}
    while layer := {far for near, far in edges if near in layer} - seen:
        seen |= layer
    return target in seen
