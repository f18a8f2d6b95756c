"""What the names in a schema mean, so that a question's words can be matched with them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property, lru_cache
from typing import NamedTuple

from hopline.core.schema import Schema
from hopline.questions.language.asked_periods import unit_of_time
from hopline.questions.language.lexicon import Lexicon
from hopline.questions.language.roles import is_title, role, used_as_noun
from hopline.questions.language.terms import Span, Term, Terms, terms_of_identifier
from hopline.text.words import spaced, stem

SAME, PART, ALIKE, LOOSE = 1.0, 0.85, 0.75, 0.6
_A_PART_SHORT = 0.01
_MOST_KEPT = 4096

# Senses that say something about a question, and nothing about a kind of thing or a relation.
_ABOUT_THE_QUESTION = frozenset(
    """list order fail thing kind graph effect up most aside count schema find about gt lt ge le max min best central
    common recent past path around place health cause group note bottleneck change warn light only
    narrow setting spared differ""".split()  # noqa: SIM905
)
_PEOPLE = ("person", "customer", "member", "act", "direct", "manage", "create", "study", "=user", "=contact")
_MUTUAL = ("friend", "marry", "sibling", "border", "=connect", "=link", "=relat", "=similar", "=adjacent")
_WAYS_TO_CREATE = frozenset({"write", "publish", "produce", "establish"})
# Where no relation says who made or owns a thing, a property may.
_KEPT_AS_A_PROPERTY = {("create",): ("author", "creator"), ("own", "team"): ("owner", "owners", "team")}
_BARE_RELATIONS = {
    "in": "located in",
    "at": "located in",
    "is in": "located in",
    "from": "born in",
    "has": "contains",
}


class Fit(NamedTuple):
    strength: float
    role: int
    """1 where the words make the anchor the edge's source, -1 its target, and 0 where they don't say."""
    word: str = ""
    """Which word of the relation's name it is."""
    of_target: bool = False
    """That word says what the edge points at, as "club" does in `plays_in_club`."""


@dataclass(frozen=True)
class _Wording:
    """A term as a cache key: its words decide its senses."""

    forms: tuple[str, ...]
    term: Term = field(compare=False)

    @staticmethod
    def of(term: Term) -> _Wording:
        return _Wording(term.forms, term)


class _Meaning(NamedTuple):
    term: Term
    source_roles: Mapping[str, int]
    """For each sense, the part that the edge's source plays."""
    stative: bool
    synonym: bool
    bare: bool
    """Named by one uninflected word, as `mentor` is, which may be a verb or a noun."""
    of_target: bool


