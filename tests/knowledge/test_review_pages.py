"""A page of proposals, or one of them, is read by index and says what the whole queue says."""

import sqlite3
from functools import partial
from operator import attrgetter

import pytest

from tests.support.graphs import edge, node, store


def with_proposals(where, count):
    """Each even proposal has a rival, since no service has two owners. All the odd ones share an end."""
    services = [node(f"s{number}") for number in range(count)]
    graph = store(
        where,
        [*services, node("Team:a")],
        [edge("web", "db"), edge("job", "db"), edge("web", "Team:b", "OWNED_BY")],
    )
    for number in range(count):
        for relation, target in (
            [("DEPENDS_ON", "db")] if number % 2 else [("OWNED_BY", "a"), ("OWNED_BY", "b")]
        ):
            graph.call(
                "propose_assertion", subject=f"s{number}", relation=relation, object=target, evidence="Seen"
            )
    return graph


def test_pages_hold_the_reports_of_the_whole_queue(engine_url):
    with with_proposals(engine_url, 6) as graph:
        review = graph.review()
        assert review.accept(review.proposals()[-1].id).outcome == "answered"
        review.reject(review.proposals()[2].id)
        for status, total in (("pending", 7), ("accepted", 1), ("rejected", 1), (None, 9)):
            whole = review.proposals(status)
            pages = [
                each
                for offset in range(0, 12, 3)
                for each in review.proposals(status, limit=3, offset=offset)
            ]
            assert len(whole) == total
            assert sorted(pages, key=attrgetter("id")) == sorted(whole, key=attrgetter("id"))
            assert whole == [review.show(each.id) for each in whole]
        assert sum(bool(each.rivals) for each in review.proposals()) == 5


@pytest.mark.parametrize("status", ["pending", None])
def test_the_work_for_a_page_does_not_grow_with_the_queue(tmp_path, monkeypatch, status):
    steps = []

    class Counting(sqlite3.Connection):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            self.set_progress_handler(lambda: steps.append(1), 10)

    def work(count):
        with with_proposals(tmp_path / str(count), count) as graph, monkeypatch.context() as patch:
            patch.setattr("hopline.engines.embedded.record.indexed_search._ROWS_AT_ONCE", 5)
            patch.setattr("hopline.knowledge.review_queue._CHECKED_AT_ONCE", 5)
            patch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Counting))
            steps.clear()
            assert len(graph.review().proposals(status, limit=7)) == 7
        return len(steps)

    assert work(60) < 1.3 * work(10)
