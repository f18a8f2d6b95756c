"""What each of the classifier's intents means: the tool that answers it, and what to offer next.

Each has a file of the same name in `training/questions`.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hopline.questions.router import estate_plans as plans
from hopline.questions.router.estate_plans import EstatePlan


@dataclass(frozen=True)
class Intent:
    tools: Mapping[str, Mapping[str, Any]]
    """Each with the arguments that the intent fixes. The first that the graph has the data for is used."""
    named: str | None = None
    """Its plain wording, with `{}` for each name. None if it takes no name."""
    unnamed: str | None = None
    """Its plain wording with no name. None if it needs one."""
    along_with: tuple[str, ...] = ()
    """Intents that are answered with it, as far as the graph can."""
    then: tuple[str, ...] = ()
    """Intents to offer next."""
    lacking: str = "The graph doesn't have the data to answer that."
    """What to say where none of its tools can run."""
    on_dependencies: bool = False
    """Whether its names are things that depend on one another, and not teams, people or incidents."""
    reverse: bool = False
    """The first of its two names is the target."""
    plan: EstatePlan | None = None
    """For a graph of services, where it has no tool or the question narrows it in a way that the tool can't."""
    is_a_verdict: bool = False
    """Its answer is a statement about the names, and no list that a stray "not" or number could be narrowing."""


_DEPENDENTS = {"blast_radius": {}, "impact": {"direction": "dependents"}}
_DEPENDENCIES = {"impact": {"direction": "dependencies"}}
_CHAIN = {"path_between": {}, "path": {"direction": "out"}}
_OWNERS = {"follow": {"steps": [{"relation": "OWNS", "direction": "in"}]}}
_NO_CHANGES, _NO_OWNERS = "The graph has no commits or deployments.", "The graph records no owners."
_NO_INCIDENTS = "The graph records no incidents."
_NO_PACKAGES = "The graph doesn't record what each service ships."
_ABOUT_ONE = ("dependents", "dependencies", "owner", "changes")
_OVERVIEW = ("load_bearing", "single_points", "cycles", "schema")
_NO_DEPENDENCIES = "The graph records no dependencies."

