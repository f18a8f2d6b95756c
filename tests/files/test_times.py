from datetime import UTC, datetime

import pytest

from hopline.files.times import parse_time


def test_a_run_of_spaces_counts_as_one():
    gap = " " * 5_000
    assert parse_time(f"3{gap}Apr 2025 09:00Z", None) == datetime(2025, 4, 3, 9, tzinfo=UTC)
    assert parse_time(f"3 Apr 2025 09:00{gap}x", None) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2025-04-03", "2025-04-03"),
        ("2025/4/3", "2025-04-03"),
        ("Thu, 3rd Apr. 2025", "2025-04-03"),
        ("3. Sept 2025", "2025-09-03"),
        ("Thursday, April 3rd, 2025 at 9 p.m.", "2025-04-03T21:00:00"),
        ("03/04/70", "1970-04-03"),
        ("03-Apr-24", "2024-04-03"),
        ("3/Apr/2025 12:05 AM", "2025-04-03T00:05:00"),
        ("03.04.2025, 09:00:01,5", "2025-04-03T09:00:01.500000"),
        ("2025-04-03 24:00", "2025-04-04T00:00:00"),
        ("2025-04-03 09:24:00", "2025-04-03T09:24:00"),
        ("2025-04-03 09:00 GMT+2", "2025-04-03T09:00:00+02:00"),
        ("2025-04-03t09:00z", "2025-04-03T09:00:00+00:00"),
        ("2025-04-03 09:00:00.123456789 +0000 UTC", "2025-04-03T09:00:00.123456+00:00"),
        ("2025-04-03 09:00:00 -0700 PDT", "2025-04-03T09:00:00-07:00"),
        ("2025-04-03 09:00:00 +0100 GMT", "2025-04-03T09:00:00+01:00"),
        ("2025-04-03 09:00+02", "2025-04-03T09:00:00+02:00"),
        ("2025-04-03T09:00[Europe/Berlin]", "2025-04-03T09:00:00+02:00"),
        ("2025-04-03T09:00+02:00[Europe/Berlin]", "2025-04-03T09:00:00+02:00"),
    ],
)
def test_common_spellings(text, expected):
    assert parse_time(text, "dmy").isoformat() == expected


@pytest.mark.parametrize(
    "text",
    [
        *("2025-04-03 99:00 pm", "2025-04-03 13:00 pm", "2025-04-03 24:30", "2025-04-03 09:61"),
        *("2025-04-03 09:00 CST", "2025-13-01", "2025-02-30", "04/25/2025", "40-Apr-24", "3 Mon 2025"),
        *("12", "May", "May 2025", "1.2.3", "09:00", "and 3 2025", "at 2025-04-03", "May 2025-04-03"),
    ],
)
def test_what_is_no_time_is_refused(text):
    assert parse_time(text, "dmy") is None
