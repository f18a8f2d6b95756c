"""Decides how a question is answered: by a tool, by a walk along the schema, or not at all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, starmap

from hopline.questions.classifier.learned_model import Guess, learned_model
from hopline.questions.classifier.model_tokens import NAME
from hopline.questions.classifier.question_features import features_of
from hopline.questions.explore.cues import focus_of
from hopline.questions.explore.schema_words import SAME
from hopline.questions.language.dependence import IS_NEEDED, NEEDS, dependence, in_condition
from hopline.questions.language.lexicon import WordDirection
from hopline.questions.language.terms import Span
from hopline.questions.language.word_vectors import word_vectors
from hopline.questions.mentions import Mention
from hopline.questions.name_choice import parses_of
from hopline.questions.parses import Parse, Question
from hopline.questions.router.askable_tools import Repertoire
from hopline.questions.router.intents import DECLINED, INSTEAD_FOR, INTENTS, TAUGHT_TOOLS, call_made_by
from hopline.questions.router.tool_choice import ToolChoice, ToolChooser
from hopline.questions.walks.asked_walk import AskedWalk
from hopline.questions.walks.property_tests import Conditions
from hopline.questions.walks.tallies import Tally
from hopline.questions.walks.walk_plans import plan_for
from hopline.questions.walks.walk_reader import WalkReader
from hopline.sources.vocabulary import DEPENDS_ON, INCIDENT, PACKAGE, PERSON, SERVICE

# Of likeness to a tool's examples, where 1 is an example's own words.
_FAINTLY_ALIKE, _SOMEWHAT_ALIKE, _ALIKE, _BEYOND_DOUBT = 0.3, 0.6, 0.68, 0.9
# Of the classifier's probabilities.
_SURE, _CONCEIVABLE = 0.8, 0.1
_LIKE_A_WALK = (
    *("relation", "owner", "owned", "dependents", "dependencies", "most_dependencies"),
    *("list", "incidents", "changes"),
)
_GUESSES_WORTH_OFFERING = 8
_MOST_DROPPED = 2
_ROUND_A_LABEL = ("question", "be", "determiner", "stop")


class RouterDecision:
    def __init__(self, repertoire: Repertoire, text: str) -> None:
        view, self._model = repertoire.view, learned_model()
        self._repertoire, self.conditions = repertoire, Conditions(view.reader, repertoire.vocabulary)
        self.chooser = ToolChooser(repertoire, self.conditions)
        self._reader = WalkReader(view, repertoire.vocabulary, self.conditions)
        question = Question(text, repertoire.vocabulary, self._model.tokens, view.now.astimezone())
        parses = parses_of(view, question, self._model)
        self._parses = [each for each in parses if not _takes_a_state_for_a_name(each)] or parses
        self.parse, self._guesses = self._likeliest_reading()

    @property
    def intent(self) -> str | None:
        """The classifier's, if it is sure enough."""
        return self._guesses[0].intent if self._confidence >= self._model.threshold else None

    @cached_property
    def _confidence(self) -> float:
        """Doubt between intents that make the same call is no doubt about what to do."""
        best = call_made_by(self._guesses[0].intent)
        return sum(each.probability for each in self._guesses if call_made_by(each.intent) == best)

    @cached_property
    def outcome(self) -> ToolChoice | AskedWalk | None:
        """What answers the question, if anything does."""
        taught, own = self._sure_of(self._by_intent), self._own_tool
        if (
            (exact := self._word_for_word)
            and exact.tool.from_pack
            and not (taught and taught.tool is exact.tool)
        ):
            return exact
        if own and not (taught and _is_better_taught(taught, own)):
            gives_way = (
                own.confidence < _BEYOND_DOUBT
                and self._walk
                and (self._walk.literal or own.ignored or own.tool.of_kind("text"))
            )
            return self._walk if gives_way else own
        if taught and self._outweighs_a_walk(taught):
            return taught
        if self._is_an_instruction or self._is_no_walk:
            return taught or self._word_for_word
        return self._plain_dependence or self._walk or taught or self._word_for_word or self._only_likeness

    @property
    def _only_likeness(self) -> ToolChoice | None:
        usable = (each for each in self._by_examples[:1] if each.tool.from_pack and not each.unapplied)
        return next((each for each in usable if each.confidence >= _SOMEWHAT_ALIKE), None)

    @property
    def near_miss(self) -> ToolChoice | None:
        """The choice that would do, but for words that it can't apply."""
        alike = [each for each in self._by_examples[:1] if each.confidence >= _ALIKE]
        return next((each for each in (*alike, self._by_intent) if each and each.unapplied), None)

    def alternatives(self, least: float) -> list[ToolChoice]:
        """What else the question may have meant, the likeliest first, down to this probability."""
        guesses = (each for each in self._guesses[:_GUESSES_WORTH_OFFERING] if each.probability >= least)
        has_sense = (each for each in guesses if self._makes_sense(each.intent))
        taught = (self.chooser.by_intent(each.intent, self.parse, each.probability) for each in has_sense)
        # Half of an example's words is about as telling as a guess of the classifier's that is far from sure.
        own = (
            (each, each.confidence**2)
            for each in self._by_examples
            if not each.tool.missing
            and each.confidence >= (_FAINTLY_ALIKE if each.tool.from_pack else _ALIKE)
        )
        ranked = [*((each, each.confidence) for each in taught if each), *own]
        return [each for each, _ in sorted(ranked, key=lambda pair: -pair[1])]

    def nearest_walks(self) -> Iterator[AskedWalk]:
        """Any walk that wasn't trusted, and those that leave out one word."""
        if self.intent in DECLINED or "follow" not in self._repertoire.tools:
            return
        if self._walk is None and self.parse.has_only_real_names:
            yield from filter(_is_worth_offering, self._reader.nearest(self.parse))
        elif self._walk and _is_worth_offering(self._walk):
            yield self._walk

    def _makes_sense(self, intent: str) -> bool:
        """Nobody wants to be offered "what breaks if nausea goes down"."""
        if intent == "graph_changes":
            return False  # Whether the history goes back that far is known only by asking.
        if intent == "who_ships":
            return any(name.labels != {SERVICE} for name in self.parse.names.values())
        if intent == "wake":
            return all(name.labels.isdisjoint({PERSON, INCIDENT}) for name in self.parse.names.values())
        is_of_failures = intent in INTENTS and INTENTS[intent].on_dependencies
        return bool(self._repertoire.impact) or not is_of_failures or self.parse.says("fail", "need")

    def _likeliest_reading(self) -> tuple[Parse, list[Guess]]:
        """The intent can show that some word must be a name, as in "what breaks if the database dies", or is none."""
        if worded := next(filter(self._is_a_packs_example, self._parses), None):
            return worded, self._guessed(worded)
        first = self._parses[0]
        guesses = self._guessed(first)
        if guesses[0].intent not in INTENTS and guesses[0].probability >= self._model.threshold:
            return first, guesses
        if self._can_run(first, guesses[0], self._model.threshold) and not _is_named_in_passing(
            first, guesses[0]
        ):
            return first, guesses
        if first.names or first.terms.places("pronoun"):
            rivals, least = list(_with_fewer_unknown_names(first)), self._model.threshold
        else:
            rivals, least = [each for each in self._parses if len(each.names) == 1], _SURE
        for parse in rivals:
            others = self._guessed(parse)
            if self._can_run(parse, others[0], least):
                return parse, others
        return first, guesses

    def _is_a_packs_example(self, parse: Parse) -> bool:
        """Only for a tool that the classifier wasn't taught does that show an unknown word to be a name."""
        return any(
            tool.examples(parse.question).has_the_wording_of(parse)
            for tool in self._repertoire.tools.values()
            if tool.from_pack and (parse.has_only_real_names or tool.name not in TAUGHT_TOOLS)
        )

    def _can_run(self, parse: Parse, guess: Guess, least: float) -> bool:
        """Whether the guess is sure enough, and has the right number of names. The graph may still lack its data."""
        intent = INTENTS.get(guess.intent)
        if intent is None or guess.probability < least:
            return False
        if self._repertoire.tool_for(intent) or self._repertoire.can_plan(intent):
            return self.chooser.by_intent(guess.intent, parse, guess.probability) is not None
        return bool(intent.named if parse.names else intent.unnamed)

    def _guessed(self, parse: Parse) -> list[Guess]:
        if [token.text for token in parse.tokens] == [NAME] and parse.has_only_real_names:
            return [Guess("describe", 1)]
        if _is_only_a_label(parse):
            return [Guess("list", 1)]
        kinds = set(map(_kind_of, parse.names.values()))
        instead = INSTEAD_FOR.get(" and ".join(sorted(kinds)), {})
        if parse.listed and parse.says("common") and _looks_at_dependants(parse):
            instead = instead | {"common_cause": "dependents"}
        if kinds == {"service"} and self._asks_for_packages(parse):
            instead = instead | dict.fromkeys(("dependencies", "common_cause", "relation"), "packages")
        if _denies_dependence(parse):
            instead = dict.fromkeys(("dependents", "outage", "notify"), "unaffected")
            instead |= {"common_cause": "unaffected"} if parse.says("spared") else {}
        if _opens_with_a_state(parse):
            instead = instead | {"order": "relation"}
        if _counts_dependants(parse):
            # Without that tool, a walk gives the count, where `rank` would give only a score.
            counter = "load_bearing" if "load_bearing" in self._repertoire.tools else "relation"
            instead = instead | {"most_dependencies": counter}
        totals: dict[str, float] = defaultdict(float)
        for intent, probability in self._model.guesses(features_of(parse)):
            other = instead.get(intent)
            meant = INTENTS.get(other or "")
            can_tell = not (meant and meant.tools) or self._repertoire.tool_for(meant)
            totals[other if other and can_tell else intent] += probability
        return sorted(starmap(Guess, totals.items()), key=lambda each: -each.probability)

    def _asks_for_packages(self, parse: Parse) -> bool:
        at = focus_of(parse.terms)
        is_listed = len(parse.names) == 1 or parse.listed
        return (
            at is not None
            and is_listed
            and parse.terms[at].means("package")
            and self._repertoire.can_plan(INTENTS["packages"])
        )

    @cached_property
    def _by_intent(self) -> ToolChoice | None:
        return self.chooser.by_intent(self.intent, self.parse, self._confidence) if self.intent else None

    def _sure_of(self, choice: ToolChoice | None) -> ToolChoice | None:
        return (
            choice
            if choice
            and choice.names_fit
            and not choice.unapplied
            and choice.confidence >= self._model.threshold
            else None
        )

    @cached_property
    def _by_examples(self) -> list[ToolChoice]:
        """Of the tools that the classifier wasn't taught. Its model of names doesn't know their words either."""
        tools = [each for each in self._repertoire.tools.values() if each.name not in TAUGHT_TOOLS]
        tools = [each for each in tools if each.from_pack or not each.missing]
        real = next((each for each in (self.parse, *self._parses) if each.has_only_real_names), self.parse)
        choices = self.chooser.by_examples(real, tools)
        if real is not self.parse and not any(each.confidence >= _BEYOND_DOUBT for each in choices):
            # Almost any sentence would pass for a weak likeness about an unknown name.
            choices[:0] = (
                each
                for each in self.chooser.by_examples(self.parse, tools)
                if each.confidence >= _BEYOND_DOUBT
            )
        return choices

    @property
    def _own_tool(self) -> ToolChoice | None:
        usable = (each for each in self._by_examples if not each.unapplied)
        return next(
            (
                each
                for each in usable
                if each.confidence >= (_ALIKE if each.tool.from_pack else _BEYOND_DOUBT)
            ),
            None,
        )

    @cached_property
    def _word_for_word(self) -> ToolChoice | None:
        """A pack may give a tool that the classifier knows some examples of its own."""
        taught = (
            each for each in self._repertoire.tools.values() if each.name in TAUGHT_TOOLS and not each.missing
        )
        tools = (each for each in taught if each.examples(self.parse.question).has_the_wording_of(self.parse))
        choices = self.chooser.by_examples(self.parse, tools)
        return next((each for each in choices if each.confidence == 1 and not each.unapplied), None)

    @property
    def _is_an_instruction(self) -> bool:
        """ "Enrol Zoe in Compilers" has every word of a walk. "Orders over 100" only looks like an order."""
        first, second = self.parse.terms.at(0), self.parse.terms.at(1)
        if self.intent == "how_to":
            return first.form == "how"
        opens_with_a_verb = first.meaningful and not self._repertoire.vocabulary.labels(first)
        return (
            self.intent == "order"
            and opens_with_a_verb
            and not second.means("gt", "lt")
            and not (second.meaningful and not first.means("order"))
        )

    @property
    def _is_no_walk(self) -> bool:
        """On services, which it was taught, the classifier knows better: "kindly deploy X" isn't "deploys of X"."""
        if not self._repertoire.is_an_estate:
            return False
        # Where a tool comes near, a walk may take in the words that it can't.
        is_near = self._by_intent and (self._by_intent.unapplied or not self._by_intent.names_fit)
        like_a_walk = _LIKE_A_WALK if is_near or not self._by_intent else ("relation",)
        chance = sum(each.probability for each in self._guesses if each.intent in like_a_walk)
        # That the graph has the very values of its tests, or that it asks for a count of each, says more.
        walk = None if self.intent in DECLINED else self._walk
        # So does a walk that joins two names of which the tool can take only one: "web-team services that need X".
        is_a_join = walk and len(walk.branches) > 1 and self._by_intent and not self._by_intent.names_fit
        is_telling = walk and (walk.tests or walk.tally != Tally() or is_a_join)
        is_borne_out = is_telling and not self._sure_of(self._by_intent)
        return (chance < _CONCEIVABLE and not is_borne_out) or (
            self._walk is not None and self._walk.unnamed_legs > 1
        )

    @property
    def _plain_dependence(self) -> ToolChoice | None:
        """A walk that asks no more than what needs a name, or what it needs, is better answered by the tool."""
        walk = self._walk
        if not (walk and walk.is_plain_dependence and len(walk.branches) == len(walk.parse.names) == 1):
            return None
        if self._names_a_relation:
            return None
        way = dependence(walk.parse.terms, min(walk.parse.names)).way
        choice = self.chooser.by_intent("dependencies" if way == NEEDS else "dependents", walk.parse, 1)
        return choice if way and choice and not choice.unapplied and choice.names_fit else None

    @cached_property
    def _names_a_relation(self) -> bool:
        """Whether it has the very name of a relation that the classifier wasn't taught, such as SUPPLIES."""
        terms, vocabulary = self.parse.terms, self._repertoire.vocabulary
        fits = (
            vocabulary.relations(terms, Span(at, at), at) for at, term in enumerate(terms) if term.meaningful
        )
        named = {relation for each in fits for relation, fit in each.items() if fit.strength == SAME}
        return not self._repertoire.is_an_estate and bool(named - {DEPENDS_ON})

    def _outweighs_a_walk(self, choice: ToolChoice) -> bool:
        """A pack's tool says more than a walk. A general tool gives way to the very name of a relation."""
        guesses_at_impact = INTENTS[choice.intent or ""].on_dependencies and not self._repertoire.impact
        if (guesses_at_impact or (self._names_a_relation and self._walk)) and not self.parse.says("fail"):
            return False
        if (choice.tool.from_pack or choice.heading) and not choice.ignored:
            return True
        walk = self._walk
        return walk is None or not (
            walk.literal or walk.tests or (choice.ignored and not walk.is_plain_dependence)
        )

    @cached_property
    def _walk(self) -> AskedWalk | None:
        view, vocabulary = self._repertoire.view, self._repertoire.vocabulary
        is_about_it = not self.parse.names and self.parse.has_word("it") and self.parse.says("fail")
        if "follow" not in self._repertoire.tools or is_about_it:
            return None
        # A word is taken for a name that the graph lacks only if nothing else makes sense.
        for parse in [*(each for each in self._parses if each.has_only_real_names), self.parse]:
            if (walk := self._reader.read(parse)) and plan_for(walk, view, vocabulary) is not None:
                return walk
        return None