INTENTS = {
    "dependents": Intent(
        _DEPENDENTS,
        "What breaks if {} goes down?",
        then=("wake", "changes", "dependencies", "owner", "describe"),
        on_dependencies=True,
        plan=plans.DEPENDENTS,
    ),
    "dependencies": Intent(
        _DEPENDENCIES,
        "What does {} depend on?",
        then=("dependents", "single_points", "changes", "describe"),
        on_dependencies=True,
        plan=plans.DEPENDENCIES,
    ),
    "outage": Intent(
        _DEPENDENTS,
        "What breaks if {} goes down?",
        along_with=("wake", "changes"),
        on_dependencies=True,
        plan=plans.DEPENDENTS,
    ),
    "diagnose": Intent(
        _DEPENDENCIES,
        "What does {} depend on?",
        along_with=("changes",),
        on_dependencies=True,
        plan=plans.DEPENDENCIES,
        is_a_verdict=True,
    ),
    "notify": Intent(_DEPENDENTS, "What breaks if {} goes down?", on_dependencies=True),
    "unaffected": Intent(
        {},
        "What is unaffected if {} goes down?",
        then=("dependents",),
        lacking="I can't say what is unaffected, since a missing dependency is no proof of safety.",
        on_dependencies=True,
        plan=plans.UNAFFECTED,
    ),
    "uncalled": Intent(
        {}, unnamed="Which services does nothing call?", lacking=_NO_DEPENDENCIES, plan=plans.UNCALLED
    ),
    "self_contained": Intent(
        {},
        unnamed="Which services have no dependencies?",
        lacking=_NO_DEPENDENCIES,
        plan=plans.SELF_CONTAINED,
    ),
    "unowned": Intent({}, unnamed="Which services have no owner?", lacking=_NO_OWNERS, plan=plans.UNOWNED),
    "owned": Intent({}, "What does {} own?", lacking=_NO_OWNERS, plan=plans.OWNED),
    "packages": Intent(
        {}, "Which packages does {} use?", lacking=_NO_PACKAGES, plan=plans.PACKAGES, on_dependencies=True
    ),
    "last_changes": Intent(
        {},
        "What were the last changes to {}?",
        "What were the last changes?",
        then=("expert",),
        lacking=_NO_CHANGES,
        plan=plans.LAST_CHANGES,
    ),
    "most_changed": Intent(
        {}, unnamed="Which services change the most?", lacking=_NO_CHANGES, plan=plans.MOST_CHANGED
    ),
    "most_dependencies": Intent(
        {},
        unnamed="Which services have the most dependencies?",
        lacking=_NO_DEPENDENCIES,
        plan=plans.MOST_DEPENDENCIES,
    ),
    "unchanged": Intent(
        {}, unnamed="Which services have had no changes?", lacking=_NO_CHANGES, plan=plans.UNCHANGED
    ),
    "incident_prone": Intent(
        {},
        unnamed="Which services have the most incidents?",
        lacking=_NO_INCIDENTS,
        plan=plans.INCIDENT_PRONE,
    ),
    "wake": Intent(
        {"who_to_wake": {}},
        "Who should I wake if {} goes down?",
        "Who is on call right now?",
        then=("dependents", "changes", "incidents", "owner", "expert", "load_bearing"),
        lacking="The graph records no on-call rota and no owners.",
    ),
    "owner": Intent(
        _OWNERS,
        "Who owns {}?",
        then=("wake", "expert", "dependents", "describe"),
        lacking=_NO_OWNERS,
        on_dependencies=True,
    ),
    "changes": Intent(
        {"recent_changes": {}},
        "What changed around {}?",
        "What changed recently?",
        then=("incidents", "expert", "dependents", "dependencies", "load_bearing"),
        lacking=_NO_CHANGES,
        plan=plans.LAST_CHANGES,
    ),
    "incidents": Intent(
        {"past_incidents": {}},
        "What incidents has {} had?",
        "What incidents have there been?",
        then=("changes", "wake", "dependents", "load_bearing"),
        lacking=_NO_INCIDENTS,
        on_dependencies=True,
    ),
    "expert": Intent(
        {"who_knows": {}},
        "Who knows the most about {}?",
        then=("owner", "changes", "dependents", "describe"),
        lacking="The graph doesn't record who has worked on what.",
        is_a_verdict=True,
        on_dependencies=True,
    ),
    "common_cause": Intent(
        {"common_cause": {}},
        "What do {} both depend on?",
        then=("changes", "dependencies", "wake"),
        is_a_verdict=True,
        lacking=_NO_DEPENDENCIES,
        on_dependencies=True,
    ),
    "first_needs_second": Intent(
        _CHAIN, "How does {} depend on {}?", then=_ABOUT_ONE, on_dependencies=True, is_a_verdict=True
    ),
    "second_needs_first": Intent(
        _CHAIN, "How does {} depend on {}?", on_dependencies=True, reverse=True, is_a_verdict=True
    ),
    "route": Intent({"path": {"direction": "out"}}, "What is the shortest path from {} to {}?"),
    "every_route": Intent({"path": {"direction": "out", "count": 10}}, "What are the routes from {} to {}?"),
    "connection": Intent({"path": {}}, "How is {} connected to {}?", then=("describe", "dependencies")),
    "load_bearing": Intent(
        {"load_bearing": {}, "rank": {"method": "pagerank"}},
        unnamed="What is most important?",
        then=_OVERVIEW,
    ),
    "single_points": Intent(
        {"single_points_of_failure": {}},
        "What are the single points of failure for {}?",
        "What are the single points of failure?",
        then=("dependencies", "dependents", "load_bearing", "cycles"),
        lacking=_NO_DEPENDENCIES,
        on_dependencies=True,
    ),
    "cycles": Intent(
        {"clusters": {"method": "strong"}}, "Is {} part of a loop?", "Are there any cycles?", then=_OVERVIEW
    ),
    "islands": Intent({"clusters": {"method": "weak"}}, unnamed="Are there any disconnected islands?"),
    "communities": Intent(
        {"clusters": {"method": "communities"}}, "Which community is {} in?", "What communities are there?"
    ),
    "bottlenecks": Intent({"rank": {"method": "betweenness"}}, unnamed="What are the bottlenecks?"),
    "hubs": Intent({"rank": {"method": "degree"}}, unnamed="What are the biggest hubs?"),
    "describe": Intent({"describe": {}}, "Tell me about {}", then=_ABOUT_ONE),
    "find": Intent({"find": {}}, "Search for {}"),
    "list": Intent({"sample": {}}, unnamed="List everything"),
    "schema": Intent({"schema": {}}, unnamed="What is in the graph?", then=_OVERVIEW),
    "recall": Intent({"recall": {}}, "What do we remember about {}?", "What do you remember?"),
    "graph_changes": Intent(
        {"graph_changes": {}},
        "What changed in the graph around {}?",
        "What changed in the graph?",
        lacking="This graph keeps no history that you can ask about.",
    ),
    "change_impact": Intent(
        {"change_impact": {}}, "What does a change to {} put at risk?", lacking=_NO_DEPENDENCIES
    ),
    "who_ships": Intent(
        {"who_ships": {}},
        "Which services ship {}?",
        lacking=_NO_PACKAGES,
        is_a_verdict=True,
    ),
}

TAUGHT_TOOLS = frozenset(name for intent in INTENTS.values() for name in intent.tools)

DECLINED = {
    "order": "I only answer questions about the graph, and can't change or run anything.",
    "live_state": "The graph says how things connect, and not how they are doing right now.",
    "how_to": "The graph says how things connect, and holds no runbooks, settings, costs or advice.",
    "off_topic": "I only answer questions about how the things in this graph connect.",
}
"""Intents that no tool answers, with what to say. The only other is `relation`, for a walk along the schema."""

FIRST_QUESTIONS = (
    "dependents",
    "dependencies",
    "describe",
    "load_bearing",
    "schema",
    "single_points",
    "hubs",
)
"""What to offer where nothing points to anything better."""


_OF_A_CHANGE = dict.fromkeys(("dependents", "notify", "outage"), "change_impact")
_OF_A_PACKAGE = dict.fromkeys(("dependents", "notify", "outage", "change_impact"), "who_ships")
INSTEAD_FOR = {
    "commit": _OF_A_CHANGE,
    "file": _OF_A_CHANGE,
    "advisory": _OF_A_PACKAGE,
    "release": _OF_A_PACKAGE,
    "package": _OF_A_PACKAGE,
    "package and service": dict.fromkeys(
        ("first_needs_second", "second_needs_first", "relation"), "who_ships"
    ),
    "incident": {"diagnose": "describe"},
    "service": {"change_impact": "dependents"},
}
"""The same words ask another thing about another kind of name: "what could a41f9c2 break", "who uses lodash"."""


def call_made_by(intent: str) -> str:
    """The same for intents that are answered by the same call, and for all that are declined."""
    intent = "changes" if intent == "last_changes" else intent  # Either lists the latest first.
    if intent in INTENTS:
        tools = INTENTS[intent].tools
        return "path" if "path" in tools else repr(tools) if tools else intent
    return "none" if intent in DECLINED else intent
