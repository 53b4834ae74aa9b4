import pytest


@pytest.mark.turn(1)
def test_a_crate_rests_on_another(solution):
    deck = solution.Deck(lanes=2)
    lane, turns = deck.load(("#",))
    assert lane in (0, 1)
    assert turns in range(4)
    assert deck.load(("##", "##"))[0] == 0
    assert deck.waste() == 1


@pytest.mark.turn(2)
def test_a_sealed_cell_is_waste(solution):
    deck = solution.Deck(lanes=3)
    deck.load(("###", "#.#", "###"))
    assert deck.waste() == 1


@pytest.mark.turn(3)
def test_timber(solution):
    deck = solution.Deck(lanes=4, reach=1)
    deck.load(("###", "###", "###"))
    assert deck.waste() == 2


@pytest.mark.turn(5)
def test_either_shape_is_loaded(solution):
    deck = solution.Deck(lanes=3, parked=("###", "#.#", "###"))
    _, _, swap = deck.load(("#",))
    assert deck.waste() == (1 if swap else 0)
