"""Statements that say which is greater, or which way a figure moved."""

from __future__ import annotations

from collections.abc import Iterator

from hopline.grounding.evidence import HOPS, Evidence, stems_of, terms_in
from hopline.grounding.figures import Figures
from hopline.grounding.mentions import Mention, Sentence, Word
from hopline.text.words import stem


def wrong_comparisons(sentence: Sentence, evidence: Evidence, figures: Figures) -> Iterator[str]:
    for figure in sentence.figures:
        changes = [
            each.value for each in figures.sources[figure] if each.origin == "field" and "chang" in each.words
        ]
        start = sentence.clause_of(figure)[0]
        senses = {sense for word in sentence.words_in(start, figure.start)[-3:] for sense in word.senses}
        for sense, sign in (("up", 1), ("down", -1)):
            if sense in senses and changes and all(isinstance(x, float) and x * sign < 0 for x in changes):
                yield f"The change of {figure.written} is in the other direction."
    for word in sentence.words:
        sign = 1 if word.senses & {"most", "more"} else -1 if word.senses & {"least", "less"} else 0
        before = [
            each for each in sentence.known if each.end <= word.start and each.term not in evidence.subjects
        ]
        if sign and before and sentence.is_one_clause(before[-1], word):
            yield from _wrong_rank(before[-1], word, sign, sentence, evidence)


def _wrong_rank(
    subject: Mention, word: Word, sign: int, sentence: Sentence, evidence: Evidence
) -> Iterator[str]:
    """Only the plainest forms: "A has the most tickets", and "A has more tickets than B"."""
    end = sentence.clause_of(word)[1]
    end = min([end, *(each.start for each in sentence.words_in(word.end, end) if "and" in each.senses)])
    after, others = (
        sentence.words_in(word.end, end),
        [x.term for x in sentence.known if word.end <= x.start < end],
    )
    is_superlative = bool(word.senses & {"most", "least"})
    is_qualified = any(each.senses & {"not", "some"} for each in sentence.words_in(0, word.start))
    if is_qualified or len(after) > 3 or len(sentence.run_of(subject).members) > 1:
        return
    if is_superlative == bool(others) or (others and not any("than" in each.senses for each in after)):
        return
    is_plain = all(each.senses for each in after) and "size" in word.senses
    beaten = []
    for scores in _scores(subject.term, {stem(each.form) for each in after[:2]}, is_plain, evidence):
        rivals = [score for term, score in scores.items() if is_superlative or term in others]
        beaten += [any((score - scores[subject.term]) * sign > 0 for score in rivals)] if rivals else []
    if beaten and all(beaten):
        yield f"The results don't put '{subject.written}' where “{word.form}” says."


def _scores(term: str, words: set[str], is_plain: bool, evidence: Evidence) -> Iterator[dict[str, float]]:
    """Each column that the words name, by row. Where they name none, a table's only column of numbers."""
    for _, rows in evidence.rows:
        numeric = [
            name for name, values in rows.columns.items() if name != HOPS and float in map(type, values)
        ]
        named = [name for name in numeric if stems_of(name) & words] or numeric * (
            is_plain and len(numeric) == 1
        )
        for key in (
            key for key, terms in rows.terms.items() if term in terms and len(terms) == len(rows.records)
        ):
            for column in named:
                cells = (
                    (name, record.get(column, []))
                    for record in rows.records
                    for name in terms_in(record.get(key, ()))
                )
                scores = {
                    name: cell[0] for name, cell in cells if len(cell) == 1 and isinstance(cell[0], float)
                }
                if term in scores:
                    yield scores
