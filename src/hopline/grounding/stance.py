"""Replies that say more, or less, than the outcome allows."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hopline.core.results import Result
from hopline.grounding.conclusion import has_answer, is_composed, is_orientation
from hopline.grounding.evidence import Evidence, keys_in, leaves_in, without_path
from hopline.grounding.figures import NUMBER
from hopline.grounding.mentions import NAME, Reading
from hopline.grounding.words import NEGATION, is_form_of, roots, words_in


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(rf"(?:\b|(?=n't))(?:{pattern})" for pattern in patterns), re.IGNORECASE)


_HARM = (
    r"(?:break|broke|fail|affect|impact|disrupt|harm|hurt|suffer|notice|degrade"
    r"|go(?:es)? down|stop work|at risk|go wrong)"
)
_ASSURANCE = _any_of(
    r"safe(?:ly)?\b|harmless|risk-free|go ahead|feel free to (?:remove|delete|shut|turn|take|retire)",
    r"(?:be|is|are|it's|you're) (?:\w+ )?(?:fine|okay|ok|good to|in the clear)\b|nothing to worry|(?:n't"
    r"|no) need to worry",
    r"(?:can|could) (?:\w+ )?(?:be )?(?:remove|delete|retire|decommission|shut|turn(?:ed)? (?:\w+ )?off|take \S+ down)",
    r"(?:keep|continue|carry on)s? (?:to )?(?:work|run|operat|function)",
    r"(?:blast radius|impact|risk) (?:is|would be|should be) (?:zero|nil|none|low|minimal)",
)
_NO_HARM = _any_of(
    r"unaffected|unused\b|(?:lose|break|affect|impact|change|risk)s? (?:nothing|no one|nobody)",
    rf"(?:nothing|nobody|no one|none|no(?: [\w-]+){{1,3}})(?: else)?(?: \w+){{0,4}}? {_HARM}",
    rf"(?:n't|not)(?: be| expected to| going to| \w+ly)* {_HARM}",
    rf"(?:n't|not) (?:cause|have) (?:any|an?) (?:\w+ )?(?:{_HARM}|effect|problem|issue|outage)",
    r"(?:no|zero|without(?: any)?|minimal|negligible|little|low)[ -](?:\w+ )?"
    r"(?:impact|risk|effect|consequence|downtime|danger|worr|disruption|blast)",
)
_SAFETY = re.compile(f"{_ASSURANCE.pattern}|{_NO_HARM.pattern}", re.IGNORECASE)
# "The graph shows no services that would be affected" reports the result, and promises nothing.
_REPORT = re.compile(
    r"\b(?:found|find|shows?|lists?|records?|returned|graph has|contains|see) (?:no|nothing"
    r"|any)\b(?:(?! so )[^,;:—–])*",
    re.I,
)
_DAMAGE = _any_of(
    rf"(?:will|would|is going to|'ll)(?: \w+){{0,2}} (?:{_HARM}|cause|take|bring|lose|cascade|stop|halt)",
    r"(?:is|are|gets?) (?:\w+ )?(?:affected|impacted|broken)|(?:breaks|takes down|brings down|affects)\b",
    r"(?:several|many|multiple|some|most|all|other) (?:\w+ ){1,2}(?:depend|rely|break|fail)",
)
_SUPPOSING = _any_of(
    r"if (?:some|any|there)|any(?:thing|one)?\b|who(?:ever)?\b"
    r"|unrecorded|undocumented|undeclared|possible|may\b|might"
)
_DOUBT = _any_of(
    r"(?:risky|wrong|mistake|premature|unwise|early|hard|unsafe|dangerous) to|assuming|concluding",
    r"(?:not|n't|no)(?: an?| the)?(?: \w+)? (?:sign|indication|signal|assurance|confirmation|reason|claim|licen[cs]e)",
    r"(?:not|n't|never|cannot)(?: \w+){0,3} (?:mean|prove|proof|guarantee|say|tell|confirm|conclude"
    r"|assume|imply|know|sure"
    r"|certain|necessarily|evidence|establish|show|same|rule|call|treat|take|read|promise|claim|determine"
    r"|verify|consider)",
    r"whether|if\b(?![^,]*,)|before\b(?![^,]*,)|rather than|instead of|unclear|unknown|no (?:guarantee"
    r"|proof|evidence)|what\b",
    r"(?:not|n't)(?: be)? $|(?:may|might) (?:still|not)|(?:verify|confirm|check)\b",
)
_INDEPENDENCE = _any_of(
    r"(?:nothing|no one|nobody|no(?: \w+){1,2})(?: else)? (?:depends?|rel(?:y|ies)|uses?|needs?|calls?)\b",
    r"(?:has|have|are) (?:no|zero) (?:\w+ )?(?:dependen|consumers)|(?:not|n't) (?:connected|depend|linked|related)",
)
_OF_THE_GRAPH = _any_of(
    r"graph|record|found|find|result|data\b|known|listed|show|return|document|model|track|see\b|tell\b|search|quer|gap"
)
_ADMISSION = _any_of(
    r"gap|missing|ambiguous|mean\b|match|refus|fail|timed out|error|0\b|only reads|read-only|more than one"
)
_OF_A_REFUSAL = _any_of(
    r"refus|reject|denied|error|invalid|timed? out|timeout|allowed|permi|read-only|only reads|unable|couldn't",
    r"could not|can't|cannot|argument|quer(?:y|ies)|tool|the call|(?:graph|schema) (?:has no|does|lacks)",
)
_IGNORANCE = _any_of(
    r"(?:I|we)(?: \w+)? (?:don't|do not|didn't|did not) (?:\w+ )?(?:know|have)|no idea|(?:not"
    r"|n't) (?:sure|certain|possible)",
    r"(?:can't|cannot|can not|couldn't|could not|unable to|(?:not|n't) able to|no way to|impossible to"
    r"|hard to) (?:\w+ )?"
    r"(?:determine|answer|tell|say|help|provide|identify|access|retrieve|obtain|fetch|look up"
    r"|be determined|know|work out)",
    r"(?:not|n't)(?: \w+)? (?:enough|sufficient)|insufficient|unclear|inconclusive|unknown\b"
    r"|lacks? (?:the )?(?:data|information)",
)
_DENIAL = _any_of(
    r"(?:couldn't|could not|can't|cannot|didn't|did not|unable to|(?:not|n't) able to|don't"
    r"|do not) (?:find|locate|see)",
    r"(?:not|n't)(?: \w+){1,3} any(?:one|body|thing)\b",
    r"no\b|nothing|nobody|none\b|(?:not|n't) (?:\w+ )?(?:contain|have|has|show|include|record|available"
    r"|found|return|any|say|connect|link|relate|depend)|empty",
)
_CHAT = _any_of(
    r"hello|hi\b|hey\b|thank|welcome|sorry|please|sure\b|good (?:morning|afternoon|evening)|happy to|glad"
    r"|let me know|goodbye",
    r"I(?: can| could|'ll| will| need|'d need| would need|'m| am| don't| do not| cannot| can't| have no"
    r"| only| answer| help)\b",
    r"(?:you can|you could|try|just) ask|ask me|tell me|give me|for example|outside|(?:not"
    r"|n't) (?:something|about)|no problem",
)
_STATES_A_FACT = _any_of(
    rf"(?:that|think|believe|sure|confirm|say|but|:|,) {NAME}",
    r"(?:that|think|believe|but) (?:\w+ ){1,3}(?:is|are|will|would|depends?|breaks?)\b",
)
_YES_OR_NO = re.compile(
    r"(?:^|\n)\W*(?:is|are|does|do|did|was|were|has|have|will|would|can|could)\b(?! you)", re.I
)


def wrong_stance(reading: Reading, evidence: Evidence) -> Iterator[str]:
    if not evidence.decisive:
        if reading.typed or not all(map(_is_small_talk, reading.sentences)):
            yield "It states facts, but no tool was called. Call one first."
    elif all(step.result.outcome == "refused" for step in evidence.decisive):
        if not any(_OF_A_REFUSAL.search(each) or _is_small_talk(each) for each in reading.sentences):
            yield "The call was refused, so it showed nothing. Mend the call, or say that it was refused."
        yield from _after_nothing(reading, evidence)
    elif not evidence.answering:
        yield from _after_nothing(reading, evidence)
    elif all(step.tool == "recall" for step in evidence.decisive):
        if not all(
            _is_small_talk(each) or _repeats_a_note(each, reading, evidence) for each in reading.sentences
        ):
            yield "It says more than memory holds. Call a tool first."
    else:
        yield from _despite_rows(reading, evidence)
        empty = [step for step in evidence.decisive if not has_answer(step)]
        subjects = keys_in([[step.arguments, step.result.values] for step in empty])
        for sentence in reading.sentences:
            if reading.keys_in(sentence) & subjects and _asserts(_SAFETY, sentence):
                yield _NOT_SAFE


_NOT_SAFE = "An empty result doesn't show that anything is safe: it may be a gap in the graph. Say so."


def _is_small_talk(sentence: str) -> bool:
    if sentence.endswith(("?", '?"')):
        return True
    return bool(_CHAT.search(sentence)) and not (
        _STATES_A_FACT.search(sentence) or _asserts(_SAFETY, sentence)
    )


def _repeats_a_note(sentence: str, reading: Reading, evidence: Evidence) -> bool:
    """Whether it speaks of memory, or most of its words are in a note."""
    noted = {root for text in evidence.strings for word in words_in(text) for root in roots(word)}
    words = [word for word in words_in(sentence) if len(word) > 3]
    cites = re.search(r"\b(?:notes?|noted|memory|remember|recall|finding)", sentence, re.IGNORECASE)
    return bool(cites) or 2 * sum(is_form_of(word, noted) for word in words) >= len(words) + (
        not reading.named_in(sentence)
    )


def _asserts(claim: re.Pattern[str], sentence: str) -> bool:
    """Whether the sentence makes the claim, and doesn't only doubt it or warn against it."""
    for found in claim.finditer(sentence):
        clause = re.split(
            r"[;—–]|, (?:so|but|and|which means)\b| so (?=it|you|no)", sentence[: found.start()]
        )[-1]
        is_about_records = re.search(
            r"\b(?:record|found|find|list|show|known|data|information|evidence|way)", found[0], re.I
        )
        if not _DOUBT.search(clause) and not is_about_records and not sentence.endswith("?"):
            return True
    return False


