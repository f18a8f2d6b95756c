"""Names that no result holds: real ones from elsewhere in the graph, and invented ones.

No dictionary says what is a name. A word is taken for one by its shape, or by where it stands: in a list of held
names, in their column, or at the end of an arrow or a relation.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from hopline.grounding.evidence import Evidence, term_of
from hopline.grounding.mentions import CLAUSE_END, Mention, Run, Sentence, Word
from hopline.grounding.relations import ARROW, names_a_relation
from hopline.text.name_finder import plain_words
from hopline.text.words import stem

_EMPHASIS = " *_`\"'"
# An address, a variable, a commit or a ticket.
_IDENTIFIER = re.compile(r".*(@|://).*|\w+_\w+|(?=.*\d)(?=.*[a-f])[\da-f]{7,}|[A-Z]+-\d{3,}")
_CAMEL_CASE = re.compile(r"([A-Z][a-z]{2,}){2,}")


def unheld_names(sentences: Sequence[Sentence], evidence: Evidence) -> Iterator[tuple[Sentence, str | None]]:
    """Each sentence that has such a name, with the name, or with None where it may only be a word."""
    search = _Search(sentences, evidence)
    for sentence in sentences:
        for suspect in search.suspects(sentence):
            if search.is_a_name(suspect, sentence):
                yield sentence, suspect.written
            elif suspect.standing == "real" or not suspect.written.islower():
                yield sentence, None


class _Search:
    def __init__(self, sentences: Sequence[Sentence], evidence: Evidence) -> None:
        self._evidence = evidence
        answered = [step for step, _ in evidence.rows if step.result.outcome == "answered"]
        said = [str([step.tool, step.arguments, step.result.message, step.result.hint]) for step in answered]
        said += [f"{each.file} {each.via}" for step in answered for each in step.result.citations]
        fields = [name for table in evidence.tables for name in table.columns]
        schema = evidence.view.schema
        vocabulary = [*evidence.spellings, *fields, *schema.labels, *schema.types, *schema.properties]
        self._familiar = _searchable([evidence.question, *said, *vocabulary, "total truncated row limit"])
        self._tried = _searchable([str(step.arguments) for step in evidence.steps])
        names = [evidence.spellings[term] for term in evidence.labels]
        self._shapes = {re.sub(r"\d", "0", name) for name in names if re.search(r"\d", name)}
        self._has_proper_names = any(" " in name and name.istitle() for name in names)
        self._label_words = tuple(label.casefold() for label in schema.labels if len(label) > 3)
        self._held_labels = {label for labels in evidence.labels.values() for label in labels}
        # In another language a capital may mark any noun, or the translation of a name that the results hold.
        small = [word.senses for each in sentences for word in each.words if word.senses]
        self._may_translate = sum("en" not in senses for senses in small) * 2 > len(small)
        alone = [run for each in sentences for run in _capitalised(each) if " " not in run.written]
        self._trusts_capitals = len(alone) < 3 and not self._may_translate

    def suspects(self, sentence: Sentence) -> Iterator[Mention]:
        found = [each for each in sentence.mentions if each.standing in ("real", "unknown")]
        found += _capitalised(sentence)
        text = sentence.passage.text
        found += (
            Mention(word.start, word.end, text[word.start : word.end], word.form, "unknown")
            for word in sentence.words
            if not word.senses and len(word.form) > 2 and word.form.isascii()
        )
        for suspect in found:
            is_tried = _searchable([suspect.written]) in self._tried and sentence.has("not")
            if not (is_tried or self._is_familiar(suspect)):
                yield suspect

    def _is_familiar(self, suspect: Mention) -> bool:
        words = plain_words(suspect.written)
        if suspect.standing == "real" and term_of(suspect.written) not in self._evidence.words:
            return any(
                term_of(suspect.written) in f" {text} " and len(text) > 25
                for text in self._evidence.spellings
            )
        return _searchable([suspect.written]) in self._familiar or all(
            stem(word) in self._evidence.words for word in words
        )

    def is_a_name(self, suspect: Mention, sentence: Sentence) -> bool:
        if suspect.standing == "real" and self._is_plainly_real(suspect, sentence):
            return True
        written = suspect.written
        if _IDENTIFIER.fullmatch(written) or re.sub(r"\d", "0", written) in self._shapes:
            return not sentence.passage.text[suspect.end :].startswith("*") or "**" in sentence.passage.text
        stub = min((written.removesuffix(label) for label in self._label_words), key=len, default=written)
        if self._is_a_proper_name(suspect, sentence) or (written.islower() and 7 < len(stub) < len(written)):
            return True
        if self._may_translate and suspect.standing == "unknown" and written.istitle():
            return False
        is_shaped = suspect.standing == "real" or _is_code(suspect, sentence) or "-" in written
        is_shaped = is_shaped or (self._trusts_capitals and not written.islower() and suspect.start > 0)
        return (
            self._fills_a_slot(suspect, sentence)
            or self._is_listed(suspect, sentence, is_shaped)
            or (is_shaped and self._ends_a_hop(suspect, sentence))
        )

    def _is_plainly_real(self, suspect: Mention, sentence: Sentence) -> bool:
        """A real name that is one plain word, such as `search`, may be just that word."""
        written, is_a_rival = suspect.written, bool(suspect.labels & self._held_labels)
        beside = [
            word.form for word in sentence.words_in(suspect.end, None)[:1] if word.start == suspect.end + 1
        ]
        labels = [label.casefold() for label in suspect.labels]
        if (
            _is_code(suspect, sentence)
            or any(word in labels for word in beside)
            or written.endswith(tuple(labels))
        ):
            return True
        if not written.replace(" ", "").isalpha():
            return True
        is_exact = written == suspect.spelling
        if " " in written:
            return is_exact or is_a_rival
        is_first = not sentence.words_in(0, suspect.start) and sentence.mentions[0] is suspect
        is_capitalised = not written.islower() and (self._trusts_capitals or is_exact)
        return is_a_rival and is_capitalised and (is_exact or not is_first) and len(written) > 2

    def _is_a_proper_name(self, suspect: Mention, sentence: Sentence) -> bool:
        if (
            sentence.passage.kind == "heading"
            or not self._trusts_capitals
            or not suspect.written[0].isupper()
        ):
            return False
        if _CAMEL_CASE.fullmatch(suspect.written):
            return (
                not self._has_proper_names and suspect.standing == "unknown" and _is_last(suspect, sentence)
            )
        is_a_label = sentence.bare[suspect.end :].lstrip("*").startswith(":")
        is_quoted = sentence.bare[: suspect.start].count('"') % 2 == 1
        has_people = self._has_proper_names or "person" in self._label_words
        return has_people and " " in suspect.written and not (is_a_label or is_quoted)

    def _fills_a_slot(self, suspect: Mention, sentence: Sentence) -> bool:
        """Whether it is all of a cell, or heads an item, where its siblings have held names."""
        if not sentence.parent and sentence.passage.kind != "item":
            return False
        slot = _slot_of(suspect, sentence)
        siblings = [each for each in sentence.siblings if each is not sentence]
        peers = [
            mention
            for each in siblings
            for mention in each.known
            if slot is not None and mention.labels and _slot_of(mention, each) == slot
        ]
        is_a_label = slot == -1 and sentence.known and suspect.standing != "real"
        return len(peers) * 2 > len(siblings) and not is_a_label and _could_be_like(suspect, peers[0])

    def _is_listed(self, suspect: Mention, sentence: Sentence, is_shaped: bool) -> bool:
        runs = [
            run for run in sentence.runs if run.members[0].labels and _could_be_like(suspect, run.members[0])
        ]
        if any(self._follows(suspect, run, sentence, is_shaped) for run in runs if run.end <= suspect.start):
            return True
        is_sure = suspect.standing == "real" or (_is_code(suspect, sentence) and "-" in suspect.written)
        marks = ((sentence.list_mark(suspect, run), run) for run in runs if suspect.end <= run.start)
        return any(
            (is_sure and mark == "and") or ("-" in suspect.written and mark and run.members[1:])
            for mark, run in marks
        )

    def _follows(self, suspect: Mention, run: Run, sentence: Sentence, is_shaped: bool) -> bool:
        """The less a word looks like a name, the more plainly it must be an item of the list before it."""
        if not (mark := sentence.list_mark(run, suspect)):
            return False
        is_open = len(run.members) > 1 and sentence.list_mark(*run.members[-2:]) == "comma"
        goes_on = any(
            sentence.list_mark(suspect, each) for each in sentence.mentions if each.start >= suspect.end
        )
        ends = _is_last(suspect, sentence) or names_a_relation(sentence, suspect, self._evidence)
        if not is_shaped:
            return is_open and (ends or goes_on)
        is_joined = mark == "and" and "," not in sentence.bare[run.end : suspect.start]
        if suspect.written.isalpha() and suspect.written.islower():
            return (
                is_open
                or goes_on
                or (is_joined and len(sentence.words_in(suspect.end, None)) < 2)
                or _is_last(suspect, sentence)
            )
        return is_open or goes_on or is_joined or ends

    def _ends_a_hop(self, suspect: Mention, sentence: Sentence) -> bool:
        if any(
            ARROW.fullmatch(sentence.bare[one.end : other.start]) and suspect in (one, other)
            for one, other in pairwise(sorted({*sentence.mentions, suspect}, key=lambda each: each.start))
        ):
            return suspect.standing == "real" or not suspect.written.istitle()
        if sentence.is_denied(suspect):
            return False
        is_an_object = _is_last(suspect, sentence) and names_a_relation(
            sentence, suspect, self._evidence, before=True
        )
        is_a_subject = (
            not sentence.bare[: suspect.start].endswith(", ")
            and not suspect.written.istitle()
            and names_a_relation(sentence, suspect, self._evidence)
        )
        return is_an_object or is_a_subject


def _searchable(texts: Sequence[str]) -> str:
    return " ".join(f" {' '.join(plain_words(text))} " for text in texts)


def _capitalised(sentence: Sentence) -> Iterator[Mention]:
    """Each stretch of capitalised words, but for the first of a clause. It may take in half of a held name."""
    text = sentence.passage.text
    halves = [each for each in sentence.known if each.written != each.spelling and each.written.istitle()]
    halves = [each for each in halves if each.written in each.spelling.split()]
    words = [word for word in sentence.words if text[word.start].isupper() and word.end - word.start > 1]
    opening = re.compile(r"(^|[:|.!?—–\"-])[^\w\0]*$")
    places: list[Word | Mention] = [
        word for word in words if not opening.search(sentence.bare, 0, word.start)
    ]
    stretches: list[list[Word | Mention]] = []
    for place in sorted([*places, *halves], key=lambda each: each.start):
        if stretches and text[stretches[-1][-1].end : place.start] == " ":
            stretches[-1].append(place)
        else:
            stretches.append([place])
    for stretch in stretches:
        if len(stretch) > 1 or isinstance(stretch[0], Word):
            start, end = stretch[0].start, stretch[-1].end
            yield Mention(start, end, text[start:end], term_of(text[start:end]), "unknown")


def _is_code(suspect: Mention, sentence: Sentence) -> bool:
    text = sentence.passage.text
    return text[suspect.start - 1 : suspect.start] == "`" == text[suspect.end : suspect.end + 1]


def _is_last(suspect: Mention, sentence: Sentence) -> bool:
    """Whether its clause ends with it."""
    return not sentence.bare[suspect.end : sentence.clause_of(suspect)[1]].strip(f"{_EMPHASIS}.!?。")


def _slot_of(mention: Mention, sentence: Sentence) -> int | None:
    """The number of the cell that it fills, or -1 where it is all of an item's first clause."""
    passage = sentence.passage
    end = mark.start() if (mark := CLAUSE_END.search(sentence.bare)) else len(passage.text)
    slots = (
        dict(enumerate(passage.cells)) if passage.cells else {-1: (0, end)} if passage.kind == "item" else {}
    )
    filled = (
        at
        for at, span in slots.items()
        if passage.text[slice(*span)].strip(f"{_EMPHASIS}.") == mention.written
    )
    return next(filled, None)


def _could_be_like(suspect: Mention, peer: Mention) -> bool:
    """Whether it has the peer's label or, if it is unknown, its letter case."""
    if suspect.standing == "real":
        return bool(suspect.labels & peer.labels) or not suspect.written.islower()
    one, other = suspect.written, peer.spelling
    return (one[0].isupper(), one.isupper()) == (other[:1].isupper(), other.isupper())
