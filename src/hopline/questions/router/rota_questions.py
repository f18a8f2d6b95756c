"""The moments that a question about a rota asks about. `who_to_wake` then answers for each of them.

"Tomorrow" is one moment, "next week" is each handover in it, and "after Bo" is the end of Bo's shift.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hopline.core.arrays import distinct
from hopline.core.filters import as_moment
from hopline.core.phrases import counted, listed
from hopline.core.results import Unresolved
from hopline.packs.bundled.ops.rota import EVER, NEVER, hours_of
from hopline.questions.explore.readings import Leg
from hopline.questions.explore.search import Ends
from hopline.questions.language.asked_periods import Period
from hopline.questions.mentions import Mention, meant_by
from hopline.questions.parses import Parse
from hopline.sources.vocabulary import INCIDENT, ONCALL_FOR, OWNS, PART_OF, PERSON, SERVICE, TEAM
from hopline.traversal.package_lookup import stated
from hopline.traversal.plans.language import MOST_HOPS
from hopline.traversal.version_lookup import shown_time
from hopline.traversal.view import View

_MOST_MOMENTS = 6
_MOST_SHIFTS_SAID = 3
_UNREAD_TIME = re.compile(r"\d+(?:st|nd|rd|th)|\w+days|weekends|holidays?")
_DAY, _MINUTE = timedelta(days=1), timedelta(minutes=1)


@dataclass(frozen=True)
class RotaQuestion:
    names: Sequence[Mention]
    """Those that are left to be the tool's entity."""
    moments: Sequence[datetime] = ()
    """With none, it is about now."""
    team: str | None = None
    """Whose rota it is, where the question names only a person."""
    is_of_one_rota: bool = False
    """Whether it leaves out the rotas of what depends on the entity."""
    opening: str = ""
    """What the shifts themselves say."""
    holder: str | None = None
    """Who is to be looked for among those on call."""
    used: frozenset[int] = frozenset()
    """The places of the terms that it accounts for."""
    unapplied: Sequence[str] = ()

    @property
    def times(self) -> list[str]:
        """The moments as arguments. They are rounded up, so that a handover falls in the shift that it begins."""
        whole = (each + timedelta(microseconds=-each.microsecond % 1_000_000) for each in self.moments)
        return [each.isoformat(timespec="seconds" if each.second else "minutes") for each in whole]


class _Shift(NamedTuple):
    start: datetime
    end: datetime
    person: str
    team: str
    team_id: str

    def __str__(self) -> str:
        start = "" if self.start == EVER else f" from {shown_time(self.start)}"
        end = "" if self.end == NEVER else f" until {shown_time(self.end)}"
        return f"for {self.team}{start}{end}"


def rota_question(view: View, parse: Parse, names: Sequence[Mention]) -> RotaQuestion:
    if len(names) == 1 and names[0].labels == {INCIDENT}:  # "Who was on call during INC-7".
        began = stated(view.reader, [view.resolve(names[0].refs[0].id).node], "at").values()
        if moment := as_moment(next(iter(began), None)):
            return RotaQuestion([], [moment])
    if not parse.says("fail", "need"):
        names = [_as_the_team(view, each) for each in names]
    try:
        for name in (each for each in names if each.refs and not meant_by(each)):
            view.resolve(name.text)
    except Unresolved:  # The tool asks which is meant, whatever the time.
        return RotaQuestion(names)
    return _RotaReader(view, parse, names).read()


def _as_the_team(view: View, name: Mention) -> Mention:
    """Where a team owns a service of its own name, both have one rota."""
    refs = {ref.label: ref for ref in name.refs}
    if len(name.refs) != 2 or refs.keys() != {TEAM, SERVICE} or OWNS not in view.schema.types:
        return name
    team, service = (view.resolve(refs[label].id).node for label in (TEAM, SERVICE))
    owners = Ends(view, service).of((Leg((OWNS,), "in"),))
    return replace(name, refs=(refs[TEAM],)) if owners.tolist() == [team] else name


