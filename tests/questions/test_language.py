from datetime import UTC, datetime, timedelta

import pytest

from hopline.questions.language.asked_periods import period_in
from hopline.questions.language.dependence import IS_NEEDED, NEEDS, dependence
from hopline.questions.language.depths import depth_in
from hopline.questions.language.lexicon import Lexicon
from hopline.questions.language.terms import Span, terms_of
from hopline.text.words import spaced, stem, words_in

LEXICON = Lexicon()
# The plain form, the third person and the participle.
NEEDING = [("use", "uses", "used"), ("call", "calls", "called"), ("require", "requires", "required")]
NEEDING += [
    ("rely on", "relies on", "relied on"),
    ("pull in", "pulls in", "pulled in"),
    ("query", "queries", "queried"),
]
FEEDING = [("feed", "feeds", "fed"), ("affect", "affects", "affected"), ("break", "breaks", "broken")]
FEEDING += [("take down", "takes down", "taken down"), ("power", "powers", "powered")]
AS_SUBJECT = [
    "What does X {0}?",
    "Which services might X {0}?",
    "X {1} what?",
    "What is {2} by X?",
    "List all that X {1}",
]
AS_OBJECT = [
    "What {1} X?",
    "What could {0} X?",
    "What is X {2} by?",
    "X is {2} by what?",
    "Services that {0} X",
]


def way(question):
    words = words_in(question)
    names = [Span(at, at + 1) for at, word in enumerate(words) if word.form == "x"]
    terms = terms_of(question, words, names, LEXICON)
    return dependence(terms, terms.places("name")[0]).way


@pytest.mark.parametrize(
    ("verb", "turn"), [*((each, 1) for each in NEEDING), *((each, -1) for each in FEEDING)]
)
def test_voice_and_word_order_decide_the_direction(verb, turn):
    expected = {frame.format(*verb): NEEDS * turn for frame in AS_SUBJECT}
    expected |= {frame.format(*verb): IS_NEEDED * turn for frame in AS_OBJECT}
    assert {question: way(question) for question in expected} == expected


@pytest.mark.parametrize(
    "forms",
    [
        "rely relies relied relying",
        "use uses used using",
        "ship ships shipped",
        "die dies died dying",
        "city cities",
    ],
)
def test_inflections_share_a_stem(forms):
    assert len(set(map(stem, forms.split()))) == 1


@pytest.mark.parametrize("forms", ["dependents dependencies depends", "car care", "site sit", "user use"])
def test_other_words_do_not(forms):
    assert len(set(map(stem, forms.split()))) == len(forms.split())


def test_identifiers_become_words():
    assert list(map(spaced, ["isLocatedIn", "DIRECTED_BY", "HTTPRoute"])) == [
        "is located in",
        "directed by",
        "http route",
    ]


def test_a_name_keeps_its_punctuation_and_loses_the_sentences():
    forms = [word.form for word in words_in("Doesn't @acme/ui.js's c++ (v1.2) use O'Neill?")]
    assert forms == ["does", "not", "@acme/ui.js", "'s", "c++", "(", "v1.2", ")", "use", "o'neill", "?"]


def forms_of(text):
    return [word.form for word in words_in(text)]


@pytest.mark.parametrize(
    ("text", "hops"),
    [
        ("within two hops", 2),
        ("a 3-hop radius", 3),
        ("directly", 1),
        ("more than 2 hops away", None),
        ("in any way", None),
    ],
)
def test_depths(text, hops):
    found = depth_in(forms_of(text))
    assert (found and found.hops) == hops


NOW = datetime(2026, 9, 16, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("in the past week", NOW - timedelta(days=7), None),
        ("over the last 90 minutes", NOW - timedelta(minutes=90), None),
        ("in the last month", NOW - timedelta(days=30), None),
        ("last month", "2026-08-01", "2026-09-01"),
        ("last quarter", "2026-04-01", "2026-07-01"),
        ("last year", "2025-01-01", "2026-01-01"),
        ("next week", "2026-09-21", "2026-09-28"),
        ("next tuesday", "2026-09-22", "2026-09-23"),
        ("before last week", None, "2026-09-07"),
        ("since monday at 3pm", NOW.replace(day=14, hour=15), None),
        ("since july", "2026-07-01", None),
        ("after july", "2026-08-01", None),
        ("in august", "2026-08-01", "2026-09-01"),
        ("in november", "2025-11-01", "2025-12-01"),
        ("yesterday", "2026-09-15", "2026-09-16"),
        ("between 3 march and 2026-04-02", "2026-03-03", "2026-04-03"),
    ],
)
def test_periods(text, start, end):
    period = period_in(forms_of(text), NOW, years=True)
    expected = [
        datetime.fromisoformat(f"{each}T00:00Z") if isinstance(each, str) else each for each in (start, end)
    ]
    assert [period.start(NOW), period.until] == expected
