"""The packs in examples/, asked their questions with no model."""

from pathlib import Path

import pytest

import hopline
from hopline.graph.internals import runtime_of

EXAMPLES = Path(__file__).parents[2] / "examples"
LINKED = ["Juniper Trading", "Moss & Fern", "Quill Imports", "Tern Logistics"]
QUESTIONS = {
    "workplace": {
        "What is the reporting chain of Omar Haddad?": ["Marta Novak", "Kofi Mensah", "Ines Duarte"],
        "Who is above lena?": ["Yuki Tanaka", "Ines Duarte"],
        "Which vendors supply parts for North Hall?": ["Clearflow", "Polarwerk", "Ropewalk Works"],
        "Which vendors supply parts for Old Depot?": [],
        # The nearer manager's authority has lapsed, and the head of security is not above the requester.
        "Who should approve EX-101?": ["Kofi Mensah"],
        "Who should approve EX-102?": ["Ines Duarte"],
        "Who can sign off EX-103?": ["Yuki Tanaka"],
    },
    "payments": {
        "Which accounts are linked to TX-1001?": LINKED,
        "Which accounts are linked to TX-1003?": ["Bramble Bakery", "Heron Books"],
        "Which accounts are linked to a flagged transaction?": LINKED,
        "How much has Juniper Trading sent?": ["TX-1001", "TX-1002", "TX-1004"],
    },
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_an_example_pack_answers_its_questions(name):
    with hopline.connect(config=EXAMPLES / name / "hopline.yaml") as graph:
        pack = runtime_of(graph).toolbox().pack
        assert set(pack.examples) <= QUESTIONS[name].keys()
        for question, expected in QUESTIONS[name].items():
            answer = graph.ask(question)
            step = answer.steps[-1]
            assert step.tool in {tool.name for tool in pack.tools}, question
            assert [row["name"] for row in step.result.rows] == expected, question
            assert answer.outcome == ("answered" if expected else "not_in_graph"), question
            assert all(row["path"] for row in step.result.rows)