def _denies_dependence(parse: Parse) -> bool:
    """As "what doesn't use X" and "what is left standing" do. "What can't use X if it fails" doesn't."""
    terms = parse.terms
    asked = [at for at, term in enumerate(terms) if parse.is_asked(term) and not in_condition(terms, at)]
    return any(
        terms[at].means("spared")
        or (
            terms[at].form in ("not", "never", "dont", "doesnt", "wont", "isnt", "arent")
            and terms.at(at - 1).form not in ("can", "could")
            and terms.at(terms.next(at, 1, ["be"])).means("need")
        )
        for at in asked
    )


def _counts_dependants(parse: Parse) -> bool:
    """As "most reverse dependencies", "the most shared dependency" and "what do the most others rely on" do."""
    terms = parse.terms
    for at, term in enumerate(terms):
        way, before = term.senses.get("need", WordDirection()), terms.at(at - 1)
        follows_the_many = (before.means("thing") or before.form == "others") and any(
            each.form == "most" for each in terms[:at]
        )
        if follows_the_many if way.verb > 0 else way.noun > 0:
            return True
    return parse.says("common")


def _opens_with_a_state(parse: Parse) -> bool:
    """ "Open incidents on web" lists them, where "open an incident" is an order."""
    first, second = parse.terms.at(0), parse.terms.at(1)
    return (
        first.means("open") and second.form.endswith("s") and bool(parse.question.vocabulary.labels(second))
    )


