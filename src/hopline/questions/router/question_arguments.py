"""Fills a tool's arguments from a question's names, depth, period, numbers and labels."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import permutations, product
from typing import Any

from hopline.questions.explore.schema_words import ALIKE, SAME
from hopline.questions.language.asked_periods import Period, as_duration
from hopline.questions.language.terms import Span, Term
from hopline.questions.mentions import Mention, argument_for, meant_by
from hopline.questions.parses import Parse
from hopline.questions.router.askable_tools import AskableTool, Repertoire
from hopline.questions.router.tool_parameters import ToolParameter
from hopline.text.words import spaced, stem

_MOST_CALLS = 5
_BY_FORM = {"file": "files", "commit": "change"}
_COUNTS = ("count", "top", "n", "k", "limit")
_BEFORE_A_COUNT = ("most", "list", "find", "recent", "best", "past", "central", "=first")
_ALONG = ("via", "through", "along", "over", "by", "using")
_PAST_TENSE = ("did", "was", "were", "had")
# The tool reads a range of versions in words, so only where it begins and ends is found here.
_BEFORE_A_VERSION = (
    r"[<>!=^~]=?|≤|≥|between|from|since|up to|at (?:most|least)|below|before|under|prior to|above|after|over"
    r"|(?:older|newer|less|greater|earlier|later|lower|higher|other) than|except|besides|not"
)
_AFTER_A_VERSION = (
    r"\+| (?:or|and) (?:later|newer|above|higher|up(?! to)|earlier|older|below|lower)\b(?! than| v?\d)"
)
_A_BOUND = (
    rf"(?<![\w.@-])(?:(?:{_BEFORE_A_VERSION}) ?)?(?:version )?v?\d(?:[\w.*-]*[\w*])?(?:{_AFTER_A_VERSION})?"
)
_RANGE = re.compile(rf"(?i){_A_BOUND}(?:,? ?(?:(?:and|or|to|through|-) )?{_A_BOUND})*")
_IN_SIGNS = {
    r"(?:other than|except|besides|not) ": "!=",
    r"(\S+)\+$": r">=\1",
    "version ": "",
    r" and (?=[a-z]+ v?\d)": ", ",
}


class QuestionArguments:
    """`fixed` are the arguments that the wording itself gives, and `labels` those that its names likely have."""

    def __init__(
        self,
        repertoire: Repertoire,
        tool: AskableTool,
        parse: Parse,
        fixed: Mapping[str, Any],
        labels: Collection[str] = (),
    ) -> None:
        self._repertoire, self._tool, self._parse, self._labels = repertoire, tool, parse, labels
        self.values = dict(fixed)
        self.names: dict[str, list[Mention]] = {}
        self.used: set[int] = set()
        """The places of the terms that became arguments."""
        self.phrases: list[str] = []
        """The depth and the period, as they were typed, where they became arguments."""
        self.unapplied: list[str] = []
        """What the question asks for that the tool has no argument for."""
        self.as_of: datetime | None = None
        """The moment whose graph is asked about, where that isn't now."""
        self.note = ""
        """How the period was taken, where its words leave room for doubt."""

    def take_names(self, names: Sequence[Mention], order: Sequence[str] = ()) -> bool:
        """False where the tool has no room for them. `order` is the arguments to try first."""
        parameters = self._tool.parameters
        if names and all(_BY_FORM.get(name.form) in parameters for name in names):
            for name in names:
                self.names.setdefault(_BY_FORM[name.form], []).append(name)
            return True
        slots = [parameters[name] for name in order if parameters[name].kind in ("entity", "text")]
        slots += (each for each in self._tool.of_kind("entity") if each not in slots)
        slots += (each for each in self._tool.of_kind("text") if each.required and each not in slots)
        wanted = sum(each.required for each in slots)
        if slots and len(names) > 1 and (slots[0].many or (self._parse.listed and wanted < 2)):
            self.names[slots[0].name] = list(names)
            return slots[0].many or len(names) <= _MOST_CALLS
        if not wanted <= len(names) <= len(slots) or any(len(names) < each.fewest for each in slots):
            return False
        best = max(permutations(slots, len(names)), key=lambda order: sum(map(_fits, names, order)))
        self.names = {slot.name: [name] for slot, name in zip(best, names, strict=True)}
        return True

    @property
    def names_fit(self) -> bool:
        """Whether each name is of a label that the tool is meant for."""
        return all(
            _fits(name, self._tool.parameters[slot])
            and not (self._labels and name.refs and name.labels.isdisjoint(self._labels))
            for slot, names in self.names.items()
            for name in names
        )

    def take_the_rest(self, *, looks_ahead: bool, labelled: Collection[int]) -> None:
        """`labelled` are the places of the terms that may name the label to list."""
        self._depth()
        self._period(looks_ahead)
        self._version()
        for parameter in self._tool.parameters.values():
            for at, term in enumerate(self._parse.terms):
                is_free = term.meaningful and at not in self.used and parameter.name not in self.values
                if not is_free or (parameter.kind == "label" and at not in labelled):
                    continue
                if (value := self._value(parameter, at)) is not None:
                    self.values[parameter.name] = [value] if parameter.many else value
                    self.used.add(at)
        self._numbers()

    def calls(self) -> list[dict[str, Any]]:
        """There is one for each name, where the tool takes one at a time."""
        view, choices = self._repertoire.view, {}
        for slot, names in self.names.items():
            parameter = self._tool.parameters[slot]
            labels = [parameter.label] if parameter.label else self._labels
            wanted = [labels if not name.labels.isdisjoint(labels) else () for name in names]
            given: list[Any] = [
                argument_for(view, name, fitting) if parameter.kind == "entity" else name.text
                for name, fitting in zip(names, wanted, strict=True)
            ]
            # A name that can't be resolved stops the question, before any of the others is walked.
            unresolved = [
                name.text
                for name, fitting in zip(names, wanted, strict=True)
                if parameter.kind == "entity" and meant_by(name, fitting) is None
            ]
            choices[slot] = [given] if parameter.many else unresolved[:1] or given
        return [dict(zip(choices, each, strict=True)) | self.values for each in product(*choices.values())]

    def _depth(self) -> None:
        depth, parameters = self._parse.depth, self._tool.of_kind("depth")
        if depth and depth.skips_direct and len(self.names) < 2:
            self.unapplied.append(self._parse.question.typed(depth.places))
        if (
            depth
            and parameters
            and (hops := depth.hops if depth.hops is not None else parameters[0].most) is not None
        ):
            self.values[parameters[0].name] = hops
            self.phrases.append(self._parse.question.typed(depth.places))
        elif depth and depth.hops is not None:
            self.unapplied.append(self._parse.question.typed(depth.places))

    def _period(self, looks_ahead: bool) -> None:
        parse, period = self._parse, self._parse.period
        if period is None:
            return
        typed, is_remarked = parse.question.typed(period.places), period.places.start in parse.remarks
        if is_remarked and period.since and not period.until:
            # "X has been slow since 9am, what changed" asks about the time before 9am too.
            period = replace(period, since=period.since - timedelta(days=1))
        if period.ahead in (None, looks_ahead) and (values := self._bounds(period, looks_ahead)):
            is_small_talk = (
                is_remarked and period.casual and (period.since is None or period.until is not None)
            )
            self.values |= {} if is_small_talk else values
            self.phrases += [] if is_remarked else [typed]
            if period.is_by_the_calendar and period.length and not is_small_talk:
                rolling = f"the {'next' if looks_ahead else 'last'} {period.length.days} days"
                self.note = (
                    dates_taken(parse) if "until" in values else f" I took {typed!r} to mean {rolling}."
                )
            elif period.moment and period.until and "until" in values:
                self.note = f" I took {typed!r} to mean from then to the end of that day."
            return
        if self._tool.of_kind("moment", "duration"):
            is_now = period.ahead is None and period.until is None and not parse.has_word(*_PAST_TENSE)
            self.unapplied += [] if is_now or is_remarked else [typed]
        else:
            self.as_of, unapplied = moment_asked_about(parse)
            self.unapplied += unapplied

    def _bounds(self, period: Period, looks_ahead: bool) -> dict[str, str]:
        """The period as the tool's `since` and `until`, or as its length of time."""
        lengths, now = self._tool.of_kind("duration"), self._parse.question.now
        has_bounds = {"since", "until"} <= self._tool.parameters.keys() and not looks_ahead
        if period.length and (period.is_rolling or not has_bounds):
            name = lengths[0].name if lengths else "since" if has_bounds else None
            return {name: as_duration(period.length)} if name else {}
        if has_bounds:
            ends = {"since": period.since, "until": period.until}
            return {name: moment.isoformat(timespec="minutes") for name, moment in ends.items() if moment}
        is_one_day = period.since and period.until and period.until - period.since <= timedelta(days=1)
        if (
            "at" in self._tool.parameters
            and is_one_day
            and period.since
            and period.until
            and period.until <= now
        ):
            return {"at": (period.since + (period.until - period.since) / 2).isoformat(timespec="minutes")}
        if lengths and period.since and not period.until and not looks_ahead:
            return {lengths[0].name: as_duration(now - period.since)}
        return {}

    def _version(self) -> None:
        terms, question = self._parse.terms, self._parse.question
        for found in _RANGE.finditer(question.text) if "versions" in self._tool.parameters else ():
            inside = [
                at
                for at, term in enumerate(terms)
                if found.start() <= question.words[term.span.first].start < found.end()
            ]
            is_beside_a_name = inside and "name" in (
                terms.at(inside[0] - 1).kind,
                terms.at(inside[0] - 2).kind,
            )
            if (
                inside
                and ("." in found[0] or is_beside_a_name)
                and all(terms[at].kind != "name" for at in inside)
            ):
                phrase = found[0].lower()
                for words, sign in _IN_SIGNS.items():
                    phrase = re.sub(words, sign, phrase)
                self.values["versions"] = ",".join(filter(None, [self.values.get("versions"), phrase]))
                self.phrases.append(found[0])
                self.used.update(inside)
        for at, term in enumerate(terms):
            if (
                term.kind == "number"
                and terms.at(at - 1).form == "version"
                and "since" in self._tool.parameters
            ):
                self.values["since"] = term.number
                self.used |= {at, at - 1}

    def _value(self, parameter: ToolParameter, at: int) -> Any:
        term, vocabulary = self._parse.terms[at], self._repertoire.vocabulary
        if parameter.kind == "flag":
            return _spells(term, parameter.name) or None
        # A direction is read from the grammar, in which "dependencies" can mean either.
        if parameter.kind == "choice" and parameter.name not in ("direction", "by"):
            return next((option for option in parameter.options if _spells(term, str(option))), None)
        if parameter.kind == "label":
            return _clear_best(vocabulary.labels(term))
        if parameter.kind == "relations":
            return self._relation(at)
        if parameter.kind == "weight":
            edges = vocabulary.schema.triples.values()
            numeric = {name for each in edges for name, kind in each.properties.items() if kind == "number"}
            return _clear_best(
                {name: fit for name, fit in vocabulary.properties(term).items() if name in numeric}
            )
        return None

    def _relation(self, at: int) -> str | None:
        """A relation to keep to: "via imports", or "route" in "the shortest route from A to B"."""
        terms = self._parse.terms
        is_the_way = len(self.names) == 2 and terms[at].means("path", "fly")
        if terms.at(at - 1).form not in _ALONG and not is_the_way:
            return None
        least = ALIKE if terms[at].means("fly") and not terms[at].means("around") else SAME
        fits = self._repertoire.vocabulary.relations(terms, Span(at, at), at)
        return _clear_best(
            {relation: fit.strength for relation, fit in fits.items() if fit.strength >= least}
        )

    def _numbers(self) -> None:
        """A number goes to the argument that is named beside it, or else it is how many to give."""
        terms, vocabulary = self._parse.terms, self._repertoire.vocabulary
        for at in set(terms.places("number")) - self.used:
            free = [each for each in self._tool.of_kind("number") if each.name not in self.values]
            beside = {place: terms.at(place) for place in (at - 1, at + 1) if terms.at(place).meaningful}
            takers = [
                (each, place) for each in free for place, term in beside.items() if _names(term, each.name)
            ]
            is_a_test = terms.at(at - 1).kind == "preposition" or any(
                vocabulary.properties(term) or term.means("gt", "lt", "ge", "le") for term in beside.values()
            )
            # Nor does "sev 1 incidents" ask for one.
            is_a_test |= terms.at(at - 1).meaningful and not terms.at(at - 1).means(*_BEFORE_A_COUNT)
            counts = [each for each in free if each.name in _COUNTS or each.required]
            if not is_a_test and (terms.at(at + 1).meaningful or terms.at(at - 1).means("most")):
                takers += ((each, at) for each in sorted(counts, key=lambda each: each.name == "limit"))
            if takers and self._parse.is_asked(terms[at]):
                parameter, place = takers[0]
                self.values[parameter.name] = terms[at].number
                self.used |= {at, place}


