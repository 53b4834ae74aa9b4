from random import Random


def mixing(rng, add):
    words = [add("input", cell) for cell in range(48)]
    for _ in range(460):
        i = rng.randrange(48)
        a, b, c = (words[(i + step) % 48] for step in rng.sample([-3, -2, -1, 1, 2, 3], 3))
        words[i] = add("sub", add("mul", words[i], a), add("mul", b, c))
    return words


def stencil(rng, add):
    grid = [add("input", cell) for cell in range(100)]
    for _ in range(5):
        old, grid = grid, []
        for i in range(100):
            a, b, c = (old[(i + step) % 100] for step in rng.sample([1, -1, 10, -10], 3))
            grid.append(add("add", add("sub", old[i], a), add("mul", b, c)))
    return grid


def sparse(rng, add):
    vector = [add("input", cell) for cell in range(70)]
    for _ in range(3):
        old, vector = vector, []
        for i in range(70):
            total = old[i]
            for _ in range(rng.randint(2, 5)):
                a, b = (old[(i + round(rng.gauss(0, 4))) % 70] for _ in range(2))
                total = add("add", total, add("mul", a, b))
            vector.append(total)
    return vector


def block(rng, shape):
    """Return the nodes, shuffled within each depth, and the outputs."""
    nodes, depths = [], []

    def add(op, *operands):
        nodes.append((op, *operands))
        depths.append(0 if op == "input" else 1 + max(depths[n] for n in operands))
        return len(nodes) - 1

    results = shape(rng, add)
    order = sorted(range(len(nodes)), key=lambda n: (depths[n], rng.random()))
    new = {old: index for index, old in enumerate(order)}
    cells = rng.sample(range(1000), 2 * len(results))
    shuffled = [
        (op, cells.pop()) if op == "input" else (op, *(new[n] for n in operands))
        for op, *operands in (nodes[old] for old in order)
    ]
    return shuffled, {cell: new[n] for cell, n in sorted(zip(cells, results, strict=True))}


def workload(name, seed):
    """Return the arguments of each call."""
    rng = Random(seed)
    shape, registers = {"mixing": (mixing, 10), "stencil": (stencil, 20), "sparse": (sparse, 12)}[
        name
    ]
    return [(*block(rng, shape), registers, name != "stencil") for _ in range(9)]
