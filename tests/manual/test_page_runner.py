"""The check of the manual's examples fails where it should."""

import pytest

from tests.manual.page_runner import PageRunner
from tests.manual.transcripts import Printed


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("shown", "actual", "is_true"),
    [
        ("a\nb", "a  \nb\n", True),
        ("a", "a\nb", False),
        ("", "a", False),
        ("a\n...", "a\nb\nc", True),
        ("a\n  ...\nc", "a\nb\nd", False),
        ("a ... d", "a b c d", True),
        ("a ... d", "a b\nc d", False),
        ("Loaded 3 nodes in 0.2 s.", "Loaded 3 nodes in 11.0 s.", True),
        ("Loaded 3 nodes in 0.2 s.", "Loaded 4 nodes in 0.2 s.", False),
        ("a\n[exit status 1]", "a", False),
    ],
)
def test_what_counts_as_the_same_output(shown, actual, is_true):
    assert Printed.parse(shown).shows(Printed(actual)) is is_true


def test_a_refusal_that_the_page_does_not_show_changes_the_page():
    page = "```console\n$ hopline call impact entity=nothing -g demo:ops\n...\n```\n"
    assert PageRunner(page).refreshed() == page.replace("...\n", "...\n[exit status 1]\n")


def test_a_rewrite_keeps_the_gap_and_then_changes_nothing():
    refreshed = PageRunner("Count.\n\n```console\n$ seq 5 | cat\n0\n...\n9\n```\n").refreshed()
    assert refreshed == "Count.\n\n```console\n$ seq 5 | cat\n1\n...\n5\n```\n"
    assert PageRunner(refreshed).refreshed() == refreshed


def test_what_python_prints_is_shown_under_it():
    code = "```python\nprint(1 + 1)\n```\n"
    right = f"{code}\n```text output\n2\n```\n"
    assert PageRunner(code).refreshed() == right
    assert PageRunner(right.replace("2", "3")).refreshed() == right