class Vocabulary:
    """`synonyms` are a pack's other words for labels and types, and `words` any more that are no names."""

    def __init__(
        self, schema: Schema, synonyms: Mapping[str, Sequence[str]] | None = None, words: Iterable[str] = ()
    ) -> None:
        self.schema = schema
        self._synonyms = synonyms or {}
        shapes = [*schema.labels.values(), *schema.triples.values()]
        self._properties = sorted({name for shape in shapes for name in shape.properties} - {"name"})
        self._dates = {name for each in shapes for name, kind in each.properties.items() if "date" in kind}
        others = [word for name in (*schema.labels, *schema.types) for word in self._synonyms.get(name, ())]
        self.lexicon = Lexicon([*schema.labels, *schema.types, *self._properties, *others], words)
        self._plain = Lexicon()
        self._labels = lru_cache(_MOST_KEPT)(self._labels_for)
        self._named = lru_cache(_MOST_KEPT)(self._properties_for)
        self._parsed: dict[str, list[Term]] = {}

    def labels(self, term: Term) -> dict[str, float]:
        """The labels that a term can stand for. One that it names outright leaves no room for likenesses."""
        return self._labels(_Wording.of(term))

    def properties(self, term: Term) -> dict[str, float]:
        return self._named(_Wording.of(term))

    def _labels_for(self, wording: _Wording) -> dict[str, float]:
        term = wording.term
        fits = {label: self._naming(term, label) for label in self.schema.labels}
        if term.form in ("person", "people", "persons"):
            fits |= {label: ALIKE for label in self.people if not fits[label]}
        if term.form in ("place", "places", "location", "locations"):
            fits |= {label: ALIKE for label in self.places if not fits[label]}
        return _strongest(fits)

    def _properties_for(self, wording: _Wording) -> dict[str, float]:
        term = wording.term
        fits = {name: fit for name in self._properties if (fit := self._naming(term, name))}
        if not fits and term.means("year") and term.means("max", "min"):  # "The oldest incident".
            return dict.fromkeys(self._dates, LOOSE)
        for senses, names in _KEPT_AS_A_PROPERTY.items() if not fits else ():
            is_an_edge = any(self.relation_means(relation, senses[0]) for relation in self.schema.types)
            if term.means(*senses) and not (is_an_edge or self.labels(term)):
                return {name: PART for name in self._properties if name.lower() in names}
        return fits

    def relations(self, terms: Terms, anchor: Span, at: int) -> dict[str, Fit]:
        fits = {}
        for relation, meanings in self._meanings.items():
            found = [
                _fit(terms, anchor, at, each)._replace(word=each.term.form, of_target=each.of_target)
                for each in meanings
            ]
            best = max(found, key=lambda fit: (fit.strength, fit.role), default=Fit(0, 0))
            if best.strength:
                fits[relation] = best
        return fits

    def lacks(self, term: Term) -> bool:
        """Whether a word that says something matches no label, relation or property."""
        alone = Terms([term])
        fits = self.labels(term) or self.properties(term) or self.relations(alone, Span(0, 0), 0)
        return not fits and _ABOUT_THE_QUESTION.isdisjoint(term.senses)

    def relation_means(self, relation: str, *senses: str) -> bool:
        return any(each.term.means(*senses) and not each.synonym for each in self._meanings[relation])

    def is_mutual(self, relation: str) -> bool:
        return spaced(relation).endswith(" with") or self.relation_means(relation, *_MUTUAL)

    def points_at_container(self, relation: str) -> bool:
        """True of LOCATED_IN and MEMBER_OF, and not of CONTAINS or EMPLOYS."""
        roles = [meaning.source_roles for meaning in self._meanings[relation]]
        return any(
            each.get("locate") == 1 or each.get("member") == 1 or each.get("contain") == -1 for each in roles
        )

    def is_a_noun(self, relation: str) -> bool:
        return any(term.is_a_noun for term in self._terms(relation))

    def is_year(self, name: str) -> bool:
        return any(term.means("year") for term in self._terms(name))

    def is_dated(self, name: str) -> bool:
        return name in self._dates or any(term.means("year", "birth") for term in self._terms(name))

    def hides_its_direction(self, relation: str) -> bool:
        """As `mentor` and `starred_actors` do, which are no verbs with the source for their subject."""
        own = [meaning for meaning in self._meanings[relation] if not meaning.synonym]
        return any(each.bare for each in own) or (len(own) > 1 and own[-1].of_target)

    def words_of(self, relation: str) -> int:
        return len(self._terms(relation))

    @cached_property
    def year_properties(self) -> list[str]:
        """The properties that hold a year as a number."""
        shapes = [*self.schema.labels.values(), *self.schema.triples.values()]
        numeric = {name for shape in shapes for name, kind in shape.properties.items() if kind == "number"}
        return sorted(filter(self.is_year, numeric))

    @cached_property
    def lengths_of_time(self) -> dict[str, timedelta]:
        """The numbers that say how long something lasted, each with its unit: `minutes`, `duration_hours`."""
        shapes = [*self.schema.labels.values(), *self.schema.triples.values()]
        numeric = {name for shape in shapes for name, kind in shape.properties.items() if kind == "number"}
        units = {name: unit_of_time(spaced(name).rpartition(" ")[2]) for name in sorted(numeric)}
        # A `year` or a `day` is a date, and `length_m` is in metres.
        return {name: unit for name, unit in units.items() if unit and spaced(name).endswith(("s", "min"))}

    @cached_property
    def people(self) -> frozenset[str]:
        return self._labels_meaning(*_PEOPLE) - self._labels_meaning("post")

    @cached_property
    def agents(self) -> frozenset[str]:
        """What "who" can ask for."""
        return self.people | self._labels_meaning("team", "company", "vendor")

    @cached_property
    def places(self) -> frozenset[str]:
        return self._labels_meaning("place", "venue", "school", "=build", "=airport")

    def _labels_meaning(self, *senses: str) -> frozenset[str]:
        return frozenset(
            label
            for label in self.schema.labels
            if any(term.means(*senses) for term in self._terms(label)[-1:])
        )

    def _terms(self, name: str) -> list[Term]:
        if name not in self._parsed:
            terms = [term for term in terms_of_identifier(name, self._plain) if term.meaningful]
            # The "min" of `duration_min` is its unit, and no minimum.
            has_a_unit = len(terms) > 1 and terms[-2].means("span") and unit_of_time(terms[-1].form)
            self._parsed[name] = terms[:-1] if has_a_unit else terms
        return self._parsed[name]

    def _naming(self, term: Term, name: str) -> float:
        stems = [_noun_stem(form) for form in term.forms]
        for spelling in (name, *self._synonyms.get(name, ())):
            if "".join(stems) == "".join(map(_noun_stem, spaced(spelling).split())):
                return SAME if spelling == name else PART
        own = self._terms(name)
        if (
            len(stems) == 1
            and own
            and stems[0] in (_noun_stem(own[-1].forms[-1]), _noun_stem(own[0].forms[0]))
        ):
            return PART if stems[0] == _noun_stem(own[-1].forms[-1]) or len(own) == 1 else LOOSE
        shared = {
            sense for each in own[-1:] for sense in each.senses if sense in term.senses and sense[0] != "="
        }
        # "Manager" and "report" share a sense, but stand at its opposite ends.
        alike = [
            sense
            for sense in shared - _ABOUT_THE_QUESTION - {"need"}
            if term.senses[sense].noun == own[-1].senses[sense].noun
            and (term.senses[sense].noun or not term.senses[sense].verb)
        ]
        # "Oldest" is nearer to `birthday` than to `creationDate`, of which it matches only a part.
        return ALIKE - _A_PART_SHORT * (len(own) > 1) if alike else 0

    @cached_property
    def _meanings(self) -> dict[str, list[_Meaning]]:
        return {
            relation: [
                meaning
                for spelling in (relation, *self._synonyms.get(relation, ()))
                for terms in self._readings_of(spelling)
                for meaning in _meanings_of(terms, synonym=spelling != relation)
            ]
            for relation in self.schema.types
        }

    def _readings_of(self, spelling: str) -> Iterator[Terms]:
        """A name such as `plays_position` is one phrase, and two words too."""
        spelling = _BARE_RELATIONS.get(spaced(spelling), spelling)
        whole, parted = (terms_of_identifier(spelling, each) for each in (self.lexicon, self._plain))
        yield whole
        if len(parted) > len(whole):
            yield parted
        if [term.form for term in parted[:-1]] in (["in"], ["is", "in"]) and parted[-1].means("place"):
            yield terms_of_identifier("located in", self._plain)


