"""Names that no result holds: real ones from elsewhere in the graph, and invented ones.

No dictionary says what is a name. A word is taken for one by its shape, or by its place: in a list of held names,
in their column, or at the end of a hop. The less it looks like a name, the plainer that place must be.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from hopline.grounding.evidence import Evidence, stems_of
from hopline.grounding.reply_claims import ARROW, Piece, ReplyClaim, says
from hopline.text.name_finder import plain_words
from hopline.text.words import spaced, stem

# An address, a variable, a commit or a ticket.
_IDENTIFIER = re.compile(r".*(@|://).*|\w+_\w*[^\W_]|(?=.*\d)(?=.*[a-f])[\da-f]{7,}|[A-Z]+-\d{3,}")
_KEBAB_CASE = re.compile(r"[a-z]+-[a-z]{4,}")
_SO_DOES = re.compile(r"\bso (do|does|will|would|is|are) `?$")
_WHAT_IT_DOES = re.compile(r" (can|cannot|will|would|is|stops|fails|breaks|goes|loses)\b")
_ORDINARY = ("microservice", "self-service", "per-service", "cross-service", "cross-team", "per-team")


class NameSearch:
    def __init__(self, claims: Sequence[ReplyClaim], evidence: Evidence) -> None:
        self._evidence, schema = evidence, evidence.view.schema
        results = [step.result for step, _ in evidence.rows if step.result.outcome == "answered"]
        said = [str([each.tool, each.message, each.hint, each.citations]) for each in results]
        said += [str(step.arguments) for step, _ in evidence.rows if step.result in results]
        said += [name for table in evidence.tables for name in table.columns]
        self._familiar = _searchable(
            evidence.question, *said, *evidence.spellings, *schema.properties, *schema.types
        )
        self._tried = _searchable(*(str(step.arguments) for step, _ in evidence.rows))
        self._verbs = {stem(spaced(kind).partition(" ")[0]) for kind in schema.types}
        names = [evidence.spellings[term] for term in evidence.labels]
        self._shapes = {re.sub(r"\d", "0", name) for name in names if re.search(r"\d", name)}
        self._has_people = "person" in stems_of(*schema.labels) or any(map(_is_a_full_name, names))
        self._labels = {label for labels in evidence.labels.values() for label in labels}
        nouns = map(str.casefold, self._labels)
        self._endings = tuple(
            noun for noun in nouns if noun == "service" or any(x.endswith(noun) for x in names)
        )
        # In another language a capital may mark any noun, or the translation of a name that the results hold.
        small = [piece.senses for claim in claims for piece in claim.pieces if piece.senses]
        is_english = sum("en" not in senses for senses in small) * 2 <= len(small)
        # Where all the names are codes, a capitalised word is more likely what one of them stands for.
        self._trusts_capitals = is_english and not all(name.isupper() and name.isalpha() for name in names)

    def unheld(self, claim: ReplyClaim) -> Iterator[str]:
        for word in claim.pieces:
            is_small = word.senses and not _is_code(word, claim)
            if not word.is_word or is_small or self._is_familiar(word, claim):
                continue
            if self._has_the_shape(word, claim) or self._has_the_place(word, claim):
                yield word.text

    def _is_familiar(self, word: Piece, claim: ReplyClaim) -> bool:
        """Whether the question, the schema or some text in the results has it."""
        if set(map(stem, plain_words(word.text))) <= self._evidence.words:
            return True
        if _searchable(word.text) in self._tried and says(claim.pieces, "not"):
            return True
        if word.labels:
            return any(len(text) > 25 and word.text.casefold() in text for text in self._evidence.spellings)
        return _searchable(word.text) in self._familiar

    def _has_the_shape(self, word: Piece, claim: ReplyClaim) -> bool:
        text, after = word.text, claim.pieces[word.at + 1 : word.at + 2]
        if _IDENTIFIER.fullmatch(text) or re.sub(r"\d", "0", text) in self._shapes:
            return True
        if text.endswith(self._endings) and text not in _ORDINARY and " " not in text:
            return True
        before, is_last = claim.pieces[: word.at][-1:], claim.clause_of(word)[-1] is word
        if word.labels:
            # A real name that is one plain word, such as `search`, may be just that word.
            is_labelled = any(each.stem in stems_of(*word.labels) for each in after)
            if is_labelled or _is_code(word, claim) or not text.isalpha():
                return True
            stands_alone = (is_last and says(before, "to")) or (not before and claim.passage.kind == "prose")
            stands_out = stands_alone or (not text.islower() and len(text) > 2)
            return (stands_out or _is_an_actor(word, claim)) and bool(word.labels & self._labels)
        if _KEBAB_CASE.fullmatch(text):
            # An adjective such as "third-party" has a noun after it, and "a post-mortem" has its article.
            is_a_noun = is_last and (says(before, "to", "of") or [each.text for each in before] == ["the"])
            return is_a_noun or _is_code(word, claim)
        is_a_title = claim.passage.kind == "heading" or any(each.text == ":" for each in after)
        is_quoted = claim.passage.text[: word.start].count('"') % 2 == 1
        return (
            self._has_people
            and self._trusts_capitals
            and _is_a_full_name(text)
            and not (is_a_title or is_quoted)
        )

    def _has_the_place(self, word: Piece, claim: ReplyClaim) -> bool:
        is_capitalised = word.text[0].isupper() and word.at > 0
        if word.text[0].isupper() and not (self._trusts_capitals or word.labels or word.text.isupper()):
            return False
        is_like_a_name = (
            bool(word.labels & self._labels) or is_capitalised or "-" in word.text or _is_code(word, claim)
        )
        clause = claim.clause_of(word)
        before, after = claim.pieces[: word.at][::-1], claim.pieces[word.at + 1 :]
        is_a_subject = self._names_a_relation(after[:1])
        ends = word in clause[-2 if word.labels or "-" in word.text else -1 :] or is_a_subject
        for run in (run for run in claim.runs if _could_be_like(word, run[0], self._evidence)):
            is_an_object = self._names_a_relation(claim.pieces[: run[0].at][-2:])
            is_open = is_a_subject or is_an_object or (len(run) > 1 and claim.joint(*run[-2:]) == ",")
            goes_on = any(claim.joint(word, each) for each in after if each.labels)
            if claim.joint(run[-1], word) and (is_open + (ends or goes_on) + is_like_a_name > 1):
                return True
            if claim.joint(word, run[0]) == "and" and (word.labels or _is_code(word, claim)):
                return True
        if _fills_a_slot(word, claim, self._evidence):
            return True
        if not is_like_a_name or claim.is_denied(word):
            return False
        if _SO_DOES.search(claim.passage.text[: word.start]) and (ends or word.labels):
            return True
        if any(ARROW.fullmatch(each.text) for each in (*before[:1], *after[:1])):
            return bool(word.labels) or not is_capitalised
        words = [each for each in before[:3] if each in clause]
        is_an_object = word is clause[-1] and (says(words, "via") or self._names_a_relation(words))
        return is_an_object or (is_a_subject and not word.text.istitle())

    def _names_a_relation(self, pieces: Sequence[Piece]) -> bool:
        return says(pieces, "depends") or any(each.is_word and each.stem in self._verbs for each in pieces)


def _is_an_actor(word: Piece, claim: ReplyClaim) -> bool:
    """Whether a word is a whole clause beside held names, or the subject of one, as in "so vault stops".

    A plural may be the things themselves ("orders will be late"), and "search results" is no subject.
    """
    clause = [each for each in claim.clause_of(word) if each.text != "so" and "and" not in each.senses]
    acts = _WHAT_IT_DOES.match(claim.passage.text, word.start + len(word.text))
    is_a_subject = clause[:1] == [word] and acts and not word.text.endswith("s")
    return bool(claim.names) and (clause == [word] or bool(is_a_subject))


def _fills_a_slot(word: Piece, claim: ReplyClaim, evidence: Evidence) -> bool:
    """Whether it is all of a cell, or heads an item, where most of its siblings have held names."""
    slot, others = _slot_of(word, claim), [each for each in claim.siblings if each is not claim]
    if slot is None or (claim.names and not claim.passage.cells and not word.labels):
        return False
    peers = [name for each in others for name in each.names if _slot_of(name, each) == slot]
    return len(peers) * 2 > len(others) and _could_be_like(word, peers[0], evidence)


def _slot_of(piece: Piece, claim: ReplyClaim) -> int | None:
    cells = [at for at, (start, end) in enumerate(claim.passage.cells) if start <= piece.start < end]
    is_alone = claim.clause_of(piece) == [piece] and (not cells or claim.pieces[piece.at - 1].text == ":")
    return (cells[0] if cells else -1 if piece.at == 0 else None) if is_alone else None


def _could_be_like(word: Piece, peer: Piece, evidence: Evidence) -> bool:
    """Whether it has the label of a held entity or, if the graph lacks it, its letter case."""
    if word.labels or not peer.labels:
        return bool(word.labels & peer.labels)
    spelling = evidence.spellings.get(peer.term, peer.text)
    return (word.text[0].isupper(), word.text.isupper()) == (spelling[:1].isupper(), spelling.isupper())


def _is_a_full_name(text: str) -> bool:
    return " " in text and text.istitle()


def _is_code(word: Piece, claim: ReplyClaim) -> bool:
    return f"`{word.text}`" in claim.passage.text


def _searchable(*texts: str) -> str:
    return " ".join(f" {' '.join(plain_words(text))} " for text in texts)
