from datetime import UTC, datetime

from hopline.files.times import parse_time


def test_a_run_of_spaces_counts_as_one():
    gap = " " * 5_000
    assert parse_time(f"3{gap}Apr 2025 09:00Z", None) == datetime(2025, 4, 3, 9, tzinfo=UTC)
    assert parse_time(f"3 Apr 2025 09:00{gap}x", None) is None
