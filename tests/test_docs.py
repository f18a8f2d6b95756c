"""The examples in the README and the manual, run page by page in an empty folder."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.support.command import hopline

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands_in(block):
    """Each `$ hopline` command, with the output that is shown under it."""
    for line, output in re.findall(r"^\$ (hopline (?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        yield shlex.split(line.replace("\\\n", " "), comments=True)[1:], output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    names = {"__name__": "__main__"}
    for block in MarkdownIt().parse(page.read_text()):
        language, *options = shlex.split(block.info) or [""]
        if block.type != "fence" or "skip" in options:
            continue
        if title := next(
            (option.removeprefix("title=") for option in options if option.startswith("title=")), None
        ):
            (tmp_path / title).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / title).write_text(block.content)
        elif language == "python":
            exec(compile(block.content, page.name, "exec"), names)
        elif language == "console":
            for arguments, output in commands_in(block.content):
                result = hopline(*arguments, status=None)
                assert result.exit_code in (0, 1), f"hopline {shlex.join(arguments)}: {result.output}"
                if "exact" in options:
                    assert result.stdout.strip() == output.strip()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []
