"""Overrides, and rotas as iCalendar."""

import random
from datetime import UTC, datetime, timedelta

import pytest

import hopline
from tests.support.reading import in_folder, named, refusal, write


def on_call(found, moment):
    at = datetime.fromisoformat(moment).replace(tzinfo=UTC)
    return sorted(
        person.removeprefix("Person:")
        for person, _, _, shift in found.edges
        if shift["from"] <= at < shift["to"]
    )


WEEK = "Maria Lopes,payments,2026-03-02T09:00Z,2026-03-09T09:00Z"
DAY = "Jon Berg,payments,2026-03-04T09:00Z,2026-03-05T09:00Z"


@pytest.mark.parametrize(
    "files",
    [
        {"rota.csv": f"person,team,from,to,type\n{WEEK},rotation\n{DAY},override\n"},
        {"rota.csv": f"person,team,from,to,Is Override\n{DAY},TRUE\n{WEEK},FALSE\n"},
        {"rota.csv": f"person,team,from,to,layer\n{DAY},Overrides\n{WEEK},Layer 1\n"},
        {"rota.csv": f"person,team,from,to,replaces\n{WEEK},\n{DAY},maria lopes\n"},
    ],
)
def test_an_override_stands_alone_while_it_lasts(tmp_path, files):
    found = named(tmp_path, files)
    days = [on_call(found, f"2026-03-0{day}T12:00") for day in (3, 4, 5)]
    assert days == [["Maria Lopes"], ["Jon Berg"], ["Maria Lopes"]]


def woken(graph, day):
    rows = graph.call("who_to_wake", at=f"2026-03-0{day}T12:00Z").rows
    return {row["name"]: row["until"][:10] for row in rows}


def test_a_rota_and_its_overrides_are_loaded_and_unloaded_apart(tmp_path):
    rota, overrides = tmp_path / "rota.csv", tmp_path / "overrides.csv"
    rota.write_text(f"person,team,from,to\n{WEEK}\n")
    overrides.write_text(f"person,team,from,to\n{DAY}\n")
    with hopline.connect() as graph:
        for files in ([rota, overrides], [rota], [overrides]):
            graph.load(*files)
            assert [woken(graph, day) for day in (3, 4, 5)] == [
                {"Maria Lopes": "2026-03-04"},
                {"Jon Berg": "2026-03-05"},
                {"Maria Lopes": "2026-03-09"},
            ]
        assert "until 2026-03-04" in graph.ask("was Maria Lopes on call in March 2026").text
        overrides.write_text(f"person,team,from,to\n{DAY.replace('05T', '07T').replace('04T', '06T')}\n")
        graph.load(overrides)
        assert [list(woken(graph, day)) for day in (4, 6)] == [["Maria Lopes"], ["Jon Berg"]]
        graph.unload(overrides)
        assert woken(graph, 6) == {"Maria Lopes": "2026-03-09"}


@pytest.mark.parametrize(
    ("name", "shifts"), [("holidays", 0), ("Annual_Leave", 0), ("holiday cover", 1), ("december", 1)]
)
def test_a_sheet_of_leave_puts_nobody_on_call(tmp_path, name, shifts):
    found = in_folder(
        tmp_path,
        {f"{name}.csv": f"Person,Team,From,To\n{WEEK}\n", "rota.csv": f"person,team,from,to\n{DAY}\n"},
    )
    assert len(found.pairs("ONCALL_FOR")) == 1 + shifts


def test_an_override_keeps_to_its_role(tmp_path):
    rows = f"{WEEK},,primary\n{WEEK.replace('Maria Lopes', 'Bo')},,secondary\n{DAY},override,"
    files = {"rota.csv": f"person,team,from,to,type,role\n{rows}primary\n"}
    assert on_call(named(tmp_path, files), "2026-03-04T12:00") == ["Bo", "Jon Berg"]
    files = {"rota.csv": f"person,team,from,to,type,role\n{rows}\n"}
    assert on_call(named(tmp_path, files), "2026-03-04T12:00") == ["Bo", "Jon Berg"]
    files = {"rota.csv": files["rota.csv"].replace("secondary", "shadow")}
    assert "line 4 replaces several people" in named(tmp_path, files).warnings


