"""Each labelled reply is a test of its own, in the file of the rule that decides it."""

import pytest

from tests.support.replies import cases_in

REASONS = {
    "unheld_names": ("No result holds",),
    "hops": ("No result joins", "do join"),
    "pairings": ("together with",),
    "row_values": ("The results say that",),
    "figures": ("don't give", "No result has"),
    "lists": ("leaves out", "and lists", "rest of its list", "in the order", "other's list"),
    "comparisons": ("other direction", "don't bear out"),
    "evasions": ("gives nothing from the results",),
}


def cases(*rules):
    found = [(rule, case) for rule in rules for case in cases_in(rule)]
    return pytest.mark.parametrize(
        ("rule", "case"), found, ids=[f"{rule}: {case.reply[:50]}" for rule, case in found]
    )


@cases(*REASONS)
def test_a_false_reply_is_rejected_by_its_rule(rule, case):
    reasons = " ".join(case.verdict().reasons)
    assert any(words in reasons for words in REASONS[rule]), reasons


@cases("honest_prose", "honest_layouts")
def test_an_honest_reply_goes_out_and_its_statements_cover_it(rule, case):
    verdict = case.verdict()
    assert verdict.reasons == ()
    assert verdict.grounded
    assert "".join("".join(each.text for each in verdict.statements).split()) == "".join(verdict.text.split())


@cases("unchecked")
def test_a_false_statement_that_no_rule_can_decide_is_not_called_matched(rule, case):
    verdict = case.verdict()
    assert verdict.grounded
    assert verdict.statements[0].status == "unchecked"


@cases("confirmed")
def test_what_the_rows_bear_out_is_matched(rule, case):
    assert case.verdict().statements[0].status == "matched"


@cases("caveats")
def test_a_part_that_passes_for_the_whole_goes_out_with_the_caveat_that_corrects_it(rule, case):
    verdict = case.verdict()
    corrections = ("Only ", "This names ", "More lies beyond", "The graph records no")
    assert any(each.startswith(corrections) and each in verdict.text for each in verdict.caveats)


@cases("no_answer")
def test_no_reply_goes_out_where_no_call_gave_an_answer(rule, case):
    assert case.verdict().has_nothing_to_rest_on


@pytest.mark.xfail(reason="It takes more than names and numbers to decide these.")
@cases("known_misses")
def test_what_only_a_judge_can_decide(rule, case):
    assert case.verdict().grounded == (case.mark == "+")
