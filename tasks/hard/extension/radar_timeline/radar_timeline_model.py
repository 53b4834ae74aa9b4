"""The workloads of the spec, and a judge that follows its rules."""

from random import Random


def draw(seed, mix):
    return Random(seed).choices(list(mix), list(mix.values()), k=5000)


def search(seed):
    mix = {
        (("#..#",), ("#...#",)): 3,
        (("##..#",), ("##....#",)): 3,
        (("##...##",), ("##.....##",)): 2,
        (("#.#..#",),): 2,
        (("###...##",), ("##..###",)): 2,
        (("#.....#",),): 2,
        (("#.##",),): 1,
    }
    return {"antennas": 1, "horizon": 24}, draw(seed, mix)


def tracking(seed):
    mix = {
        (("##..#",), ("##.#",)): 3,
        (("#..#", "#..."), ("#...#", "#....")): 3,
        (("##..", "...#"),): 2,
        (("###..##",), ("##..###",)): 2,
        (("#.#", "#.#"), ("#..#", "#..#")): 2,
        (("#...##",), ("#..##",)): 2,
        (("##", "##"),): 1,
        (("#.#",),): 2,
    }
    return {"antennas": 2, "horizon": 15}, draw(seed, mix)


def imaging(seed):
    mix = {
        (("##..##",),): 3,
        (("##..#", "##..."),): 3,
        (("#..##", "#..##"),): 2,
        (("###.#",),): 2,
        (("##...", "...##"),): 2,
        (("#.#.#",),): 2,
        (("#..#", "#..#"),): 2,
        (("###", "#.."),): 1,
    }
    return {"antennas": 2, "horizon": 12, "parked": (("##..##",),)}, draw(seed, mix)


def play(solution, settings, dwells, watch=False):
    """Book the dwells, check each answer, and return the lost slots."""
    timeline, antennas, busy, end, floor = (
        solution.Timeline(**settings),
        settings["antennas"],
        set(),
        0,
        0,
    )
    parked, horizon = settings.get("parked"), settings.get("horizon")

    def compare():
        lost = antennas * floor - sum(tick < floor for _, tick in busy)
        assert timeline.end() == end
        assert not horizon or timeline.lost() == lost
        return lost

    for offered in dwells:
        mode, flipped, antenna, start, *swap = timeline.book(offered)
        assert len(swap) == (parked is not None)
        dwell, parked = (parked, offered) if any(swap) else (offered, parked)
        assert mode in range(len(dwell))
        rows = dwell[mode][::-1] if flipped else dwell[mode]
        assert antenna in range(antennas - len(rows) + 1)
        assert isinstance(start, int)
        assert start >= floor, f"tick {start} is closed"
        slots = [
            (antenna + a, start + t)
            for a, row in enumerate(rows)
            for t, cell in enumerate(row)
            if cell == "#"
        ]
        assert busy.isdisjoint(slots), (
            f"{rows} at antenna {antenna} and tick {start} takes a busy slot"
        )
        busy.update(slots)
        end = max(end, start + len(rows[0]))
        floor = max(0, end - horizon) if horizon else 0
        if watch:
            compare()
    return compare()


def small_case(rng, turn):
    """Draw settings and dwells that use only the rules up to a turn."""
    antennas = 1 if turn < 2 else rng.randint(1, 4)

    def mode():
        high, ticks = rng.randint(1, antennas), rng.randint(1, 9)
        while True:
            rows = tuple("".join(rng.choice("#..") for _ in range(ticks)) for _ in range(high))
            columns = list(zip(*rows, strict=True))
            if all("#" in line for line in (*rows, columns[0], columns[-1])):
                return rows

    def dwell():
        return tuple(mode() for _ in range(rng.randint(1, 3)))

    settings = {"antennas": antennas}
    if turn >= 3 and rng.random() < 0.8:
        settings["horizon"] = rng.randint(9, 24)
    if turn >= 5:
        settings["parked"] = dwell()
    return settings, [dwell() for _ in range(rng.randint(1, 14))]
