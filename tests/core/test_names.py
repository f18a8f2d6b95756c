"""Which names are offered for a misspelt one."""

from hopline.core.names import nearest


def test_three_letters_suggest_a_name_that_starts_with_them_and_not_one_that_merely_holds_them():
    names = ["apply deployment", "redis cart replica"]
    assert nearest("red", names, 3) == [1]
    assert nearest("ppl", names, 3) == []
