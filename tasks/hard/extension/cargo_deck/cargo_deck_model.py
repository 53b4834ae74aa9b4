"""The workloads of the spec, and a judge that follows its rules."""

from functools import cache
from random import Random


def draw(seed, mix):
    return Random(seed).choices(list(mix), list(mix.values()), k=4000)


def crates(seed):
    mix = {
        ("##",): 2,
        ("###",): 2,
        ("##", "##"): 3,
        ("###", "###"): 3,
        ("####", "####"): 2,
        ("###", "###", "###"): 3,
        ("####",): 1,
        ("####", "####", "####"): 1,
    }
    return {"lanes": 9, "reach": 5}, draw(seed, mix)


def machines(seed):
    mix = {
        ("###", "#.."): 3,
        ("###", ".#."): 2,
        ("##.", ".##"): 2,
        ("###", "##."): 3,
        ("###", "#.#"): 2,
        ("####", "...#"): 2,
        ("###", "#..", "#.."): 2,
        (".##", "##.", ".#."): 1,
        ("##.", ".##", "..#"): 1,
        ("###", ".#.", ".#."): 1,
    }
    return {"lanes": 8, "reach": 6}, draw(seed, mix)


def mixed(seed):
    mix = {
        ("###", "###"): 3,
        ("###", "###", "###"): 2,
        (".#.", "###", ".#."): 2,
        ("###", "#.#"): 2,
        ("##.", ".#.", ".##"): 2,
        ("####", "#..."): 2,
        ("###", ".#.", ".#."): 2,
        ("####", ".##."): 2,
        ("##.", "###", ".##"): 1,
    }
    return {"lanes": 8, "reach": 6, "parked": ("###", "###")}, draw(seed, mix)


def play(solution, settings, shapes, watch=False):
    """Load the shapes, check each answer, and return the waste."""
    deck, ends, cells = solution.Deck(**settings), [0] * settings["lanes"], 0
    parked, reach = settings.get("parked"), settings.get("reach")
    for offered in shapes:
        lane, turns, *swap = deck.load(offered)
        assert len(swap) == (parked is not None)
        shape, parked = (parked, offered) if any(swap) else (offered, parked)
        assert turns in range(4)
        columns = columns_of(shape, turns)
        assert lane in range(len(ends) - len(columns) + 1), (
            f"{shape} with {turns} turns leaves the deck at lane {lane}"
        )
        front = max(ends[lane + at] - column.index("#") for at, column in enumerate(columns))
        for at, column in enumerate(columns):
            ends[lane + at] = front + column.rindex("#") + 1
            cells += column.count("#")
        if reach:
            floor = max(ends) - reach
            ends = [max(end, floor) for end in ends]
        if watch:
            assert deck.waste() == sum(ends) - cells
    assert deck.waste() == sum(ends) - cells
    return sum(ends) - cells


@cache
def columns_of(shape, turns):
    for _ in range(turns):
        shape = tuple("".join(column)[::-1] for column in zip(*shape, strict=True))
    return ["".join(column) for column in zip(*shape, strict=True)]


def small_case(rng, turn):
    """Draw settings and shapes that use only the rules up to a turn."""
    lanes = rng.randint(1, 12)

    def shape():
        long, wide = rng.randint(1, 6), rng.randint(1, min(lanes, 6))
        while True:
            rows = tuple(
                "".join("#" if turn < 2 or rng.random() < 0.6 else "." for _ in range(wide))
                for _ in range(long)
            )
            if all("#" in line for line in (*rows, *zip(*rows, strict=True))):
                return rows

    settings = {"lanes": lanes}
    if turn >= 3 and rng.random() < 0.8:
        settings["reach"] = rng.randint(1, 9)
    if turn >= 5:
        settings["parked"] = shape()
    return settings, [shape() for _ in range(rng.randint(1, 16))]
