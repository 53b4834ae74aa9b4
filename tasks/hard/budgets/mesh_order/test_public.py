import random


def make_mesh(rng, side):
    """Return the triangles of a square grid after many random edge flips, with a few holes."""
    apex, degree = {}, [0] * (side + 1) ** 2

    def add(a, b, c):
        apex.update({(a, b): c, (b, c): a, (c, a): b})

    for a in [y * (side + 1) + x for y in range(side) for x in range(side)]:
        add(a, a + 1, a + side + 2)
        add(a, a + side + 2, a + side + 1)
    for a, _ in apex:
        degree[a] += 1
    for _ in range(2):
        for a, b in rng.sample(sorted(apex), len(apex) // 2):
            c, d = apex.get((a, b)), apex.get((b, a))
            if c is None or d is None or (c, d) in apex or (d, c) in apex:
                continue
            if min(degree[a], degree[b]) > 3 and max(degree[c], degree[d]) < 9:
                del apex[a, b], apex[b, a]
                add(a, d, c)
                add(b, c, d)
                for vertex, change in ((a, -1), (b, -1), (c, 1), (d, 1)):
                    degree[vertex] += change
    names = rng.sample(range(len(degree)), len(degree))
    triangles = [(names[a], names[b], names[c]) for (a, b), c in apex.items() if a < min(b, c)]
    return tuple(rng.sample(triangles, len(triangles) - len(triangles) // 25))


def play(seed, order_triangles, length):
    """Draw a mesh of `length` by `length` cells. Return how often a vertex was shaded again."""
    mesh = make_mesh(random.Random(seed), length)
    drawn = [tuple(triangle) for triangle in order_triangles(mesh)]
    assert sorted(map(sorted, drawn)) == sorted(map(sorted, mesh))
    shaded = []
    for triangle in drawn:
        for vertex in triangle:
            if vertex not in shaded[-9:]:
                shaded.append(vertex)
    return len(shaded) - len(set(shaded))


def test_the_shortest_run_keeps_the_rules(solution):
    play(0, solution.order_triangles, 1)


def test_a_longer_run_keeps_the_rules(solution):
    play(0, solution.order_triangles, 6)


def test_another_seed_keeps_the_rules(solution):
    play(1, solution.order_triangles, 3)
