"""What `networkx.write_edgelist` writes: two ends and a dictionary on each line."""

from __future__ import annotations

import ast
import re
from typing import Any

from hopline.core.batches import DEFAULT_TYPE, Source
from hopline.files.text import composed
from hopline.sources.file import File
from hopline.sources.format import Format
from hopline.sources.readers.graph_builder import GraphBuilder

LONGEST_LINE = 100_000

_SUFFIXES = (".edges", ".edgelist", ".txt", ".csv", ".tsv", ".dat")
_DICTIONARY = re.compile(r"""\{(['"\d].*)?\}""")
_NUMPY_NUMBER = re.compile(r"\bnp\.(?:float|u?int)\d+\(([^()]*)\)")
"""NumPy 2 writes its numbers as calls."""
_NOT_FINITE = re.compile(r"(?<=': )(nan|-?inf)(?=[,}])")


def read(file: File) -> Source:
    graph = GraphBuilder(file)
    file.assume(
        "the format doesn't say whether edges are directed, so each leads from its first end to its second"
    )
    with file.text.open() as lines:
        for number, line in enumerate(map(str.strip, lines), 1):
            if line and not line.startswith("#"):
                source, target, properties = _edge(file, composed(line), number)
                type_ = properties.pop("type") if isinstance(properties.get("type"), str) else None
                graph.edge(source, type_ or _relation(properties), target, properties, number)
    return graph.source()


def _relation(properties: dict[str, Any]) -> str:
    return str(properties.pop("relation") if isinstance(properties.get("relation"), str) else DEFAULT_TYPE)


def _edge(file: File, line: str, number: int) -> tuple[str, str, dict[str, Any]]:
    if len(line) > LONGEST_LINE:
        raise file.error(f"This line is over the limit of {LONGEST_LINE:,} characters.", number)
    ends, dictionary = _parts(line)
    if len(ends) != 2 or not all(map(str.strip, ends)):
        fix = "If names hold spaces, write the list with delimiter='\\t'."
        raise file.error(f"This line should have two ends and then a dictionary. {fix}", number)
    return ends[0].strip(), ends[1].strip(), _properties(file, dictionary or "{}", number)


def _parts(line: str) -> tuple[list[str], str]:
    """The ends and the dictionary. What stands just before the dictionary also divides the ends."""
    ends, brace, rest = line.partition("{")
    delimiter = ends.rstrip(" ")[-1:]
    if brace and delimiter in ("\t", ",", ";", "|"):
        return ends.split(delimiter)[:-1], brace + rest
    return ends.split(), brace + rest


def _properties(file: File, text: str, number: int) -> dict[str, Any]:
    """NetworkX reads them in the same way. Only literals are parsed, and nothing is run."""
    try:
        found = ast.literal_eval(_NOT_FINITE.sub("None", _NUMPY_NUMBER.sub(r"\1", text)))
        return {str(name): _plain(value) for name, value in found.items() if value is not None}
    except (ValueError, SyntaxError, TypeError, AttributeError, MemoryError, RecursionError):
        raise file.error(
            "This dictionary holds more than plain values, or is nested too deeply.", number
        ) from None


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple | set):
        return [_plain(item) for item in (sorted(value, key=repr) if isinstance(value, set) else value)]
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _is_edge_list(file: File) -> bool:
    lines = (line.strip() for line in file.head.splitlines())
    first = next((line for line in lines if line and not line.startswith("#")), "")
    ends, dictionary = _parts(first)
    if len(ends) < 2 or not _DICTIONARY.fullmatch(dictionary):
        return False
    # YAML and program code have such lines too.
    return (
        ends[0] != "-" and not ends[-1].endswith((":", "=", ")")) and (file.named or file.suffix in _SUFFIXES)
    )


FORMATS = (
    Format("networkx-edges", title="NetworkX edge lists", read=read, is_file=_is_edge_list, priority=-1),
)
