"""The workloads of the spec, and a judge that follows its rules."""

from random import Random


def draw(seed, mix):
    return Random(seed).choices(list(mix), list(mix.values()), k=4000)


def training(seed):
    mix = {
        ((1, 2, 3),): 3,
        ((1, 2, 2),): 3,
        ((2, 2, 2),): 3,
        ((2, 2, 1),): 2,
        ((1, 3, 2),): 2,
        ((2, 3, 1),): 1,
        ((1, 3, 1),): 2,
        ((1, 1, 4),): 2,
        ((1, 1, 3),): 2,
    }
    return {"rows": 3, "columns": 4, "horizon": 7}, draw(seed, mix)


def elastic(seed):
    mix = {
        ((2, 2, 3), (2, 3, 2)): 3,
        ((1, 3, 2), (1, 2, 3)): 3,
        ((1, 1, 4), (1, 2, 2)): 2,
        ((2, 2, 2), (1, 2, 4)): 2,
        ((2, 3, 1), (1, 3, 2)): 2,
        ((3, 3, 1), (1, 3, 3)): 1,
        ((1, 1, 5),): 1,
    }
    return {"rows": 3, "columns": 4, "horizon": 6}, draw(seed, mix)


def nightly(seed):
    mix = {
        ((2, 2, 2),): 3,
        ((2, 2, 3),): 2,
        ((2, 3, 1),): 2,
        ((1, 3, 2),): 2,
        ((1, 2, 4),): 2,
        ((1, 3, 3),): 2,
        ((1, 2, 3),): 3,
        ((1, 1, 5),): 1,
    }
    return {"rows": 3, "columns": 4, "horizon": 6, "parked": ((2, 2, 2),)}, draw(seed, mix)


def play(solution, settings, jobs, watch=False):
    """Submit the jobs, check each answer, and return the idle node-ticks."""
    scheduler, rows, columns = solution.Scheduler(**settings), settings["rows"], settings["columns"]
    parked, horizon, free, work = (
        settings.get("parked"),
        settings.get("horizon"),
        [0] * (rows * columns),
        0,
    )
    for offered in jobs:
        row, column, high, wide, ticks, *swap = scheduler.submit(offered)
        assert len(swap) == (parked is not None)
        job, parked = (parked, offered) if any(swap) else (offered, parked)
        assert (high, wide, ticks) in job or (wide, high, ticks) in job, (
            f"{high, wide, ticks} is no form of {job}"
        )
        assert row in range(rows - high + 1)
        assert column in range(columns - wide + 1)
        nodes = [
            (row + down) * columns + column + right for down in range(high) for right in range(wide)
        ]
        end = max([free[node] for node in nodes]) + ticks
        for node in nodes:
            free[node] = end
        work += len(nodes) * ticks
        if horizon:
            floor = max(free) - horizon
            free = [time if time > floor else floor for time in free]
        if watch:
            assert scheduler.idle() == sum(free) - work
    assert scheduler.idle() == sum(free) - work
    return sum(free) - work


def small_case(rng, turn):
    """Draw settings and jobs that use only the rules up to a turn."""
    rows, columns = rng.randint(1, 5), rng.randint(1, 5)

    def form():
        sides = [rng.randint(1, rows), rng.randint(1, columns)]
        rng.shuffle(sides)
        return (*sides, rng.randint(1, 9))

    def job():
        return tuple(form() for _ in range(1 if turn < 2 else rng.randint(1, 3)))

    settings = {"rows": rows, "columns": columns}
    if turn >= 3 and rng.random() < 0.8:
        settings["horizon"] = rng.randint(1, 12)
    if turn >= 5:
        settings["parked"] = job()
    return settings, [job() for _ in range(rng.randint(1, 16))]
