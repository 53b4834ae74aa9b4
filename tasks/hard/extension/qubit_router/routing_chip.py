"""The chip, and small circuits of every kind that the spec allows."""

from collections import defaultdict

ROLES = {"cx": "zx", "cz": "zz", "z": "z", "x": "x", "h": "h"}


def check_order(gates, order):
    """On each qubit, the runs of gates of one role must follow each other."""
    assert sorted(order) == list(range(len(gates))), "each gate must run once"
    run_of, latest = {}, defaultdict(lambda: (0, "h"))
    for index, (name, *qubits) in enumerate(gates):
        for qubit, role in zip(qubits, ROLES[name], strict=True):
            run, before = latest[qubit]
            latest[qubit] = run + (role == "h" or role != before), role
            run_of[index, qubit] = latest[qubit][0]
    reached = defaultdict(int)
    for index in order:
        for qubit in gates[index][1:]:
            assert run_of[index, qubit] >= reached[qubit], f"the gate {index} runs too late"
            reached[qubit] = run_of[index, qubit]


def waste(solution, links, gates):
    """Check the solution's commands, and return their cost."""
    commands = solution.route(list(links), list(gates))
    check_order(gates, [command[1] for command in commands if command[0] == "gate"])
    adjacent = defaultdict(set)
    for a, b in links:
        adjacent[a].add(b)
        adjacent[b].add(a)
    site = {s: s for s in adjacent}
    qubit, latest, cost = dict(site), {}, 0
    for time, (name, *rest) in enumerate(commands):
        if name == "swap":
            a, b = sites = rest
            assert b in adjacent[a], f"no link joins {a} and {b}"
            cheap = a in latest and latest[a] == latest.get(b) and commands[latest[a]][0] == "gate"
            cost += 1 if cheap else 3
            qubit[a], qubit[b] = qubit[b], qubit[a]
            site[qubit[a]], site[qubit[b]] = a, b
        else:
            assert name == "gate", f"{name!r} is no command"
            sites = [site[q] for q in gates[rest[0]][1:]]
            if len(sites) == 2 and sites[1] not in adjacent[sites[0]]:
                assert adjacent[sites[0]] & adjacent[sites[1]], f"the gate {rest[0]} spans too far"
                cost += 3
        latest |= dict.fromkeys(sites, time)
    return cost


def small_case(rng, turn):
    size = rng.choice([2, 3, 5, 8, 12, 24])
    names = rng.sample(range(size), size)
    links = {(rng.randrange(max(s - 3, 0), s), s) for s in range(1, size)}
    links |= {tuple(sorted(rng.sample(range(size), 2))) for _ in range(rng.randrange(4))}
    kinds = ["cx", "cx", "h", *["cz", "cz", "z", "x"] * (turn >= 2)]
    gates = [
        (k, *rng.sample(names, len(ROLES[k]))) for k in rng.choices(kinds, k=rng.randrange(40))
    ]
    return [(names[a], names[b]) for a, b in sorted(links)], gates
