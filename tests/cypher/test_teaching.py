from hopline.core.schema import KindSummary, Schema, Triple
from hopline.cypher.model_guide import labels_to_teach, lesson


def test_a_large_schema_is_taught_briefly_and_around_the_question():
    properties = {f"field{number}": "text" for number in range(50)}
    labels = {f"Kind{number}": KindSummary(1000 - number, properties) for number in range(300)}
    labels["Invoice"] = KindSummary(1, {**properties, "overdue_days": "number"})
    triples = {Triple(label, "NEXT", "Kind0"): KindSummary(1) for label in labels}
    schema, question = Schema(labels, triples), "Which invoices have the highest overdue days?"

    text = lesson(schema, "ladybug", {label: {} for label in labels_to_teach(schema, question)}, question)

    assert len(text) < 8_000
    assert "(:Invoice {overdue_days: number," in text
    assert "285 more labels" in text
    assert "Examples:\nQ: Which Invoice has the highest or lowest overdue_days?" in text
