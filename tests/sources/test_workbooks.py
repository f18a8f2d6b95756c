import io
import zipfile
from datetime import UTC, date, datetime

import openpyxl
import pytest

import hopline
from tests.support.reading import in_folder, named, refusal, write


def workbook(change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(content := io.BytesIO())
    return content.getvalue()


EDGES = [["source", "target"], ["web", "db"]]


def test_a_sheet_is_read_as_a_table_and_cites_its_rows(tmp_path):
    rows = [
        [None, "Dependencies"],
        [],
        [None, "Source", "Target", "Weight", "Since", "Note"],
        [None, "web", 1001, 1.234, date(2024, 3, 4), "two\nlines"],
        [None, None, "007", 2],
    ]
    content = workbook(lambda book: book.active.merge_cells("B4:B5"), Sheet1=rows)
    found = named(tmp_path, {"deps": content}, decimal="comma")
    assert found.edges == [
        ("web", "DEPENDS_ON", "1001", {"weight": 1.234, "since": date(2024, 3, 4), "note": "two\nlines"}),
        ("web", "DEPENDS_ON", "007", {"weight": 2.0}),
    ]
    assert found.origins == [("deps", 4), ("deps", 5)]


def test_each_sheet_is_a_source_of_its_own_kind(tmp_path):
    def hide(book):
        book["Old"].sheet_state = "hidden"

    shift = ["Ana", "core", datetime(2026, 3, 2, 9), datetime(2026, 3, 3)]  # noqa: DTZ001
    rota = [["person", "team", "from", "to"], shift]
    content = workbook(hide, Notes=[["Ask Ana first."]], Edges=EDGES, Rota=rota, Old=EDGES, Empty=[])
    found = in_folder(tmp_path, {"estate.xlsx": content}, timezone="Europe/Paris")
    formats = {name: source.format for name, source in found.sources.items()}
    assert formats == {"estate.xlsx/Edges": "edges", "estate.xlsx/Rota": "rota"}
    assert found.edges[0][3] == {
        "from": datetime(2026, 3, 2, 8, tzinfo=UTC),
        "to": datetime(2026, 3, 2, 23, tzinfo=UTC),
    }
    assert "estate.xlsx/Notes: " in found.skipped
    assert "Old, which is hidden" in found.skipped


@pytest.mark.parametrize("given", ["data", "data/b.xlsx"])
def test_a_removed_sheet_takes_its_facts_with_it(tmp_path, given):
    other = [["source", "target"], ["jobs", "db"]]
    with hopline.connect(tmp_path / "store") as graph:
        write(tmp_path, {"data/b.xlsx": workbook(A=EDGES, B=other, C=[["source", "target"], ["x", "y"]])})
        assert graph.load(tmp_path / given).edges == 3
        assert graph.load(tmp_path / given).edges == 3
        write(tmp_path, {"data/b.xlsx": workbook(A=EDGES, D=other)})
        assert graph.sync().loads[0].edges == 2
        assert graph.unload(str(tmp_path / "data/b.xlsx")).edges == 0


def open_document(*rows):
    """Each row is how often it repeats, and its cells."""
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    start = '<table:table-row table:number-rows-repeated="{}">'
    body = "".join(
        f"{start.format(times)}{''.join(map(cell.format, cells))}</table:table-row>" for times, *cells in rows
    )
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="A">{body}</table:table>')
    return content.getvalue()


def test_an_open_document_workbook(tmp_path):
    content = open_document((1, "source", "target"), (1, "web", "db"), (1_000_000,))
    assert named(tmp_path, {"b.ods": content}).pairs() == ["web>db"]


def bomb():
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 70_000_000)
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: workbook(A=EDGES)[:-200], "not a valid workbook"),
        (bomb, "unpacks to more than the limit"),
        (
            lambda: workbook(lambda book: book.active.cell(1_000_000, 16_000, "x"), A=EDGES),
            "20,000,000 cells",
        ),
        (lambda: open_document((1_000_000, *"x" * 90)), "20,000,000 cells"),
        (lambda: workbook(A=[]), "holds no data"),
        (lambda: workbook(A=[["colour", "size"], ["red", "big"]]), "don't say what the rows are"),
        (lambda: workbook(A=EDGES, B=[*EDGES, [None, "x"]]), "b.xlsx/B, line 3: This row has no source"),
    ],
)
def test_a_bad_workbook_is_refused(tmp_path, content, cause):
    assert cause in refusal(tmp_path, {"b.xlsx": content()})
