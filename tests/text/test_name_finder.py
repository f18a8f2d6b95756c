import pytest

from hopline.core.names import fold
from hopline.text.name_finder import find_names, plain_words

NAMES = [
    *("kafka", "cart", "cart db", "Chen Wei", "C++", "@types/node", "O'Brien", "Washington, D.C."),
    *("支付服务", "支付", "決済サービス", "결제", "ชำระเงิน", "भुगतान", "платежи", "Heat (1995)"),
]


def lookup(phrases):
    return [[name for name in NAMES if fold(name) == fold(phrase)] for phrase in phrases]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Is cart-db behind cart, or Kafka's queue?", ["cart-db", "cart", "Kafka"]),
        ("kafka-connect and kafka.internal are others", []),
        ("Ask chen wei or O'Brien in Washington, D.C.", ["chen wei", "O'Brien", "Washington, D.C."]),
        ("(C++), **@types/node** and Heat (1995).", ["C++", "@types/node", "Heat (1995)"]),
        ("cart->kafka, cart→kafka", ["cart", "kafka", "cart", "kafka"]),
        ("- cart\n- db", ["cart"]),
        ("支付服务依赖kafka。", ["支付服务", "kafka"]),
        ("決済サービスはkafkaに依存します", ["決済サービス", "kafka"]),
        ("결제는 kafka에 의존합니다", ["결제", "kafka"]),
        ("บริการชำระเงินใช้kafka", ["ชำระเงิน", "kafka"]),
        ("भुगतान सेवा, Платежи", ["भुगतान", "Платежи"]),
        ("", []),
    ],
)
def test_names_are_found_with_their_places(text, expected):
    found = find_names(text, lookup)
    assert [text[name.start : name.end] for name in found] == expected
    assert [name.written for name in found] == expected


def test_parts_of_words_and_overlapping_names_are_found_on_request():
    assert [name.written for name in find_names("der Kafka-Cluster", lookup, inside_words=True)] == ["Kafka"]
    assert [name.written for name in find_names("cart db", lookup, nested=True)] == ["cart db", "cart"]


def test_plain_words_split_at_marks_and_between_unspaced_characters():
    assert plain_words("Cart_db isn't 支付") == ["cart", "db", "isn", "t", "支", "付"]
