import pytest


@pytest.mark.turn(1)
def test_far_apart(solution):
    commands = solution.route([(0, 1), (1, 2), (2, 3)], [("h", 0), ("cx", 0, 3)])
    assert [command for command in commands if command[0] == "gate"] == [("gate", 0), ("gate", 1)]
    assert any(command[0] == "swap" for command in commands)


@pytest.mark.turn(2)
def test_roles_that_differ(solution):
    commands = solution.route([(0, 1), (1, 2)], [("cz", 0, 2), ("z", 1), ("cx", 0, 1)])
    assert commands.index(("gate", 1)) < commands.index(("gate", 2))


@pytest.mark.turn(3)
def test_cheap_swap(solution):
    commands = solution.route([(0, 1), (1, 2)], [("cx", 0, 1), ("cx", 1, 2), ("cx", 0, 2)])
    assert [command[0] for command in commands].count("swap") == 1