def _takes_a_state_for_a_name(parse: Parse) -> bool:
    """Nothing is called "open" in "open incidents" or "any incidents still open"."""
    unknown = [name.span for name in parse.names.values() if not name.refs]
    terms = parse.question.parse([]).terms if unknown else ()
    has_a_label = any(parse.question.vocabulary.labels(term) for term in terms if term.meaningful)
    return has_a_label and any(term.means("open") and term.span in unknown for term in terms)


def _is_worth_offering(walk: AskedWalk) -> bool:
    """Plain dependence is offered as a tool, in better words."""
    is_a_tools = walk.is_plain_dependence and len(walk.branches) == 1 and walk.tally == Tally()
    return walk.unnamed_legs < 2 and not is_a_tools


def _is_only_a_label(parse: Parse) -> bool:
    """As "how many models are there" is."""
    terms = [
        term for term in parse.terms if not term.means("list", "count") and term.kind not in _ROUND_A_LABEL
    ]
    is_a_label = len(terms) == 1 and SAME in parse.question.vocabulary.labels(terms[0]).values()
    if not is_a_label or parse.period:
        return False
    return parse.says("count") or (parse.has_word("there", "list") and not parse.says("change", "incident"))


def _looks_at_dependants(parse: Parse) -> bool:
    """As "what callers do A and B share" does."""
    return not parse.says("fail") and dependence(parse.terms, min(parse.names)).way == IS_NEEDED


