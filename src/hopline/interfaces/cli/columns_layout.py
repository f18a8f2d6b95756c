"""Lays rows out for a screen: in columns where no word would be split, and otherwise one row under another."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

Cells = Mapping[str, Text]

_GAP = "  "
_NARROWEST_WRAP = 26


def laid_out(screen: Console, rows: Sequence[Cells], heading: str | None = None) -> Text:
    """`heading` is a column whose cells stand for the rows below them too."""
    texts = {name: [name] for row in rows for name in row}
    for row in rows:
        for name, cell in row.items():
            texts[name] += cell.plain.split("\n")
    full = {name: max(map(cell_len, lines)) for name, lines in texts.items()}
    widths = _fitted(texts, full, screen.width - len(_GAP) * len(full))
    if widths is None:
        long = {name for name, width in full.items() if width > _NARROWEST_WRAP}
        lines = [line for row in rows for line in _stacked(screen, row, heading, long)]
    else:
        header = {name: Text(name, "dim") for name in widths}
        lines = [line for row in (header, *rows) for line in _in_columns(screen, row, widths)]
    for line in lines:
        line.rstrip()
    return Text("\n").join(lines)


def _fitted(texts: Mapping[str, list[str]], full: Mapping[str, int], room: int) -> dict[str, int] | None:
    if sum(full.values()) <= room:
        return dict(full)
    widths = {
        name: min(full[name], max([_NARROWEST_WRAP, *map(cell_len, " ".join(lines).split())]))
        for name, lines in texts.items()
    }
    if (spare := room - sum(widths.values())) < 0:
        return None
    for _ in range(spare):
        widths[min((name for name in full if widths[name] < full[name]), key=widths.__getitem__)] += 1
    return widths


def _in_columns(screen: Console, row: Cells, widths: Mapping[str, int]) -> Iterator[Text]:
    columns = [_wrapped(screen, row.get(name, Text()), width) for name, width in widths.items()]
    for parts in zip_longest(*columns, fillvalue=Text()):
        line = Text()
        for part, width in zip(parts, widths.values(), strict=True):
            line.append(_GAP).append(part).append(" " * (width - part.cell_len))
        yield line


def _stacked(screen: Console, row: Cells, heading: str | None, long: set[str]) -> Iterator[Text]:
    """The first cell, then the others under their names. Short ones share a line."""
    if heading and heading in row:
        yield row[heading]
    first, *fields = [(name, cell) for name, cell in row.items() if name != heading] or [("", Text())]
    room, lines = max(screen.width - 3 * len(_GAP), 1), [first[1].copy()]
    for name, cell in sorted(fields, key=lambda field: field[0] in long):
        if not cell:
            continue
        field = Text.assemble((f"{name}: ", "dim"), cell)
        if name not in long and lines[-1].cell_len + len(_GAP) + field.cell_len <= room:
            lines[-1] = Text.assemble(lines[-1], _GAP, field)
        else:
            lines.append(field)
    for at, line in enumerate(lines):
        start, *rest = _wrapped(screen, line, room)
        yield Text.assemble(_GAP * (2 if at else 1), start)
        yield from (Text.assemble(_GAP * 3, part) for part in rest)


def _wrapped(screen: Console, text: Text, width: int) -> Sequence[Text]:
    if text.cell_len <= width and "\n" not in text.plain:
        return [text]
    lines = list(text.wrap(screen, width, overflow="fold"))
    for line in lines:
        line.rstrip()
    return lines
