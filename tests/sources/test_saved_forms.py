"""A table gives the same graph however it was saved, or says why it can't."""

import gzip
import io
import re
import unicodedata
from datetime import UTC, date, datetime

import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.support.reading import named, refusal

CLEAN = """\
source,target,type,weight,since
Zoë,007,CALLS,1234.5,2024-03-14
007,NA,CALLS,0.25,2024-11-02
NA,no,READS,3,2023-01-05
"""
EDGES = [
    ("Zoë", "CALLS", "007", {"weight": 1234.5, "since": date(2024, 3, 14)}),
    ("007", "CALLS", "NA", {"weight": 0.25, "since": date(2024, 11, 2)}),
    ("NA", "READS", "no", {"weight": 3.0, "since": date(2023, 1, 5)}),
]
HEADER, _, BODY = CLEAN.partition("\n")
SEMICOLONS = CLEAN.replace(",", ";")


def dates(spelling):
    return re.sub(r"\d{4}-\d\d-\d\d", lambda match: date.fromisoformat(match[0]).strftime(spelling), CLEAN)


FORMS = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "gzip": gzip.compress(CLEAN.encode()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": CLEAN.replace("\n", "\n\n"),
    "rows of spaces": CLEAN.replace("\n", "\n  \n").encode(),
    "rows of bare delimiters": CLEAN + ",,,,\n,,,,\n",
    "empty last column": CLEAN.replace("\n", ",\n"),
    "title": "Dependencies, March\n\n" + CLEAN,
    "padded title": "Name,Dependencies,,,\nSource,CMDB,,,\n" + CLEAN,
    "comment": "# made by hand, twice, in haste, at night, alone, again\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "upper-case header": f"{HEADER.upper()}\n{BODY}",
    "title-case header": f"{HEADER.title()}\n{BODY}",
    "from and to": CLEAN.replace("source,target", "from,to"),
    "repeated header": CLEAN.replace("\nNA", f"\n{HEADER}\nNA"),
    "padded cells": CLEAN.replace(",", " , "),
    "quoted cells": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "padded quotes": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN).replace(",", ", "),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1234", "1.234"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands spaces": SEMICOLONS.replace(".", ",").replace("1234", "1\u00a0234"),
    "day first": dates("%d/%m/%Y"),
    "month first": dates("%m/%d/%Y"),
    "dotted dates": dates("%d.%m.%Y"),
    "year first": dates("%Y/%m/%d"),
    "month names": dates("%d %b %Y"),
    "long dates": dates('"%B %d, %Y"'),
    "short years": dates("%d-%b-%y"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_graph(tmp_path, form):
    assert named(tmp_path, {"edges.csv": FORMS[form]}).edges == EDGES


@pytest.mark.parametrize("name", ["edges.txt", "EDGES.CSV", "edges", "edges.json"])
def test_the_content_tells_the_format(tmp_path, name):
    assert named(tmp_path, {name: CLEAN}).edges == EDGES


def test_parquet_keeps_its_types_and_its_ids_become_text(tmp_path):
    content = io.BytesIO()
    types = pa.array(["CALLS"]).dictionary_encode()
    parquet.write_table(
        pa.table({"source": [1], "target": [2], "type": types, "zip": ["01"], "n": [[1]]}), content
    )
    assert named(tmp_path, {"e.parquet": content.getvalue()}).edges == [
        ("1", "CALLS", "2", {"zip": "01", "n": [1]})
    ]


def values(tmp_path, cells, heading="value", **options):
    text = f"source;target;{heading}\n" + "".join(f"a;b;{cell}\n" for cell in cells)
    return [edge[3].get(heading) for edge in named(tmp_path, {"e.csv": text}, **options).edges]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "-20", ""], [1, -20, None]),
        (["1", "n/a", "#DIV/0!"], [1, None, None]),
        (["TRUE", "false"], [True, False]),
        (["0001-01-01T00:00+05:00"], [datetime(1, 1, 1, tzinfo=UTC)]),
        (["1e3", "2"], [1000.0, 2.0]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (
            ["2024-01-02T03:04+01:00", "2 Jan 2024 2:04 pm UTC"],
            [datetime(2024, 1, 2, h, 4, tzinfo=UTC) for h in (2, 14)],
        ),
    ],
)
def test_columns_are_typed(tmp_path, cells, expected):
    assert values(tmp_path, cells) == expected


@pytest.mark.parametrize(
    "cells",
    [["007", "12"], ["no", "yes"], ["NA", "NaN"], ["+4420", "1"], ["9" * 30, "1"], ["1.2.3"], ["2024-13-45"]],
)
def test_what_only_looks_typed_stays_text(tmp_path, cells):
    assert values(tmp_path, cells) == cells


@pytest.mark.parametrize(
    ("cells", "expected", "note"),
    [
        (["£1,259.90", "£80.00", "-£5"], [1259.9, 80, -5], "total holds numbers, in £"),
        (["$1,259", "$ 80", "n/a"], [1259, 80, None], "total holds numbers, in $"),
        (["1.259,90\u00a0€", "80,00 €"], [1259.9, 80], "total holds numbers, in €"),
        (["12.5%", "100%"], [12.5, 100], "total holds numbers, in %"),
        (["£5", "€5"], ["£5", "€5"], "total stays text, because it mixes £ and €"),
    ],
)
def test_money_and_percentages_are_numbers(tmp_path, cells, expected, note):
    found = named(tmp_path, {"n.csv": "id,total\n" + "".join(f'n{n},"{c}"\n' for n, c in enumerate(cells))})
    assert [node.get("total") for node in found.nodes.values()] == expected
    assert note in found.assumed + found.warnings


