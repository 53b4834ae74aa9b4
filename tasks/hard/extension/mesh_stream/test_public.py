import pytest


def drawn(commands):
    triangles = []
    for name, *rest in commands:
        if name == "draw":
            triangles.append(tuple(rest))
        elif name in ("left", "right"):
            a, b, c = triangles[-1]
            triangles.append((a, c, *rest) if name == "left" else (c, b, *rest))
    return sorted(min((a, b, c), (b, c, a), (c, a, b)) for a, b, c in triangles)


@pytest.mark.turn(1)
def test_one_triangle(solution):
    commands = solution.encode([(5, 6, 4)])
    assert {("load", 4), ("load", 5), ("load", 6)} <= set(commands)
    assert drawn(commands) == [(4, 5, 6)]


@pytest.mark.turn(2)
def test_small_window(solution):
    triangles = [(0, 1, 2), (0, 3, 6), (3, 4, 5)]
    assert drawn(solution.encode(triangles, 3)) == triangles


@pytest.mark.turn(4)
def test_paints(solution):
    assert ("paint", 5) in solution.encode([(0, 1, 2), (2, 1, 3)], 4, [5, 0])
