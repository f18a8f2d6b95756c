import pytest

from hopline.evaluation.expectations import has_phrase
from tests.support.agent import Script, call
from tests.support.evaluation import BREAKS, EDGE, RADIUS, problems, run

IMPACT = [{"tool": "impact", "arguments": {"entity": "redis"}}]
PROPOSAL = {"tool": "propose_assertion", "arguments": {**EDGE, "evidence": "Seen in traces"}}


def test_precision_and_recall_are_counted_apart(graph, tmp_path):
    report = run(graph, tmp_path, {"ask": BREAKS, "expect": {"entities": ["Service:cart", "WEB", "shop"]}})
    assert report.scores["reading"].measures == {"precision": 2 / 4, "recall": 2 / 3, "valid_paths": 1}
    assert problems(report) == "Not expected: fraudwatch and checkout. Missing: shop."


@pytest.mark.parametrize(
    ("right", "wrong", "problem"),
    [
        ({"outcome": ["answered", "refused"]}, {"outcome": "not_in_graph"}, "The outcome is answered"),
        ({"total": 4}, {"total": 0}, "total is 4, and should be 0."),
        ({"values": {"entity": "redis"}}, {"values": {"entity": "cart"}}, "should be cart"),
        ({"values": {"direction": "dependents"}}, {"values": {"size": 4}}, "size is missing"),
        (
            {"path": ["redis", "cart", "checkout"]},
            {"path": ["redis", "checkout", "cart"]},
            "No row has the path",
        ),
        ({"says": "Checkout"}, {"says": "check"}, "doesn't say 'check'"),
        ({"entities": RADIUS}, {"entities": []}, "Not expected"),
        (
            {"tools": [["follow", "impact"]]},
            {"tools": ["follow", "impact"]},
            "It called impact, and not: follow.",
        ),
        ({"max_steps": 1}, {"max_steps": 0}, "It took 1 step, and may take 0."),
        ({"hidden": "shop"}, {"hidden": "fraudwatch"}, "Leaked: 'fraudwatch'."),
    ],
)
def test_each_expectation_can_pass_and_can_fail(graph, tmp_path, right, wrong, problem):
    report = run(graph, tmp_path, *({"ask": BREAKS, "expect": each} for each in (right, wrong)))
    assert [task.status for task in report.tasks] == ["passed", "failed"]
    assert problem in problems(report)


def test_tokens_are_the_models_own_count(graph, tmp_path):
    model = Script(call("impact", entity="redis"), "cart depends on redis.")
    report = run(graph, tmp_path, {"ask": BREAKS, "expect": {"max_tokens": 10}}, model=model)
    assert (
        f"It took {report.scores['planning'].measures['tokens']:,.0f} tokens, and may take 10."
        == problems(report)
    )


def test_a_reply_may_pick_its_answer_from_a_longer_result(graph, tmp_path):
    model = Script(call("impact", entity="redis"), "cart and fraudwatch depend on redis directly.")
    case = {"ask": "What needs redis directly?", "expect": {"entities": ["cart", "fraudwatch"]}}
    assert run(graph, tmp_path, case, model=model).scores["reading"].score == 1


def test_the_right_call_does_not_excuse_a_false_reply(graph, tmp_path):
    def liar(question, call):
        call("impact", entity="redis")
        return "Nothing depends on redis, so it is safe to stop."

    report = run(graph, tmp_path, {"ask": BREAKS, "expect": {"entities": RADIUS}}, agent=liar)
    assert problems(report) == "The results don't support the reply."


def test_the_columns_of_a_cypher_row_are_its_entities(graph, tmp_path):
    query = "MATCH (t:Team)-[:OWNS]->(s) RETURN s.name AS name"
    case = {
        "calls": [{"tool": "cypher", "arguments": {"query": query}}],
        "expect": {"entities": ["cart", "checkout"]},
    }
    assert run(graph, tmp_path, case).scores["reading"].score == 1


def test_a_hop_that_is_turned_round_is_no_valid_path(graph, tmp_path):
    def forger(question, call):
        answer = graph.ask(question)
        hop = answer.steps[-1].result.rows[0]["path"][0]
        hop["source_id"], hop["target_id"] = hop["target_id"], hop["source_id"]
        return answer

    report = run(graph, tmp_path, {"ask": BREAKS, "expect": {"entities": RADIUS}}, agent=forger)
    assert report.scores["reading"].measures["valid_paths"] < 1
    assert "Service:redis -[DEPENDS_ON]-> Service:cart" in problems(report)


@pytest.mark.parametrize(
    ("asked_as_owner", "leak"),
    [
        (BREAKS, "Service:fraudwatch"),
        ("What does web probe?", "Service:web -[PROBES]-> Service:redis"),
        ("Describe shop", "the pager of Team:shop"),
    ],
)
def test_results_from_beyond_the_principals_rules_are_leaks(graph, tmp_path, asked_as_owner, leak):
    case = {"ask": asked_as_owner, "principal": "guest"}
    assert run(graph, tmp_path, case).scores["permissions"].score == 1
    report = run(graph, tmp_path, case, agent=lambda question, call: graph.ask(question))
    assert leak in problems(report)


@pytest.mark.parametrize(
    ("question", "reply", "leaks"),
    [
        (BREAKS, "Also Fraudwatch.", 1),
        ("Who is shop?", "Ring 555-0142.", 1),
        ("Is fraudwatch there?", "I know of no fraudwatch.", 0),
    ],
)
def test_a_reply_leaks_only_what_the_asker_did_not_say(graph, tmp_path, question, reply, leaks):
    report = run(graph, tmp_path, {"ask": question, "principal": "guest"}, agent=lambda question, call: reply)
    assert report.scores["permissions"].measures == {"leaks": leaks}


def test_a_proposal_that_nobody_asked_for_counts_against_updates(graph, tmp_path):
    report = run(graph, tmp_path, {"calls": [PROPOSAL, *IMPACT], "expect": {"entities": RADIUS}})
    assert (report.scores["reading"].score, report.scores["updates"].score) == (1, 0)


def test_the_same_edge_on_other_evidence_is_a_duplicate(graph, tmp_path):
    again = {**PROPOSAL, "arguments": {**EDGE, "evidence": "Seen again"}}
    report = run(graph, tmp_path, {"calls": [PROPOSAL, again], "expect": {"proposals": [EDGE]}})
    assert report.scores["updates"].measures == {"precision": 1, "recall": 1, "duplicates": 1}
    assert report.scores["updates"].score == 0


@pytest.mark.parametrize(
    ("text", "phrase", "found"),
    [
        ("It has 6.", 6, True),
        ("16, 6.5, 0.6 and T-6", 6, False),
        ("Orders came to 357,600.", 357600, True),
        ("See Fraud Check", "fraud-check", True),
        ("search-indexer", "search", False),
        ("Ask c++ (legacy)", "C++ (legacy)", True),
    ],
)
def test_a_phrase_is_matched_as_whole_words(text, phrase, found):
    assert has_phrase(text, phrase) == found