def _is_named_in_passing(parse: Parse, guess: Guess) -> bool:
    """As "shop" is in "are there any loops if we start the whole shop", a question that needs no name."""
    return bool(INTENTS[guess.intent].unnamed and parse.names) and all(
        not name.refs
        and name.text in word_vectors()
        and in_condition(parse.terms, at)
        and not parse.says("wake")
        for at, name in parse.names.items()
    )


def _with_fewer_unknown_names(parse: Parse) -> Iterator[Parse]:
    """In "kafka lost quorum", the last word is only a word."""
    names = sorted([*parse.names.values(), *parse.excluded], key=lambda name: name.span)
    doubtful = [name for name in names if (not name.refs or name.in_background) and name.text.isalpha()]
    for count in range(1, min(len(doubtful), _MOST_DROPPED) + 1):
        for dropped in combinations(reversed(doubtful), count):
            yield parse.question.parse([name for name in names if name not in dropped])


def _kind_of(name: Mention) -> str:
    if name.labels == {PACKAGE} and name.form == "name" and (name.in_background or len(name.refs) > 1):
        return "package"
    return "service" if name.labels == {SERVICE} else "incident" if name.labels == {INCIDENT} else name.form


def _is_better_taught(taught: ToolChoice, own: ToolChoice) -> bool:
    """A pack's own word for dependence, such as "rests on", means its own tool and not the general one."""
    if own.confidence == 1:
        return False
    if not own.tool.from_pack or (taught.tool.from_pack and own.confidence < _BEYOND_DOUBT):
        return True
    return not INTENTS[taught.intent or ""].on_dependencies and taught.confidence > own.confidence
