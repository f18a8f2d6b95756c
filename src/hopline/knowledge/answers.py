"""Keeps what was asked as an episode, and a grounded answer as a finding."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from datetime import timedelta

from hopline.core.names import NodeRef
from hopline.core.phrases import listed
from hopline.core.results import Answer, Result, Step
from hopline.knowledge.entity_lookup import EdgeIds, mentions
from hopline.knowledge.kinds import MemoryKind
from hopline.knowledge.memory_records import KeptAnswer, Memory, RememberedCall
from hopline.knowledge.record_models import digest, new_id, until_settled
from hopline.knowledge.rights import fingerprint
from hopline.knowledge.support import gather
from hopline.traversal.view import View, unfiltered_records

_MOST_NAMED = 8
_LONGEST_QUESTION = 2_000
_MOST_EDGES = 200


def named_in(view: View, question: str) -> list[NodeRef]:
    """The first few entities that a question names, or may name."""
    named: dict[str, NodeRef] = {}
    for nodes in mentions(view, question[:_LONGEST_QUESTION]).values():
        refs = sorted((entity.ref for entity in view.entities(nodes)), key=lambda ref: ref.id)
        named.update((ref.id, ref) for ref in refs)
    return list(named.values())[:_MOST_NAMED]


def question_key(question: str, model: str | None, pack: str | None, tools: Collection[str] | None) -> str:
    # Letter case stays, since it can tell two entities apart.
    return digest([question.rstrip("?. \n").split(), model, pack, None if tools is None else sorted(tools)])


def result_digest(result: Result) -> str:
    return digest(result.model_dump(mode="json", exclude={"elapsed_ms", "graph_version", "loaded_at"}))


def proof_of(view: View, asked: str, notes: str, steps: Iterable[Step]) -> KeptAnswer:
    calls = [
        RememberedCall(tool=s.tool, arguments=s.arguments, result=result_digest(s.result)) for s in steps
    ]
    return KeptAnswer(asked=asked, notes=notes, access=fingerprint(view.caller.access), calls=calls)


def keep(view: View, question: str, answer: Answer, proof: KeptAnswer | None, days: float) -> None:
    """Stores the episode and, given its proof, the finding, which supersedes an earlier answer to the question."""
    question = question[:_LONGEST_QUESTION]
    about = next(iter(named_in(view, question)), None)

    def drafted(kind: MemoryKind, text: str, links: Iterable[EdgeIds] = ()) -> Memory:
        return Memory(
            id=new_id("m"),
            kind=kind,
            text=text,
            entity=about and about.id,
            entity_name=about and about.name,
            owner=view.caller.name,
            at=view.now,
            expires=view.now + timedelta(days=days),
            origin="answer",
            run=view.caller.run,
            support=gather(view, f"{question}\n{text}", [about.id] if about else [], links),
        )

    def attempt() -> None:
        tools = listed(list(dict.fromkeys(step.tool for step in answer.steps))) or "no tool"
        put = [drafted("episode", f"Asked “{question}”. Called {tools}. Outcome: {answer.outcome}.")]
        filed = Memory.read(unfiltered_records(view), subjects=[put[0].filed_under])
        mine = [each for each in filed if each.origin == "answer" and each.owner == view.caller.name]
        lapsed = {each.id: each for each in mine if each.expires and each.expires <= view.now}
        if proof:
            finding = drafted("finding", answer.text, _links(answer.steps))
            finding.answer, finding.evidence = proof, [question]
            for old in mine:
                if (
                    old.answer
                    and old.answer.asked == proof.asked
                    and not (old.superseded_by or old.id in lapsed)
                ):
                    old.superseded_by, finding.supersedes = finding.id, old.id
                    put.append(old)
            put.append(finding)
        unfiltered_records(view).write(
            [each.record() for each in put], [each.record() for each in lapsed.values()]
        )

    until_settled(attempt)


def _links(steps: Iterable[Step]) -> list[EdgeIds]:
    paths = (row.get("path") for step in steps for row in step.result.rows)
    # A Cypher query can give anything in a column called path.
    hops = (hop for path in paths if isinstance(path, list) for hop in path if isinstance(hop, dict))
    links = (tuple(hop.get(name) for name in ("source_id", "type", "target_id")) for hop in hops)
    whole = (EdgeIds(*map(str, link)) for link in links if all(link))
    return list(dict.fromkeys(whole))[:_MOST_EDGES]
