import pytest

from hopline.traversal.plans.periods import duration, in_words


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("6h", "6 hours"),
        ("1h30m", "90 minutes"),
        ("2 weeks", "14 days"),
        ("P1Y", "1 year"),
        ("PT90S", "90 seconds"),
        ("3mo", "90 days"),
    ],
)
def test_durations(given, words):
    assert in_words(duration(given)) == words
    assert duration(words) == duration(given)


@pytest.mark.parametrize("given", ["", "6", "0h", "-1d", "P", "5ms", "1h and a bit", "9" * 40 + "d", None])
def test_what_is_not_a_duration(given):
    with pytest.raises(ValueError, match="duration"):
        duration(given)
