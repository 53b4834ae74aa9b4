import random

GLYPHS = [(2, 9), (3, 4), (3, 8), (4, 6), (4, 9), (5, 5), (5, 7), (6, 7), (7, 10), (6, 11)]


def play(seed, atlas_class, length):
    """Place `length` glyphs. Return the cells of the used rows that no glyph covers."""
    rng, atlas = random.Random(seed), atlas_class()
    tops, covered = [0] * 21, 0
    for width, height in rng.choices(GLYPHS, [2, 2, 2, 3, 2, 2, 3, 2, 1, 1], k=length):
        x, turned = atlas.place(width, height)
        if turned:
            width, height = height, width
        assert type(x) is int and 0 <= x <= 21 - width
        tops[x : x + width] = [max(tops[x : x + width]) + height] * width
        covered += width * height
    return 21 * max(tops) - covered


def test_the_shortest_run_keeps_the_rules(solution):
    play(0, solution.Atlas, 1)


def test_a_longer_run_keeps_the_rules(solution):
    play(0, solution.Atlas, 120)


def test_another_seed_keeps_the_rules(solution):
    play(1, solution.Atlas, 60)
