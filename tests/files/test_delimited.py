import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hopline.files import delimited
from hopline.files.table import Header
from hopline.files.text import TextFile

CELLS = st.text(alphabet="ab é0,;\"'\n\t", max_size=5)


def fail(error):
    raise error


@settings(max_examples=150)
@given(
    rows=st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=6),
    delimiter=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    ending=st.sampled_from(["\n", "\r\n"]),
)
def test_both_readers_give_back_what_the_csv_module_wrote(
    tmp_path_factory, rows, delimiter, encoding, ending
):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows([("x", "y", "z"), *rows])
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    table = delimited.read_table(TextFile.of(path), delimited.Layout(delimiter, Header("xyz"), 0, 1), fail)
    trimmed = [tuple(cell.strip() or None for cell in row) for row in rows]
    assert list(zip(*(column.to_pylist() for column in table.columns), strict=True)) == list(
        filter(any, trimmed)
    )


def test_a_large_regular_file_streams_through_arrow(tmp_path, monkeypatch):
    path = tmp_path / "big.csv"
    path.write_text("x,y\n" + "".join(f'node-{n},"a, {n}"\n' for n in range(200_000)))
    monkeypatch.setattr(delimited, "_python_batches", lambda *_: pytest.fail("took the slow path"))
    file = TextFile.of(path)
    table = delimited.read_table(file, delimited.layouts(file)[0], fail)
    assert table.columns[0].num_chunks > 1
    assert (len(table), table.columns[1][-1].as_py()) == (200_000, "a, 199999")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_both_readers_know_the_line_of_each_row(tmp_path, encoding, ending):
    path = tmp_path / "t.csv"
    path.write_bytes(ending.join(["Title", "", "x,y", "", "a,b", ",", "x,y", "", "c,d", ""]).encode(encoding))
    file = TextFile.of(path)
    assert delimited.read_table(file, delimited.layouts(file)[0], fail).lines.to_pylist() == [5, 9]