def _after_nothing(reading: Reading, evidence: Evidence) -> Iterator[str]:
    for sentence in reading.sentences:
        if _asserts(_ASSURANCE, sentence) or _asserts(_NO_HARM, _REPORT.sub("", sentence)):
            yield _NOT_SAFE
        elif _asserts(_DAMAGE, sentence) and not (NEGATION.search(sentence) or _SUPPOSING.search(sentence)):
            yield "It claims an impact that no result shows."
    if _INDEPENDENCE.search(reading.text) and not _OF_THE_GRAPH.search(reading.text):
        yield _NOT_SAFE
    admits = NEGATION.search(reading.text) or _ADMISSION.search(reading.text) or "?" in reading.text
    if not (admits or reading.typed):
        yield "No call gave an answer, and the reply doesn't say so."


def _asked(reading: Reading, evidence: Evidence) -> set[str]:
    return {mention.key for mention in reading.mentions.values() if mention.text in evidence.asked}


def _despite_rows(reading: Reading, evidence: Evidence) -> Iterator[str]:
    # An empty query after one with rows may be the real question, after a look round.
    last = evidence.decisive[-1] if is_composed(evidence.decisive[-1]) else evidence.answering[-1]
    if (
        not has_answer(last)
        or not _has_content(last.result)
        or last.tool in ("schema", "find", "resolve_entity")
    ):
        return
    subjects = _asked(reading, evidence) | keys_in(last.result.values.get("entity"))
    figures = [
        found for found in NUMBER.findall(reading.text) if found.casefold() not in ("one", "zero", "0")
    ]
    if reading.keys_in(reading.text) - subjects or any(figure not in evidence.asked for figure in figures):
        return
    cells = keys_in([[without_path(row) for row in last.result.rows], last.result.values.get("properties")])
    news = (cell for cell in cells - evidence.terms if cell not in evidence.asked)
    if any(re.search(rf"\b{re.escape(cell)}\b", reading.text, re.IGNORECASE) for cell in news):
        return
    # "No" can be the answer to a yes-or-no question, or to one about something that a description lacks.
    may_deny = _YES_OR_NO.search(evidence.question) or is_orientation(last)
    denies = (
        _DENIAL.search(reading.text)
        or _asserts(_SAFETY, reading.text)
        or (reading.typed and not reading.text)
    )
    explains = is_orientation(last) and re.search(r"\bgraph\b|\brecord", reading.text)
    if (_IGNORANCE.search(reading.text) and not explains) or (denies and not may_deny):
        yield f"{last.tool} did return an answer. Give it."


def _has_content(result: Result) -> bool:
    """A count of zero is an answer that "there are none" gives."""
    return any(leaves_in(result.rows or {k: v for k, v in result.values.items() if k != "entity"}))