def test_overrides_agree_with_a_count_by_the_hour(tmp_path):
    chance, first = random.Random(1), datetime(2026, 3, 1, tzinfo=UTC)
    hours = [(first + timedelta(hours=hour)).isoformat() for hour in range(130)]
    shifts = [
        (f"p{n}", start := chance.randrange(100), start + chance.randrange(1, 20), n % 3 == 0)
        for n in range(24)
    ]
    rows = [f"{name},t,{hours[start]},{hours[end]},{flag}\n" for name, start, end, flag in shifts]
    found = named(tmp_path, {"rota.csv": "person,team,from,to,override\n" + "".join(rows)})
    for hour, moment in enumerate(hours):
        current = [(name, flag) for name, start, end, flag in shifts if start <= hour < end]
        expected = [name for name, flag in current if flag][-1:] or [name for name, _ in current]
        assert on_call(found, moment) == sorted(expected)


def calendar(*events, head="X-WR-CALNAME:payments"):
    body = "".join(f"BEGIN:VEVENT\n{event.replace('|', chr(10))}\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{head}\n{body}END:VCALENDAR\n".replace("\n", "\r\n").encode()


SHIFT = "UID:1|DTSTART:20260302T090000Z|DTEND:20260309T090000Z"


@pytest.mark.parametrize(
    "title",
    [
        "On Call - Maria Lopes - payments|ATTENDEE:mailto:maria@example.com",
        "On Call - Maria Lo\n pes",
        "Maria Lopes (user) is on call for schedule: payments.",
        "On-call: Maria Lopes",
        "On Call – Maria Lopes – payments|DTSTAMP:20260301T000000Z  ",
        "Maria Lopes (on call)",
        "@Maria Lopes",
        "Primary on-call|ATTENDEE;CN=Maria Lopes:mailto:maria@example.com",
        "On call|ATTENDEE;CN=Maria Lopes:mailto:maria@example.com",
    ],
)
def test_the_titles_of_paging_services(tmp_path, title):
    found = named(tmp_path, {"feed": calendar(f"{SHIFT}|SUMMARY:{title}")})
    assert found.pairs("ONCALL_FOR") == ["Person:Maria Lopes>Team:payments"]
    assert found.origins == [("feed", 4)]


def test_recurrences_follow_the_local_clock_with_their_exceptions(tmp_path):
    zone = ";TZID=Europe/Lisbon:202603"
    events = (
        f"UID:1|DTSTART{zone}02T090000|DURATION:P1D|RRULE:FREQ=WEEKLY|EXDATE{zone}09T090000|SUMMARY:Ana",
        f"UID:1|RECURRENCE-ID{zone}16T090000|DTSTART{zone}16T090000|DTEND{zone}17T090000|SUMMARY:Bo",
        f"UID:2|DTSTART{zone}23T110000|DTEND{zone}23T130000|SUMMARY:Override: Cy",
        f"UID:3|DTSTART{zone}02T090000|DTEND{zone}03T090000|SUMMARY:Di|STATUS:CANCELLED",
    )
    found = named(tmp_path, {"rota.ics": calendar(*events)})
    moments = ("02T08:30", "02T12:00", "09T12:00", "16T12:00", "23T12:00", "23T14:00", "30T08:30")
    assert [on_call(found, f"2026-03-{one}") for one in moments] == [
        [],
        ["Ana"],
        [],
        ["Bo"],
        ["Cy"],
        ["Ana"],
        ["Ana"],
    ]
    assert "followed until" in found.assumed


def test_whole_days_are_in_the_calendars_zone(tmp_path):
    event = "UID:1|DTSTART;VALUE=DATE:20260302|SUMMARY:Ana"
    assert "line 4: The time 2026-03-02 00:00 has no zone" in refusal(tmp_path, {"rota.ics": calendar(event)})
    found = named(tmp_path, {"rota.ics": calendar(event, head="X-WR-TIMEZONE:Asia/Tokyo")})
    assert [on_call(found, f"2026-03-0{day}T16:00") for day in (1, 2)] == [["Ana"], []]


def test_a_calendar_joins_the_catalog(tmp_path):
    files = {
        "rota.ics": calendar(f"{SHIFT}|SUMMARY:On Call - Maria Lopes - Payments"),
        "c.yaml": "apiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: {name: db}\nspec: {owner: payments}",
    }
    with hopline.connect(write(tmp_path, files)) as graph:
        rows = graph.call("who_to_wake", entity="db", at="2026-03-04T12:00Z").rows
    assert [row["name"] for row in rows] == ["Maria Lopes"]


def test_a_calendar_of_meetings_is_no_rota(tmp_path):
    files = {
        "team.ics": calendar(
            "UID:1|DTSTART:20260302T090000Z|DURATION:PT1H|RRULE:FREQ=DAILY;COUNT=9|SUMMARY:Standup"
        )
    }
    assert "If it is a rota" in refusal(tmp_path, files)
    assert "team.ics: a calendar" in in_folder(tmp_path, files | {"e.csv": "source,target\na,b\n"}).skipped


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (calendar("UID:1|SUMMARY:Ana"), "line 4: This event has no DTSTART"),
        (calendar("UID:1|DTSTART:soon|SUMMARY:Ana"), "line 4: This event's DTSTART can't be read"),
        (
            calendar("UID:1|DTSTART;TZID=Mars/Base:20260302T090000|SUMMARY:Ana"),
            "line 4: 'Mars/Base' is not a time zone",
        ),
        (calendar(f"{SHIFT}|RRULE:FREQ=SECONDLY|SUMMARY:Ana"), "line 4: This event repeats more often"),
        (calendar(f"{SHIFT}|RRULE:FREQ=DAILY;INTERVAL=0|SUMMARY:Ana"), "INTERVAL"),
        (calendar(f"{SHIFT}|SUMMARY:Ana")[:-20], "calendar|cut short"),
        (calendar("UID:1|DTSTART:20260305T090000Z|DTEND:20260302T090000Z"), "line 4: This shift ends before"),
        (calendar(), "no shifts"),
    ],
    ids=range(8),
)
def test_a_bad_calendar_is_refused(tmp_path, content, cause):
    with pytest.raises(hopline.HoplineError, match=cause):
        named(tmp_path, {"rota.ics": content})