def _noun_stem(form: str) -> str:
    """A Finding has nothing to do with "find", nor a Building with "builds"."""
    return form.removesuffix("s") if form.endswith(("ing", "ings")) else stem(form)


def _strongest(fits: Mapping[str, float]) -> dict[str, float]:
    best = max(fits.values(), default=0)
    return {name: fit for name, fit in fits.items() if fit and (best < SAME or fit == SAME)}


def _meanings_of(terms: Terms, *, synonym: bool) -> list[_Meaning]:
    last = terms.at(len(terms) - 1)
    owned = terms.at(0).kind == "have"
    linked = last.kind == "preposition" or (
        len(last.forms) > 1 and not owned and last.forms[-1] in ("of", "to", "for")
    )
    meanings = []
    for term in filter(lambda term: term.meaningful, terms):
        inflected = term.participle or term.forms[0].endswith("s")
        of_target = term is last and len(terms) > 1 and not (linked or term.participle)
        of_target &= terms[0].kind != "be" or len(terms) > 2
        roles = {}
        for sense, turn in term.senses.items():
            named_a_noun = last.form == "of" or (not inflected and _is_a_noun(term))
            if not turn.verb and sense.startswith("=") and term.form.endswith("ors") and not owned:
                roles[sense] = turn.noun  # Whoever `mentors` is the mentor, and not the mentee.
            elif turn.noun and (owned or of_target or named_a_noun or not turn.verb):
                roles[sense] = turn.noun if linked else -turn.noun
            else:
                roles[sense] = -turn.verb if last.form == "by" else turn.verb
        stative = term.participle and linked and last.form != "by"
        bare = not (inflected or linked or owned)
        meanings.append(_Meaning(term, roles, stative, synonym, bare, of_target))
    return meanings


def _is_a_noun(term: Term) -> bool:
    turns = [turn for sense, turn in term.senses.items() if not sense.startswith("=")]
    # "Author" can be a verb, but not as the name of a relation.
    return any(turn.noun for turn in turns) and (term.means("write") or not any(turn.verb for turn in turns))


def _fit(terms: Terms, anchor: Span, at: int, meaning: _Meaning) -> Fit:
    term = terms[at]
    shared = [
        sense for sense in term.senses if sense in meaning.source_roles and sense not in _ABOUT_THE_QUESTION
    ]
    literal = [sense for sense in shared if sense.startswith("=")]
    ways = [_WAYS_TO_CREATE.intersection(each.senses) for each in (term, meaning.term)]
    if all(ways) and ways[0].isdisjoint(ways[1]):
        return Fit(0, 0)
    if not shared:
        overlap = {stem(form) for form in term.forms} & {stem(meaning.term.forms[0])}
        return Fit(LOOSE if overlap and len(term.forms) == 1 else 0, 0)
    strength = (PART if meaning.synonym else SAME) if literal else ALIKE if shared != ["need"] else LOOSE
    if meaning.synonym and not literal:
        strength = LOOSE
    if meaning.of_target and is_title(terms, anchor, at):
        return Fit(strength, -1)
    # The lexicon knows which way round "used in" is. For other words, only their place in the sentence says.
    directed = [sense for sense in shared if meaning.source_roles[sense] and any(term.senses[sense])]
    if not directed:
        return Fit(strength, 0)
    sense = min(directed, key=lambda sense: (sense.startswith("="), sense == "need"))
    source_role = meaning.source_roles[sense]
    if meaning.synonym and sense.startswith("="):
        return Fit(strength, 0)  # A pack doesn't say which way round its other words go.
    if sense.startswith("="):
        as_noun = used_as_noun(terms, anchor, at, sense)
        # "The age of X" says nothing of which way `is_aged` points, nor a bare "club" of `plays_in_club`.
        if (as_noun and meaning.term.participle and term.senses[sense].verb) or (
            meaning.of_target and not as_noun
        ):
            return Fit(strength, 0)
        if meaning.bare and not meaning.of_target and not _is_a_noun(meaning.term):
            source_role = -1 if as_noun else 1
    return Fit(strength, source_role * role(terms, anchor, at, sense, stative=meaning.stative))
