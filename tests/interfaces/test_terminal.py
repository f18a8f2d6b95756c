"""The command on a real terminal, and into output that is narrow, closed or full."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from hopline.interfaces.cli.columns_layout import laid_out
from tests.support.command import hopline

WORDS = st.text("ab-é東", min_size=1, max_size=12)
CELLS = st.lists(WORDS, max_size=8).map(" ".join)
ROWS = st.lists(st.fixed_dictionaries({"name": WORDS, "tier": CELLS, "path": CELLS}), min_size=1, max_size=4)


def lines_at(width, rows, heading=None):
    cells = [{name: Text(text) for name, text in row.items()} for row in rows]
    return laid_out(Console(width=width), cells, heading).plain.splitlines()


def run(*arguments, stdout=subprocess.PIPE, **environment):
    command = [sys.executable, "-m", "hopline", *arguments, "-g", "demo:ops"]
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment)


@settings(max_examples=60, deadline=None)
@given(ROWS, st.integers(32, 120))
def test_rows_fit_the_screen_with_every_word_whole(rows, width):
    lines = lines_at(width, rows)
    assert max(map(cell_len, lines)) <= width
    shown = [word for word in " ".join(lines).split() if word.rstrip(":") not in rows[0]]
    assert sorted(shown) == sorted(word for row in rows for cell in row.values() for word in cell.split())


def test_columns_give_way_to_one_row_under_another():
    rows = [{"distance": "2 hops", "name": "storefront", "tier": "1", "path": "storefront → checkout → cart"}]
    assert lines_at(60, rows, "distance") == [
        "  distance  name        tier  path",
        "  2 hops    storefront  1     storefront → checkout → cart",
    ]
    assert lines_at(44, rows, "distance") == [
        "2 hops",
        "  storefront  tier: 1",
        "    path: storefront → checkout → cart",
    ]


def test_an_edge_in_a_cell_is_drawn():
    query = "query=MATCH (:Team)-[r:OWNS]->(:Service {name: 'kafka'}) RETURN r"
    shown = hopline("call", "cypher", query, "-g", "demo:ops").stdout
    assert "platform-team ─OWNS─→ kafka" in shown
    assert "source_id" not in shown


def test_a_console_with_no_arrows_gets_plain_ones():
    assert b"analytics -> kafka" in run("call", "impact", "entity=kafka", PYTHONIOENCODING="cp1252").stdout


def test_a_closed_pipe_is_not_taken_for_an_unknown_name():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        ended = run("schema", stdout=pipe)
    assert (ended.returncode, ended.stderr) == (141, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_message():
    with Path("/dev/full").open("wb") as full:
        ended = run("call", "impact", "entity=kafka", "limit=1", "--json", stdout=full, PYTHONUNBUFFERED="")
    [message] = ended.stderr.decode().splitlines()
    assert (ended.returncode, "No space left" in message) == (2, True)
