"""An example plugin: Hopline reads systemd units."""

import re
from collections.abc import Iterator
from pathlib import Path

from hopline.plugins import Edge, End, File, Format, Node

TYPES = {"Requires": "DEPENDS_ON", "Requisite": "DEPENDS_ON", "BindsTo": "DEPENDS_ON", "Wants": "WANTS"}


def facts(file: File) -> Iterator[Node | Edge]:
    unit = Node("Unit", Path(file.name).name)
    yield unit
    for number, line in enumerate(file.text.read().splitlines(), 1):
        key, _, value = (part.strip() for part in line.partition("="))
        if key not in TYPES:
            continue
        if value.endswith("\\"):
            raise file.error(f"{key} goes on in the next line. Write it on one.", number)
        for name in value.split():
            yield Edge(unit.end, TYPES[key], End("Unit", name), origin=file.origin(number))


FORMAT = Format(
    "systemd",
    title="systemd units",
    suffixes=(".service", ".socket", ".target"),
    is_file=lambda file: re.search(r"^\[Unit\]", file.head, re.MULTILINE),
    read=lambda file: file.source(facts(file)),
)
PACK = Path(__file__).with_name("pack.yaml")
CONVENTIONS = Path(__file__).with_name("conventions.yaml")