class _RotaReader:
    def __init__(self, view: View, parse: Parse, names: Sequence[Mention]) -> None:
        self._view, self._parse, self._now = view, parse, parse.question.now
        self._people = [each for each in names if each.labels == {PERSON} and meant_by(each)]
        self._asked = RotaQuestion([each for each in names if each not in self._people])
        self._words = {
            term.form: at for at, term in reversed(list(enumerate(parse.terms))) if parse.is_asked(term)
        }
        self._is_past = not self._words.keys().isdisjoint(("did", "was", "were", "had", "been", "last"))

    def read(self) -> RotaQuestion:
        terms = self._parse.terms
        # A time that wasn't understood, such as "the 5th", must not be answered for now.
        if unread := [terms[at].text for word, at in self._words.items() if _UNREAD_TIME.fullmatch(word)]:
            return self._without(*unread)
        if len(self._people) > 1:
            return self._without(*(each.text for each in self._people))
        if self._people:
            return self._about_a_person(self._people[0])
        if self._asks_when:
            return self._without("when")
        for word in ("not", "never", "was", "were"):
            if word in self._words and terms.at(terms.next(self._words[word], 1, ["be"])).means("wake"):
                if word == "not":
                    return self._off_call(self._words[word])
                if word == "never" or not self._period:  # "Who was on call" doesn't say when.
                    return self._without(word)
        for word in ("next", "last"):
            if word in self._words and not self._period:
                return self._next_or_last(word)
        return self._during_the_period()

    def _next_or_last(self, word: str) -> RotaQuestion:
        """Of one rota, the first shift that hasn't begun or the last that is over."""
        shifts = self._shifts if self._asked.names and self._can_see_the_shifts else []
        coming = sorted(each.start for each in shifts if each.start > self._now)[:1]
        over = sorted(each.end - _MINUTE for each in shifts if each.end <= self._now)[-1:]
        if not (moments := coming if word == "next" else over):
            return self._without(word)
        return replace(self._asked, moments=moments, is_of_one_rota=True, used=frozenset({self._words[word]}))

    @property
    def _asks_when(self) -> bool:
        """ "Who do I page when X fails" doesn't."""
        return "when" in self._words and self._parse.terms.at(self._words["when"] + 1).kind in (
            "be",
            "auxiliary",
        )

    @cached_property
    def _period(self) -> Period | None:
        """Unless the question is in the past tense, "on Monday" is the coming one."""
        parse, period = self._parse, self._parse.period
        if period is None or not parse.says("wake"):
            return None
        if self._is_past:
            return period
        # "X has been down since 9am, who is on call" is about now.
        if period.places.start in parse.remarks and not period.ahead:
            return None
        return parse.question.measures([*parse.names.values(), *parse.excluded], forwards=True)[1]

    @cached_property
    def _span(self) -> tuple[datetime, datetime]:
        """A moment has both ends the same. With no period, that is now."""
        period, now = self._period, self._now
        if period is None:
            return now, now
        if period.moment:
            return period.moment, period.moment
        if period.ahead is None and period.length and (period.ends or period.length == _DAY):
            if self._is_past:
                return period.since or (period.ends or now) - _DAY, now
            # "Who is on call this week" is whoever is now, but "is Bo on call this week" takes in the rest of it.
            return now, (period.ends or now) if self._people else now
        if period.is_rolling and period.length:
            looks_back = period.ahead is False or (period.ahead is None and self._is_past)
            return (now - period.length, now) if looks_back else (now, now + period.length)
        if period.since and period.until:
            return period.since, period.until
        start = period.since or (EVER if self._is_past else now)
        return start, period.until or (now if start < now else NEVER)

    def _during_the_period(self) -> RotaQuestion:
        start, end = self._span
        if start == end:
            return replace(self._asked, moments=[start] * (start != self._now))
        if end - start <= _DAY and self._period and self._period.since:
            return replace(self._asked, moments=[start + (end - start) / 2])
        if self._can_see_the_shifts and start != EVER:
            handovers = {each for shift in self._shifts for each in shift[:2] if start < each < end}
            if len(handovers) < _MOST_MOMENTS:
                opening = f"The rota has {counted(len(handovers), 'handover')} up to {_shown(end)}. "
                moments = [start, *sorted(handovers)]
                return replace(self._asked, moments=moments, is_of_one_rota=True, opening=opening)
        return self._without(self._parse.question.typed(self._period.places) if self._period else "")

    def _about_a_person(self, mention: Mention) -> RotaQuestion:
        parse, person = self._parse, mention.refs[0].name
        before = next(at for at, each in parse.names.items() if each == mention) - 1
        if parse.terms.at(before).form in ("after", "before") and not self._period:
            return self._beside(person, before)
        if "who" in self._words or "whos" in self._words or "not" in self._words:
            return self._without(mention.text)
        start, end = self._span
        is_of_shifts = self._asks_when or "next" in self._words or "last" in self._words
        if start == end and not (is_of_shifts and not self._period):
            return replace(self._during_the_period(), holder=person)
        if not self._can_see_the_shifts:
            return self._without(mention.text)
        if not self._period:
            start, end = (EVER, self._now) if self._is_past else (self._now, NEVER)
        shifts = [
            each for each in self._shifts if each.person == person and each.start < end and each.end > start
        ]
        shifts = shifts[::-1] if self._is_past else shifts
        used = frozenset(self._words[word] for word in ("next", "last", "until") if word in self._words)
        if not shifts:
            when = "that has begun" if self._is_past else "from now on"
            when = f"from {_shown(start)} until {_shown(end)}" if self._period else when
            rota = "".join(f" of {each.text}" for each in self._asked.names)
            opening, moments = (
                f"The rota{rota} has no shift for {person} {when}. ",
                self._during_the_period().moments,
            )
            return replace(self._asked, moments=moments[:1], is_of_one_rota=True, opening=opening, used=used)
        said = listed(list(map(str, shifts)), most=_MOST_SHIFTS_SAID)
        moment = min(max(shifts[0].start, start), shifts[0].end - _MINUTE)
        return self._in_the_rota_of(shifts[0], moment, f"The rota has {person} on call {said}. ", used)

    def _beside(self, person: str, at: int) -> RotaQuestion:
        """Before or after the person's shift: the current one, or else the nearest on the side that the tense says."""
        shifts = [each for each in self._shifts if each.person == person] if self._can_see_the_shifts else []
        begun = [each for each in shifts if each.start <= self._now][::-1]
        to_come = [each for each in shifts if each.end > self._now]
        word = self._parse.terms[at].form
        for shift in ([*begun, *to_come] if self._is_past else [*to_come, *begun])[:1]:
            if (shift.end != NEVER) if word == "after" else (shift.start != EVER):
                moment = shift.end if word == "after" else shift.start - _MINUTE
                opening = f"The rota has {person} on call {shift}. "
                return self._in_the_rota_of(shift, moment, opening, frozenset({at}))
        return self._without(f"{word} {person}")

    def _in_the_rota_of(
        self, shift: _Shift, moment: datetime, opening: str, used: frozenset[int]
    ) -> RotaQuestion:
        moments = [moment] * (moment not in (self._now, EVER))
        return RotaQuestion([], moments, shift.team_id, is_of_one_rota=True, opening=opening, used=used)

    def _off_call(self, denial: int) -> RotaQuestion:
        """The tool itself names the teams that have nobody on call, but not the people who aren't."""
        asked = replace(self._during_the_period(), used=frozenset({denial}))
        if self._parse.says("team") and not asked.names:
            return asked
        start, end = self._span
        if not self._can_see_the_shifts or asked.unapplied:
            return self._without("not")
        busy = {
            each.person
            for each in self._shifts
            if each.start < max(end, start + _MINUTE) and each.end > start
        }
        free = sorted({each.person for each in self._shifts} - busy)
        opening = f"On the rota, but not on call: {listed(free) if free else 'nobody'}. "
        return replace(asked, opening=opening, is_of_one_rota=True)

    def _without(self, *words: str) -> RotaQuestion:
        return replace(self._asked, unapplied=words)

    @property
    def _can_see_the_shifts(self) -> bool:
        """Whom to wake for an outage takes in more rotas than the entity's own."""
        names = self._asked.names
        is_one_rota = len(names) < 2 and all(map(meant_by, names)) and not self._parse.says("fail", "need")
        return is_one_rota and bool(self._shifts)

    @cached_property
    def _shifts(self) -> list[_Shift]:
        """Earliest first: those for the entity, its owners and their child teams, or else all."""
        view, reader = self._view, self._view.reader
        links = reader.edges(frozenset({ONCALL_FOR}) & {*view.schema.types})
        if not links.complete:
            return []
        for ref in filter(None, map(meant_by, self._asked.names)):
            ends = Ends(view, view.resolve(ref.id).node)
            owners = () if ref.label == TEAM else (Leg((OWNS,), "in"),)
            reaches = ((), owners, (*owners, Leg((PART_OF,), "in", hops=MOST_HOPS)))
            known = (legs for legs in reaches if all(leg.types[0] in view.schema.types for leg in legs))
            links = links[np.isin(links.reached, distinct(np.concatenate(list(map(ends.of, known)))))]
        people, teams = reader.identify(links.origin), reader.identify(links.reached)
        return sorted(
            _Shift(start, end, person.name, team.name, team.id)
            for periods, person, team in zip(hours_of(view, links), people, teams, strict=True)
            for start, end in periods
        )


def _shown(moment: datetime) -> str:
    return {EVER: "its start", NEVER: "its end"}.get(moment) or shown_time(moment)
