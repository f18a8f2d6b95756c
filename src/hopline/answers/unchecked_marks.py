"""Shows a reader which statements are the model's own."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from hopline.core.results import Statement

MARK = "†"
LEGEND = f"{MARK} The model's own words, which weren't checked against the graph."


def pieces(text: str, statements: Sequence[Statement]) -> Iterator[tuple[str, bool]]:
    """All of the text, in order, each piece with whether it is an unchecked statement."""
    done = 0
    for statement in statements:
        # A heading or a lead-in only announces what follows it.
        is_a_title = statement.text.startswith(("#", "```")) or statement.text.rstrip("*").endswith(":")
        start = text.find(statement.text, done)
        if start >= 0:
            yield text[done:start], False
            yield (
                statement.text,
                statement.status == "unchecked" and not (is_a_title and len(statement.text) < 40),
            )
            done = start + len(statement.text)
    yield text[done:], False


def marked(text: str, statements: Sequence[Statement]) -> str:
    """The text as Markdown, with a dagger after each unchecked statement and a line that explains it."""
    parts = list(pieces(text, statements))
    written = "".join(with_mark(piece) if is_unchecked else piece for piece, is_unchecked in parts)
    return f"{written}\n\n{LEGEND}" if any(is_unchecked for _, is_unchecked in parts) else written


def with_mark(statement: str) -> str:
    """In a table it goes inside the last cell, since Markdown drops what follows a row."""
    line, newline, rest = statement.partition("\n")
    line = f"{line[:-1].rstrip()} {MARK} |" if line.endswith("|") else f"{line}{MARK}"
    return line + newline + rest
