from random import Random


def mesh(rng, side, flips, holes, regions):
    """Return the triangles and the paints of a square patch."""
    apex = {}  # For each directed edge, the third corner of its triangle.

    def add(a, b, c):
        apex[a, b], apex[b, c], apex[c, a] = c, a, b

    def near(v, spot):
        return (v % side - spot[0]) ** 2 + (v // side - spot[1]) ** 2

    for a in range(side * (side - 1)):
        if a % side < side - 1:
            add(a, a + 1, a + side + 1)
            add(a, a + side + 1, a + side)
    for a, b in rng.choices(list(apex), k=flips):
        if (a, b) in apex and (b, a) in apex:
            c, d = apex[a, b], apex[b, a]
            if c != d and (c, d) not in apex and (d, c) not in apex:
                del apex[a, b], apex[b, a]
                add(c, a, d)
                add(d, b, c)
    spots = [(rng.randrange(side), rng.randrange(side)) for _ in range(holes + regions)]
    gone = {y * side + x for x, y in spots[:holes]}
    faces = [(a, b, c) for (a, b), c in apex.items() if a < min(b, c) and not gone & {a, b, c}]
    rng.shuffle(faces)
    paints = [min(range(regions), key=lambda r: near(f[0], spots[holes + r])) % 3 for f in faces]
    names = rng.sample(range(side * side), side * side)
    return [tuple(names[v] for v in face) for face in faces], paints


def workload(name, seed):
    """Return the arguments of each call."""
    rng = Random(seed)
    window, flips, holes, regions = {
        "terrain": (16, 700, 0, 1),
        "scan": (10, 2000, 40, 1),
        "painted": (24, 300, 10, 24),
    }[name]
    patches = [mesh(rng, 32, flips, holes, regions) for _ in range(7)]
    return [(triangles, window, paints) for triangles, paints in patches]
