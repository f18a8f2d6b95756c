from collections import Counter

from hopline.questions.router.intents import DECLINED, INTENTS
from tests.support.questions import FOLDER, cases_in, verdict
from training.train import MODEL, sources_digest
from training.wordings import written_wordings


def test_the_model_was_made_from_todays_questions():
    assert sources_digest() in MODEL.read_text(encoding="utf-8").partition("\n")[0], (
        "run: python -m training.train"
    )


def test_every_intent_is_taught():
    assert {each.intent for each in written_wordings()} == {*INTENTS, *DECLINED, "relation"}


def test_wordings_that_were_not_taught_are_mostly_right():
    verdicts = Counter(verdict(case)[0] for case in cases_in(FOLDER / "held_out.txt"))
    assert verdicts["right"] >= 0.8 * verdicts.total()
    assert verdicts["wrong"] <= 0.06 * verdicts.total()
