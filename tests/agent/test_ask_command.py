import json

import pytest
from typer.testing import CliRunner

from hopline.agent import loop
from hopline.interfaces.cli import build_app
from tests.support.agent import Script, call

QUESTION = "What breaks if kafka goes down?"
HONEST = "12 services depend on kafka, checkout among them."


@pytest.fixture
def ask(monkeypatch):
    def ask(*arguments, script=(), typed=None, graph="demo:ops"):
        ask.model = Script(*script)
        if script:
            monkeypatch.setattr(loop, "resolve_model", lambda *given: ask.model)
        return CliRunner().invoke(build_app(), ["ask", "-g", graph, *arguments], input=typed)

    return ask


def test_calls_show_before_the_checked_reply(ask):
    run = ask(
        QUESTION, "--model", "a:b", script=[call("blast_radius", entity="kafka"), "ghost-api breaks.", HONEST]
    )
    assert run.stdout.splitlines()[:2] == ["› blast_radius entity=kafka", HONEST]
    assert (run.exit_code, "ghost-api" in run.output) == (0, False)


def test_json_is_one_document_and_the_environment_names_the_model(ask, monkeypatch):
    monkeypatch.setenv("HOPLINE_MODEL", "a:b")
    answer = json.loads(ask(QUESTION, "--json", "--cypher", script=["Everything breaks."]).stdout)
    assert (answer["model"], answer["outcome"], answer["fallback"]) == ("a:b", "refused", True)
    assert "cypher" in ask.model.offered


def test_a_missing_key_is_one_message(ask):
    run = ask(QUESTION, "--model", "anthropic:claude-sonnet-5-5")
    assert (run.exit_code, run.stdout) == (2, "")
    assert "ANTHROPIC_API_KEY" in run.stderr


def test_with_no_question_it_converses(ask):
    script = [call("blast_radius", entity="kafka"), HONEST, "checkout is owned by checkout-team."]
    run = ask("--model", "a:b", script=script, typed=f"{QUESTION}\n\nWho owns that?\nexit\nnever asked\n")
    assert (run.exit_code, len(ask.model.requests)) == (0, 3)
    assert "checkout is owned by checkout-team." in run.stdout


def test_it_converses_with_no_model_too(ask):
    run = ask(typed=f"{QUESTION}\nWhat breaks if redis goes down?\n")
    assert (run.exit_code, run.stdout.count("› ")) == (0, 2)
    assert ask("--json").exit_code == 2


def test_a_document_goes_to_the_model_as_data_and_yields_a_proposal(ask, tmp_path):
    passage = "Our results in P-105 contradict claim C-2."
    (document := tmp_path / "paper.txt").write_text(f"A fictional note. {passage}")
    proposal = call(
        "propose_assertion", subject="P-105", relation="CONTRADICTS", object="C-2", evidence=passage
    )
    script = [proposal, "I proposed that P-105 contradicts C-2. It now waits for review."]
    run = ask("--document", str(document), "--model", "a:b", "--json", script=script, graph="demo:research")
    answer = json.loads(run.stdout)
    assert (answer["fallback"], "proposal" in answer["steps"][0]["result"]["values"]) == (False, True)
    assert passage in ask.model.requests[0][-1].parts[-1].content
    assert passage not in ask.model.infos[0].instructions
    assert "needs a model" in ask("--document", str(document), graph="demo:research").stderr


def test_a_conversation_takes_up_a_suggestion_by_its_number(ask):
    run = ask(typed="kafka is down\n1\n")
    assert "  1. What does kafka depend on?" in run.stdout
    assert "kafka depends on 1 entity directly: zookeeper." in run.stdout
    assert "ONCALL_FOR" not in run.stdout
