"""Runs the examples of one page from top to bottom, in the current folder, as a reader would."""

import io
import os
import re
import shlex
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

from markdown_it import MarkdownIt

from tests.manual.transcripts import Printed, commands_in
from tests.support.command import hopline

READERS_FOLDER = "/home/you"

_QUOTED = re.compile(r"""'[^']*'|"[^"$`]*\"""")
_SHELL_SYNTAX = re.compile(r"[|&;<>$`*]")


class PageRunner:
    """`refreshed()` gives the page with the output that its examples really have."""

    def __init__(self, text):
        self._lines = text.splitlines(keepends=True)
        self._blocks = [block for block in MarkdownIt().parse(text) if block.type == "fence"]
        self._names = {"__name__": "__main__"}
        self._folder = str(Path.cwd())

    def refreshed(self):
        edits = []
        for block, following in zip(self._blocks, [*self._blocks[1:], None], strict=False):
            language, *options = shlex.split(block.info) or [""]
            start, end = block.map
            if "skip" in options:
                continue
            if titles := [option.removeprefix("title=") for option in options if option.startswith("title=")]:
                Path(titles[0]).parent.mkdir(parents=True, exist_ok=True)
                Path(titles[0]).write_text(block.content)
            elif language == "console":
                edits.append((start + 1, end - 1, self._console(block.content)))
            elif language == "python":
                printed = self._python(block.content)
                if following and following.info == "text output":
                    output = _true_picture(Printed.parse(following.content), printed)
                    edits.append((following.map[0] + 1, following.map[1] - 1, str(output)))
                elif printed.text:
                    edits.append((end, end, f"\n```text output\n{printed}```\n"))
        lines = list(self._lines)
        for start, end, text in reversed(edits):
            lines[start:end] = [text]
        return "".join(lines)

    def _console(self, block):
        steps = [(command, shown, self._run(command)) for command, shown in commands_in(block)]
        if all(shown.shows(actual) for _, shown, actual in steps):
            return block
        return "".join(f"$ {command}\n{_true_picture(shown, actual)}" for command, shown, actual in steps)

    def _run(self, command):
        program, *arguments = shlex.split(command.replace("\\\n", " "), comments=True)
        needs_shell = _SHELL_SYNTAX.search(_QUOTED.sub("", command))
        if program == "cd" and not needs_shell:
            os.chdir(*arguments)
            return Printed("")
        if program == "hopline" and not needs_shell:
            result = hopline(*arguments, status=None)
            return self._as_a_reader_sees(result.output, result.exit_code)
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        process = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        return self._as_a_reader_sees(process.stdout, process.returncode)

    def _python(self, code):
        with redirect_stdout(io.StringIO()) as output:
            exec(compile(code, "<example>", "exec", dont_inherit=True), self._names)
        return self._as_a_reader_sees(output.getvalue(), 0)

    def _as_a_reader_sees(self, text, status):
        text = text.replace(sys.executable, f"{READERS_FOLDER}/.venv/bin/python")
        return Printed(text.replace(self._folder, READERS_FOLDER), status)


def _true_picture(shown, actual):
    return shown if shown.shows(actual) else shown.updated(actual)
