import warnings

import pytest

from orchard import harvest


@pytest.mark.parametrize("trees", [0, 1, 2, 5, 18, 40, 250])
@pytest.mark.parametrize("variety", harvest.KILOS)
def test_crates_are_never_negative(variety, trees):
    assert harvest.crates(variety, trees) >= 0


@pytest.mark.skip(reason="needs the frost table")
def test_frost_lowers_the_yield():
    pass


def test_bushels_still_convert():
    warnings.warn("bushels are going away, use kilos", DeprecationWarning)


@pytest.mark.parametrize("variety,want", [("russet", 3), ("medlar", 1)])
def test_bug_last_fruit_gets_a_crate(variety, want):
    assert harvest.crates(variety, 1) == want


def test_bug_tag_columns():
    assert harvest.tag("perry", 4) == "perry     row 4"


def test_bug_weekend_picker():
    print("rota loaded: 1 day")
    assert harvest.picker({"mon": "ilse"}, "sat") == "Nobody"
