"""The few Markdown forms that the reference uses."""

import re

UNDESCRIBED = "*Not described.*"


def table(headings, rows):
    """A table, or nothing where there are no rows."""
    lines = [_row(row) for row in rows]
    return "\n".join([_row(headings), "|" + "---|" * len(headings), *lines]) if lines else ""


def code(text):
    return f"`{text}`"


def link_to_heading(heading):
    return f"[{code(heading)}](#{anchor(heading)})"


def anchor(heading):
    """The name that GitHub gives to a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _row(cells):
    return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"