def dates_taken(parse: Parse) -> str:
    """Says which days "last month" was taken for."""
    period = parse.period
    if not (period and period.is_by_the_calendar and period.since and period.until):
        return ""
    first, last = period.since.date(), period.until.date() - timedelta(days=1)
    return f" I took {parse.question.typed(period.places)!r} to mean {first} to {last}."


def moment_asked_about(parse: Parse) -> tuple[datetime | None, list[str]]:
    """For a call that takes no period: the moment whose graph is meant, or else the words that can't be applied."""
    period = parse.period
    if period is None or period.places.start in parse.remarks:
        return None, []
    typed = parse.question.typed(period.places)
    # "What did X need on Monday" is about the past, and "can I restart X on Monday" is not.
    is_of_the_past = parse.has_word(*_PAST_TENSE) or typed.lower().startswith("as ")
    if period.ahead or (period.casual and not (is_of_the_past and period.since)):
        return None, [typed] * bool(period.ahead and not parse.names)
    if typed.lower().startswith("since") or not (
        is_of_the_past or any(term.participle for term in parse.terms)
    ):
        return None, [typed]
    return period.start(parse.question.now) or period.until, []


def _fits(name: Mention, parameter: ToolParameter) -> bool:
    return parameter.label is None or not name.refs or parameter.label in name.labels


def _spells(term: Term, text: str) -> bool:
    return list(map(stem, term.forms)) == list(map(stem, spaced(text).split()))


def _names(term: Term, parameter: str) -> bool:
    return stem(term.forms[0]) in map(stem, spaced(parameter).split())


def _clear_best(fits: Mapping[str, float]) -> str | None:
    best = [name for name, fit in fits.items() if fit == max(fits.values())]
    return best[0] if len(best) == 1 else None