def test_a_version_is_not_a_number(tmp_path):
    assert values(tmp_path, ["1.10", "1.1"], "version") == ["1.10", "1.1"]


def test_one_odd_cell_is_named(tmp_path):
    found = named(tmp_path, {"e.csv": "source,target,ms\na,b,1\n\na,c,2\na,d,about 3\n"})
    assert "ms stays text, because 'about 3' on line 5 is not a number" in found.warnings


def test_a_time_with_no_offset_is_in_the_configured_zone(tmp_path):
    assert values(tmp_path, ["2024-07-01 12:00"], timezone="Europe/Paris") == [
        datetime(2024, 7, 1, 10, tzinfo=UTC)
    ]


@pytest.mark.parametrize(
    ("cell", "flag", "option", "expected"),
    [
        ("03/04/2025", "--date-order", {"date_order": "dmy"}, date(2025, 4, 3)),
        ("03/04/2025", "--date-order", {"date_order": "mdy"}, date(2025, 3, 4)),
        ("1,234", "--decimal", {"decimal": "comma"}, 1.234),
        ("1,234", "--decimal", {"decimal": "point"}, 1234),
    ],
)
def test_an_ambiguous_value_names_the_option_that_settles_it(tmp_path, cell, flag, option, expected):
    message = refusal(tmp_path, {"e.csv": f"source;target;x\na;b;\na;b;{cell}\n"})
    assert message.startswith("e.csv, line 3:")
    assert cell in message
    assert flag in message
    assert values(tmp_path, [cell], **option) == [expected]


@pytest.mark.parametrize(
    ("row", "cause"), [("c", "1 cell, and the header has 2"), ("c,d,e", "3 cells"), (",d", "no source")]
)
def test_a_bad_row_names_its_line_unless_skipped(tmp_path, row, cause):
    files = {"e.csv": f'source,target\n"a\nz",b\n\n{row}\nx,y\n'}
    assert re.match(f"e.csv, line 5: .*{cause}.*--skip-bad-rows", refusal(tmp_path, files))
    found = named(tmp_path, files, skip_bad_rows=True)
    assert found.pairs() == ["a\nz>b", "x>y"]
    assert "1 bad row (line 5)" in found.warnings


def test_an_open_quote_swallows_no_rows(tmp_path):
    files = {"e.csv": 'source,target\na,b\nc,"d\ne,f\n'}
    assert "line 3: A quote opens" in refusal(tmp_path, files, skip_bad_rows=True)


def test_another_legacy_encoding_can_be_named(tmp_path):
    files = {"e.csv": "source,target\nЯ,b\n".encode("cp1251")}
    assert "Windows-1252" in named(tmp_path, files).assumed
    assert named(tmp_path, files, encoding="cp1251").pairs() == ["Я>b"]


def test_a_stray_byte_in_utf8_is_not_taken_for_another_encoding(tmp_path):
    assert "line 3" in refusal(tmp_path, {"e.csv": "source,target\né,b\n".encode() + b"\xe9,c\n"})


def test_one_column_is_never_read_both_day_first_and_month_first(tmp_path):
    files = {"e.csv": "source,target,since\na,b,25/03/2025\na,c,03/26/2025\n"}
    assert "line 3: In since, 25/03/2025 has the day first and 03/26/2025 the month" in refusal(
        tmp_path, files
    )
    assert (
        "since stays text"
        in named(tmp_path, files | {"e.csv": files["e.csv"] + "a,d,01/02/2025\n"}, date_order="dmy").warnings
    )


def test_a_databases_null_is_no_value_in_any_column(tmp_path):
    text = "id,name,region,since\nc1,Alder,NULL,2020-01-05\nc2,Birch,North,NULL\nc3,Cedar,\\N,2021-06-07\n"
    found = named(tmp_path, {"customers.csv": text})
    assert [node.get("region") for node in found.nodes.values()] == [None, "North", None]
    assert "in region, 'NULL' means no value" in found.assumed


def test_nan_is_no_value(tmp_path):
    assert values(tmp_path, ["NaN", "3.25"], "weight") == [None, 3.25]
    assert values(tmp_path, ["nan"] * 30 + ["3.25"], "weight")[-2:] == [None, 3.25]


def test_an_accent_far_into_a_legacy_file_is_read(tmp_path):
    text = "source,target\n" + "alpha,beta\n" * 100_000 + "Zoë,b\n"
    assert named(tmp_path, {"e.csv": text.encode("cp1252")}).edges[-1][0] == "Zoë"


@pytest.mark.parametrize("name", ["web", "Zoë", "Я", "ÅÄÖ Ñ", "東京", "\x1b[1m", "a+AGE-b", "~{ab~}"])
def test_utf8_is_never_taken_for_another_encoding(tmp_path, name):
    found = named(tmp_path, {"e.csv": f"source,target\n{name},b\n"})
    assert (found.pairs(), "UTF-8" in found.assumed) == ([f"{name}>b"], False)
