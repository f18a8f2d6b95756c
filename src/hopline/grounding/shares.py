"""Shares in words, such as "about a quarter" and "more than half", worked out from the figures beside them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from hopline.grounding.figures import FigureSearch
from hopline.grounding.reply_claims import Piece, ReplyClaim, says
from hopline.text.small_words import small_words

# "A quarter" may be anything from 20% to 30%.
_LEEWAY = 0.2


def wrong_shares(claim: ReplyClaim, figures: FigureSearch) -> Iterator[str]:
    def values_of(pieces: list[Piece]) -> set[float]:
        return {each.number for piece in pieces for each in figures.sources[piece]}

    for word in (each for each in claim.pieces if _is_a_share(each, claim)):
        # The whole follows the share, or else the share sums up the two figures before it.
        if whole := claim.whole_after(word):
            own = (x for x in figures.quantities if x.record and x.origin != "given" and not x.is_summary)
            parts, wholes = {x.number for x in own if x.is_named_in(claim)}, values_of([whole])
            parts |= values_of(claim.figures) | {len(run) for run in claim.runs} if parts else set()
        else:
            pair = [x for x in claim.figures if x.at < word.at][-2:]
            is_an_aside = pair and claim.whole_after(pair[0]) and claim.clause_of(word)[-1] is word
            parts = wholes = values_of(pair) if is_an_aside else set()
        share, bound = 1 / small_words().values["shares"][word.text.casefold()], word.bound
        low = 0 if bound < 0 else share * (1 if bound else 1 - _LEEWAY)
        high = 1 if bound > 0 else share * (1 if bound else 1 + _LEEWAY)
        ratios = [part / each for part, each in product(parts, wholes) if 0 < part < each]
        if ratios and not any(low <= each <= high for each in ratios):
            yield f"The results don't give “{word.text}” in “{claim.excerpt}”."


def _is_a_share(word: Piece, claim: ReplyClaim) -> bool:
    """Unlike "two thirds", "the second half" and "a third service"."""
    before, after = claim.pieces[: word.at][-1:], claim.pieces[word.at + 1 :][:1]
    is_bare = all(each.is_mark or each.senses & {"of", "the"} for each in after)
    is_counted = any(
        each.figure or each.text.casefold() == "the" or "place" in each.senses for each in before
    )
    return "share" in word.senses and is_bare and not is_counted and not says(before, "is", "top")
