"""A terminal session as a page shows it: commands, each with its output and exit status."""

import re
from typing import NamedTuple

GAP = "..."

_COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
_STATUS = re.compile(r"\n?^\[exit status (\d+)\]\Z", re.MULTILINE)
_DIFFERS_BETWEEN_RUNS = {
    "moment": re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?"),
    "duration": re.compile(r"\b\d[\d,]*(\.\d+)? ?m?s\b|(?<=\"elapsed_ms\": )[\d.]+"),
    "token": re.compile(r"\bhl_[\w-]{20,}"),
    "identifier": re.compile(r"(?<![0-9A-Za-z])[0-9a-f]{8,}(?![0-9A-Za-z])"),
}


class Printed(NamedTuple):
    text: str
    status: int = 0

    @classmethod
    def parse(cls, shown):
        shown = _trimmed(shown)
        ending = _STATUS.search(shown)
        return cls(_trimmed(shown[: ending.start()]), int(ending[1])) if ending else cls(shown)

    def __str__(self):
        lines = [_trimmed(self.text), f"[exit status {self.status}]" if self.status else ""]
        return "".join(f"{line}\n" for line in lines if line)

    def shows(self, actual):
        """Whether this is a true picture of the actual output.

        A line of `...` stands for any lines, and `...` inside a line for any part of that line.
        """
        pattern = "".join(
            r"(?:.*\n)*?" if line.strip() == GAP else ".*".join(map(re.escape, line.split(GAP))) + r"\n"
            for line in _steady_lines(self.text)
        )
        text = "".join(f"{line}\n" for line in _steady_lines(actual.text))
        return self.status == actual.status and re.fullmatch(pattern, text) is not None

    def updated(self, actual):
        """The actual output, cut to as many first and last lines as this one shows."""
        shown, lines = self.text.splitlines(), _trimmed(actual.text).splitlines()
        gaps = [number for number, line in enumerate(shown) if line.strip() == GAP]
        if gaps:
            first, last = gaps[0], len(shown) - gaps[-1] - 1
            if first + last < len(lines):
                lines = [*lines[:first], shown[first], *lines[len(lines) - last :]]
        return Printed("\n".join(lines), actual.status)


def commands_in(block):
    """Each command of a `console` block, with what is shown under it."""
    if not block.startswith("$ "):
        raise ValueError(f"A console block starts with a command after '$ ', and this one doesn't:\n{block}")
    return [(command, Printed.parse(shown)) for command, shown in _COMMAND.findall(block)]


def _trimmed(text):
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n")


def _steady_lines(text):
    for name, pattern in _DIFFERS_BETWEEN_RUNS.items():
        text = pattern.sub(f"<{name}>", text)
    # A column's width follows its widest value, which may be one of those above.
    return [re.sub(r"(?<=\S) {2,}", "  ", line) for line in _trimmed(text).splitlines()]