def test_a_phone_number_is_the_persons_and_stays_text(tmp_path):
    [rota] = write(tmp_path, {"rota.csv": f"Person,Team,From,To,Mobile\n{WEEK},07700900124\n"})
    with hopline.connect(rota) as graph:
        [row] = graph.call("who_to_wake", entity="payments", at="2026-03-03T12:00Z").rows
    assert (row["name"], row["phone"]) == ("Maria Lopes", "07700900124")


def test_a_lone_week_from_monday_to_sunday_keeps_its_sunday_and_its_roles(tmp_path):
    shifts = "Ana,orders,2026-03-02,2026-03-08,Secondary\nZed,orders,2026-03-02,2026-03-08,Primary\n"
    [rota] = write(tmp_path, {"rota.csv": f"Name,Team,Start date,End date,Role\n{shifts}"})
    with hopline.connect(rota, {"sources": {"timezone": "UTC"}}) as graph:
        rows = graph.call("who_to_wake", entity="orders", at="2026-03-08T12:00Z").rows
    assert {row["name"]: row["role"] for row in rows} == {"Ana": "Secondary", "Zed": "Primary"}


@pytest.mark.parametrize(
    "titles",
    [["On call: Ana Reis", "Bo Chen OOO", "Release 4"], ["Ana Reis", "Bo Chen OOO", "Change freeze"]],
)
def test_a_calendars_other_events_put_nobody_on_call(tmp_path, titles):
    events = "".join(
        f"BEGIN:VEVENT\nUID:{number}\nSUMMARY:{title}\n"
        "DTSTART:20260302T090000Z\nDTEND:20260309T090000Z\nEND:VEVENT\n"
        for number, title in enumerate(titles)
    )
    found = named(tmp_path, {"oncall.ics": f"BEGIN:VCALENDAR\nX-WR-CALNAME:orders\n{events}END:VCALENDAR\n"})
    assert on_call(found, "2026-03-03T12:00") == ["Ana Reis"]
    assert all(repr(title) in found.warnings for title in titles[1:])


def test_a_secondary_is_on_call_too_and_outlasts_an_override_of_the_primary(tmp_path):
    week, day = "2026-03-02T09:00Z,2026-03-09T09:00Z", "2026-03-02T09:00Z,2026-03-03T09:00Z"
    files = {
        "oncall.csv": f"Team,Start,End,Primary,Secondary,Phone\npay,{week},Bo,Cy,555",
        "overrides.csv": f"team,from,to,person\npay,{day},Di",
    }
    found = named(tmp_path, files)
    with hopline.connect([tmp_path / name for name in files]) as graph:
        assert [list(woken(graph, day)) for day in (2, 3)] == [["Di", "Cy"], ["Bo", "Cy"]]
    assert "phone" not in found.nodes["Person:Cy"]
