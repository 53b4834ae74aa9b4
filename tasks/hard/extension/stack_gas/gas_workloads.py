from random import Random


def rounds(rng, add):
    words = list(range(24))
    for _ in range(14):
        old, words = words, []
        for i in range(24):
            a, b, c = (old[(i + step) % 24] for step in rng.sample([-2, -1, 1, 2], 3))
            words.append(add(add(old[i], a), add(b, c)))


def layers(rng, add):
    row = list(range(32))
    for _ in range(32):
        row = [add(row[i], row[(i + rng.choice([-3, -1, 1, 1, 2])) % 32]) for i in range(32)]


def formulas(rng, add):
    def formula(size):
        if size == 0:
            return known[-1 - min(int(rng.expovariate(1 / 14)), len(known) - 1)]
        left = rng.randrange(size)
        return add(formula(left), formula(size - 1 - left))

    known = list(range(16))
    for _ in range(450):
        known.append(formula(rng.choice([1, 1, 1, 2, 2, 3, 6])))


def function(rng, arguments, shape):
    """Return the steps, shuffled within each depth, and the results, which no step uses."""
    steps, depths = {}, [0] * arguments

    def add(a, b):
        if frozenset((a, b)) not in steps:
            steps[frozenset((a, b))] = len(depths), a, b
            depths.append(1 + max(depths[a], depths[b]))
        return steps[frozenset((a, b))][0]

    shape(rng, add)
    order = sorted(steps.values(), key=lambda step: (depths[step[0]], rng.random()))
    new = {
        old: index for index, old in enumerate([*range(arguments), *(step[0] for step in order)])
    }
    used = {n for _, a, b in order for n in (a, b)}
    shuffled = [(rng.choice(["add", "sub", "mul"]), new[a], new[b]) for _, a, b in order]
    return shuffled, [new[n] for n, _, _ in order if n not in used]


def workload(name, seed):
    """Return the arguments of each call."""
    rng = Random(seed)
    arguments, shape = {"rounds": (24, rounds), "layers": (32, layers), "formulas": (16, formulas)}[
        name
    ]
    return [(arguments, *function(rng, arguments, shape)) for _ in range(14)]
