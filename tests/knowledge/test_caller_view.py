"""A pack's function gets the records that its caller may read, and no others."""

from hopline.graph.internals import runtime_of
from tests.support.graphs import edge, store

GUEST = {"nodes": [{"where": {"name": {"ne": "vault"}}}], "edges": [{}], "tools": ["remember"]}


def test_records_are_filtered_inside_the_view(tmp_path):
    edges = [edge("web", "db"), edge("web", "vault")]
    with store(tmp_path, edges=edges, config={"principals": {"guest": GUEST}}) as graph:
        graph.call("remember", text="A private note", kind="finding", entity="db")
        graph.call("remember", text="A shared note", kind="finding", entity="db", scope="tenant")
        graph.call("remember", text="About a hidden node", kind="finding", entity="vault", scope="tenant")
        runtime_of(graph).toolbox("guest").call(
            "remember", {"text": "My own", "kind": "finding", "entity": "db"}
        )
        graph.call("create_task", title="Look at vault")
        graph.call("propose_assertion", subject="db", relation="DEPENDS_ON", object="web", evidence=["Seen"])

        def read(who, kind, field):
            return sorted(
                record.body[field] for record in runtime_of(graph).toolbox(who).view().records.read(kind)
            )

        assert read("guest", "memory", "text") == ["A shared note", "My own"]
        assert read("guest", "task", "title") == []
        assert (read("guest", "proposal", "relation"), read("guest", "source", "format")) == ([], [])
        assert (len(read(None, "memory", "text")), read(None, "proposal", "relation")) == (4, ["DEPENDS_ON"])
