"""The decoder, and small meshes of every kind that the spec allows."""

from collections import Counter, deque

from mesh_workloads import mesh

BYTES = {"load": 4, "draw": 3, "left": 1, "right": 1, "paint": 3}


def upright(a, b, c):
    return min((a, b, c), (b, c, a), (c, a, b))


def waste(solution, triangles, *options):
    """Decode the solution's commands, check the picture, and return the bytes above the floor."""
    size, paints = (*options, None, None)[:2]
    commands = solution.encode(list(triangles), *options)
    window, drawn, paint, last, spent = deque(maxlen=size), Counter(), 0, None, 0
    for name, *operands in commands:
        assert name in BYTES, f"{name!r} is no command"
        assert len(operands) == (3 if name == "draw" else 1)
        spent += BYTES[name]
        if name == "load":
            window.append(operands[0])
        elif name == "paint":
            paint = operands[0]
        else:
            assert all(v in window for v in operands), f"{name} {operands} is not in the window"
            if name != "draw":
                assert last, "a strip cannot begin the stream"
                a, b, c = last
                operands = (a, c, *operands) if name == "left" else (c, b, *operands)
            last = operands
            drawn[upright(*last), paint] += 1
    colours = paints or [0] * len(triangles)
    assert drawn == Counter((upright(*t), p) for t, p in zip(triangles, colours, strict=True))
    return spent - len(triangles) - 4 * len({v for t in triangles for v in t})


def small_case(rng, turn):
    if rng.random() < 0.5:
        triangles, _ = mesh(rng, rng.randint(2, 6), rng.randrange(30), rng.randrange(3), 1)
        triangles += [t[:: rng.choice([1, -1])] for t in triangles if rng.random() < 0.1]
    else:
        names = rng.sample(range(10**6), rng.randint(3, 9))
        triangles = [tuple(rng.sample(names, 3)) for _ in range(rng.randrange(25))]
    paints = [rng.choice([0, 1, 7]) for _ in triangles]
    return (triangles, rng.choice([None, 3, 3, 4, 5, 10, 24]), paints)[: (1, 2, 2, 3)[turn - 1]]
