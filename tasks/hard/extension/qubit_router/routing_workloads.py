from random import Random


def chip(rows, columns, rung):
    """Return the links of a lattice that keeps one in `rung` of its upright links."""
    sites = range(rows * columns)
    links = [(s, s + 1) for s in sites if (s + 1) % columns]
    return links + [
        (s, s + columns) for s in sites[:-columns] if sum(divmod(s, columns)) % rung == 0
    ]


def arithmetic(rng):
    gates = []
    for _ in range(260):
        a, b, c = rng.sample(range(20), 3)
        gates += rng.choice(
            [[("cx", a, b), ("cx", b, c), ("cx", a, c)], [("cx", a, b), ("cx", a, c)]]
        )
    return gates


def ising(rng):
    gates = []
    for _ in range(14):
        pairs = {tuple(sorted(rng.sample(range(24), 2))) for _ in range(48)}
        gates += [("cz", a, b) for a, b in sorted(pairs)] + [("h", q) for q in range(24)]
    return gates


def clusters(rng):
    gates, order = [], rng.sample(range(18), 18)
    for _ in range(1000):
        if rng.random() < 0.08:
            order.insert(rng.randrange(18), order.pop(rng.randrange(18)))
        i = rng.randrange(18)
        gates.append(("cx", order[i], order[(i + rng.choice([-3, -2, -1, 1, 2, 3])) % 18]))
    return gates


def workload(name, seed):
    """Return the arguments of each call."""
    rng = Random(seed)
    links, circuit = {
        "arithmetic": (chip(4, 5, 1), arithmetic),
        "ising": (chip(4, 6, 2), ising),
        "clusters": (chip(2, 9, 2), clusters),
    }[name]
    return [(links, circuit(rng)) for _ in range(7)]
