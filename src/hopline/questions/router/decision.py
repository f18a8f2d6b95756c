"""Decides how a question is answered: by a tool, by a walk along the schema, or not at all."""

from __future__ import annotations

from functools import cached_property

from hopline.questions.classifier.learned_model import Guess, learned_model
from hopline.questions.classifier.question_features import features_of
from hopline.questions.language.dependence import NEEDS, dependence
from hopline.questions.name_choice import parses_of
from hopline.questions.parses import Parse, Question
from hopline.questions.router.askable_tools import Repertoire
from hopline.questions.router.intents import INTENTS, TAUGHT_TOOLS, call_made_by
from hopline.questions.router.tool_choice import ToolChoice, ToolChooser
from hopline.questions.walks.asked_walk import Walk
from hopline.questions.walks.property_tests import Conditions
from hopline.questions.walks.walk_plans import plan_for
from hopline.questions.walks.walk_reader import WalkReader

# Of likeness to a tool's examples, where 1 is an example's own words.
_SOMEWHAT_ALIKE, _ALIKE, _BEYOND_DOUBT = 0.6, 0.68, 0.9
# Of the classifier's probabilities.
_SURE, _CONCEIVABLE = 0.8, 0.1
_LIKE_A_WALK = ("relation", "owner", "dependents", "dependencies", "list")
_GUESSES_WORTH_OFFERING = 6


class Decision:
    def __init__(self, repertoire: Repertoire, text: str) -> None:
        view, self._model = repertoire.view, learned_model()
        self._repertoire, self._conditions = repertoire, Conditions(view.reader, repertoire.vocabulary)
        self.chooser = ToolChooser(repertoire, self._conditions)
        question = Question(text, repertoire.vocabulary, self._model.tokens, view.now.astimezone())
        self._parses = parses_of(view, question, self._model)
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
    def outcome(self) -> ToolChoice | Walk | None:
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

    def alternatives(self) -> list[ToolChoice]:
        """What else the question may have meant, the likeliest first."""
        guesses = self._guesses[:_GUESSES_WORTH_OFFERING]
        taught = (self.chooser.by_intent(each.intent, self.parse, each.probability) for each in guesses)
        # Half of an example's words is about as telling as a guess of the classifier's that is far from sure.
        own = ((each, each.confidence**2) for each in self._by_examples if not each.tool.missing)
        ranked = [*((each, each.confidence) for each in taught if each), *own]
        return [each for each, _ in sorted(ranked, key=lambda pair: -pair[1])]

    def _likeliest_reading(self) -> tuple[Parse, list[Guess]]:
        """In "what breaks if the database dies", the intent shows that some word must be a name."""
        first = self._parses[0]
        guesses = self._model.guesses(features_of(first))
        intent = INTENTS.get(guesses[0].intent)
        lacks_a_name = (intent and not intent.unnamed) or guesses[0].probability < self._model.threshold
        if lacks_a_name and not first.names and not first.terms.places("pronoun"):
            for parse in (each for each in self._parses[1:] if len(each.names) == 1):
                others = self._model.guesses(features_of(parse))
                if others[0].intent in INTENTS and others[0].probability > max(_SURE, guesses[0].probability):
                    return parse, others
        return first, guesses

    @cached_property
    def _by_intent(self) -> ToolChoice | None:
        return self.chooser.by_intent(self.intent, self.parse, self._confidence) if self.intent else None

    def _sure_of(self, choice: ToolChoice | None) -> ToolChoice | None:
        return (
            choice if choice and not choice.unapplied and choice.confidence >= self._model.threshold else None
        )

    @cached_property
    def _by_examples(self) -> list[ToolChoice]:
        """Of the tools that the classifier wasn't taught. Its model of names doesn't know their words either."""
        tools = [each for each in self._repertoire.tools.values() if each.name not in TAUGHT_TOOLS]
        tools = [each for each in tools if each.from_pack or not each.missing]
        real = next((each for each in self._parses if each.has_only_real_names), self.parse)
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
        tools = (
            each for each in self._repertoire.tools.values() if each.name in TAUGHT_TOOLS and not each.missing
        )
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
        names, like_a_walk = (
            self.parse.names.values(),
            (each for each in self._guesses if each.intent in _LIKE_A_WALK),
        )
        is_on_services = bool(names) and all(name.labels == {"Service"} for name in names)
        is_unlike = sum(each.probability for each in like_a_walk) < _CONCEIVABLE
        return is_on_services and is_unlike and not (self._by_intent and self._by_intent.unapplied)

    @property
    def _plain_dependence(self) -> ToolChoice | None:
        """A walk that asks no more than what needs a name, or what it needs, is better answered by the tool."""
        walk = self._walk
        if not (walk and walk.is_plain_dependence and len(walk.branches) == len(walk.parse.names) == 1):
            return None
        way = dependence(walk.parse.terms, min(walk.parse.names)).way
        choice = self.chooser.by_intent("dependencies" if way == NEEDS else "dependents", walk.parse, 1)
        return choice if way and choice and not choice.unapplied and choice.arguments.names_fit else None

    def _outweighs_a_walk(self, choice: ToolChoice) -> bool:
        """A pack's tool says more than a walk. A general tool gives way to the very name of a relation."""
        guesses_at_impact = INTENTS[choice.intent or ""].on_dependencies and not self._repertoire.impact
        if not choice.arguments.names_fit or (guesses_at_impact and not self.parse.says("fail")):
            return False
        if choice.tool.from_pack and not choice.ignored:
            return True
        walk = self._walk
        return walk is None or not (
            walk.literal or walk.tests or (choice.ignored and not walk.is_plain_dependence)
        )

    @cached_property
    def _walk(self) -> Walk | None:
        view, vocabulary = self._repertoire.view, self._repertoire.vocabulary
        if "follow" not in self._repertoire.tools:
            return None
        reader = WalkReader(view, vocabulary, self._conditions)
        # A word is taken for a name that the graph lacks only if nothing else makes sense.
        for parse in [*(each for each in self._parses if each.has_only_real_names), self.parse]:
            if (walk := reader.read(parse)) and plan_for(walk, view, vocabulary) is not None:
                return walk
        return None


def _is_better_taught(taught: ToolChoice, own: ToolChoice) -> bool:
    """A pack's own word for dependence, such as "rests on", means its own tool and not the general one."""
    if own.confidence == 1:
        return False
    if not own.tool.from_pack or (taught.tool.from_pack and own.confidence < _BEYOND_DOUBT):
        return True
    return not INTENTS[taught.intent or ""].on_dependencies and taught.confidence > own.confidence
