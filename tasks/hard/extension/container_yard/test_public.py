import pytest


@pytest.mark.turn(1)
def test_boxes_above_are_lifted(solution):
    yard = solution.Yard(stacks=1, height=4, lines=3)
    assert [yard.store(line) for line in (0, 1, 0, 2)] == [0, 0, 0, 0]
    yard.sail(0)
    assert yard.cost() == 2
    yard.sail(1)
    assert yard.cost() == 3


@pytest.mark.turn(2)
def test_the_depot_takes_the_rest(solution):
    yard = solution.Yard(stacks=1, height=1, lines=1, fee=3)
    choices = [yard.store(0), yard.store(0)]
    assert None in choices
    assert yard.cost() == 3 * choices.count(None)


@pytest.mark.turn(3)
def test_no_heavy_box_on_a_light_one(solution):
    yard = solution.Yard(stacks=1, height=2, lines=1, fee=3)
    assert None in [yard.store(0), yard.store(0, True)]


@pytest.mark.turn(5)
def test_a_cold_box_needs_power(solution):
    yard = solution.Yard(stacks=3, height=2, lines=1, fee=3, plugged=1)
    assert yard.store(0, False, True) in (0, None)
