"""What a reader is told about each part of an answer: its status, the caveats, and the judge's part."""

import json

import pytest

import hopline
from hopline.agent.judge import NOT_JUDGED
from hopline.answers.unchecked_marks import LEGEND
from hopline.interfaces.cli.display import show_answer
from tests.support.agent import Script, call

QUESTION = "What breaks if cart-db goes down?"
IMPACT = call("impact", entity="cart-db")
MIXED = "{{r1.total}} services break. checkout depends on cart. Someone pushed a bad config."


def test_each_statement_has_its_status_and_the_terminal_marks_the_unchecked(shop, capsys):
    model = Script(IMPACT, MIXED)
    got = shop().ask(QUESTION, model)
    assert json.loads(model.results[0])["ref"] == "r1"
    assert [(each.text, each.status) for each in got.statements] == [
        ("3 services break.", "rendered"),
        ("checkout depends on cart.", "matched"),
        ("Someone pushed a bad config.", "unchecked"),
    ]
    show_answer(got)
    assert f"on cart. Someone pushed a bad config.†\n\n{LEGEND}" in capsys.readouterr().out


def test_a_kept_answer_keeps_the_models_words_unchecked(shop):
    graph, model = shop(memory={"keep_answers": True}), Script(IMPACT, MIXED)
    graph.ask(QUESTION, model)
    again = graph.ask(QUESTION, model)
    assert (again.outcome, again.statements[-1].status) == ("from_memory", "unchecked")


def test_the_routers_answer_is_all_rendered(shop):
    got = shop().ask(QUESTION)
    assert " ".join(each.text for each in got.statements) == got.text
    assert {each.status for each in got.statements} == {"rendered"}


@pytest.mark.parametrize("reply", ["cart breaks.", "fraud-api and cart break, as does web_hook."])
def test_a_cut_is_told_in_our_words_with_no_advice_for_a_program(shop, reply):
    got = shop().ask(QUESTION, Script(call("impact", entity="cart-db", limit=2), reply))
    assert got.caveats == ["Only the first 2 of 3 are listed."]
    assert got.text.endswith(got.caveats[0])
    assert "offset" not in got.text


def test_after_an_empty_walk_our_sentence_goes_out_with_no_retry(shop):
    model = Script(call("impact", entity="status-page"), "I can confirm it is safe to remove status-page.")
    got = shop().ask("Can I remove status-page?", model)
    assert ("safe" in got.text, got.fallback, len(model.requests)) == (False, True, 2)


def test_the_judge_rejects_what_names_and_numbers_cannot(shop):
    fault = {"statement": 1, "why": "It does."}
    judge = Script(call("final_result", faults=[fault]), call("final_result", faults=[]))
    model = Script(IMPACT, "checkout can do without cart.", "checkout needs cart.")
    got = shop(agent={"judge": judge}).ask(QUESTION, model)
    assert (got.text, got.fallback) == ("checkout needs cart.", False)
    assert "It does." in model.retries[0]


def test_a_judge_that_fails_leaves_the_reply_marked_as_not_judged(shop):
    got = shop(agent={"judge": Script(OSError("down"))}).ask(QUESTION, Script(IMPACT, "checkout needs cart."))
    assert (got.text, got.caveats) == (f"checkout needs cart. {NOT_JUDGED}", [NOT_JUDGED])


@pytest.mark.parametrize(("context", "is_warned"), [(500, True), (50_000, False)])
def test_a_request_that_cannot_fit_is_reported(shop, context, is_warned):
    got = shop(agent={"context_tokens": context}).ask(QUESTION, Script(IMPACT, "checkout needs cart."))
    assert any("didn't fit" in caveat for caveat in got.caveats) == is_warned


def test_an_answer_says_that_a_source_is_stale_until_it_is_read_again(tmp_path):
    table, edges = tmp_path / "needs.csv", "source,target\ncart,cart-db\n"
    table.write_text(edges)
    with hopline.connect(tmp_path / "store") as graph:
        graph.load(table)
        table.unlink()
        graph.sync()
        for got in graph.ask(QUESTION), graph.ask(QUESTION, Script(IMPACT, "cart needs cart-db.")):
            [caveat] = [each for each in got.caveats if "out of date" in each]
            assert caveat in got.text
        table.write_text(edges)
        graph.sync()
        assert "out of date" not in graph.ask(QUESTION).text
