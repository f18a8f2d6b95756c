"""The README and the manual are true: examples print what is shown, and links lead somewhere.

CONTRIBUTING.md says how to write an example. `--rewrite-docs` puts the real output into the pages.
"""

import difflib
import os
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
import time_machine
from markdown_it import MarkdownIt

from tests.manual.page_runner import PageRunner
from tests.manual.reference.markdown import anchor

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
# The demos' rotas and incidents are dated from the present, so their answers depend on the day and the hour.
MOMENT = datetime(2026, 3, 4, 12, 10, tzinfo=UTC)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """An empty folder but for a copy of `examples`, with a state folder and git settings of its own."""
    folder = tmp_path / "you"
    shutil.copytree(ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns(".hopline"))
    monkeypatch.chdir(folder)
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / ".local" / "state"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "You")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "you@example.com")
        monkeypatch.setenv(f"GIT_{role}_DATE", MOMENT.isoformat())
    with time_machine.travel(MOMENT):
        yield folder


@each_page
def test_examples_print_what_is_shown(page, readers_folder, request):
    text = page.read_text()
    refreshed = PageRunner(text).refreshed()
    if refreshed == text:
        return
    if request.config.getoption("--rewrite-docs"):
        page.write_text(refreshed)
    else:
        difference = difflib.unified_diff(
            text.splitlines(), refreshed.splitlines(), "shown", "real", lineterm=""
        )
        pytest.fail("\n".join([*difference, "If the real output is right, run: make docs"]), pytrace=False)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    names = [page.relative_to(ROOT).as_posix() for page in PAGES if page.name != "README.md"]
    assert [name for name in names if f"]({name})" not in readme] == []


def anchors_of(page):
    tokens = MarkdownIt().parse(page.read_text())
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return set(map(anchor, headings))


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text())
    broken = []
    for link in set(re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose)):
        path, _, heading = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (heading and heading not in anchors_of(target)):
            broken.append(link)
    assert broken == []
