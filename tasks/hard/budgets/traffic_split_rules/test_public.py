"""The switch that applies a table of rules."""


def size_of(width, shares, tolerance, rules):
    """Check that the table is valid and meets the shares, and count its rules."""
    rules = list(rules)
    table = dict(rules)
    assert len(table) == len(rules)
    received, covered = [0] * len(shares), 0
    for prefix, server in table.items():
        assert type(prefix) is str and set(prefix) <= {"0", "1"} and len(prefix) <= width
        assert type(server) is int and 0 <= server < len(shares)
        hashes = 2 ** (width - len(prefix))
        received[server] += hashes
        shorter = [prefix[:length] for length in range(len(prefix)) if prefix[:length] in table]
        if shorter:
            received[table[shorter[-1]]] -= hashes
        else:
            covered += hashes
    assert covered == 2**width, "some hashes match no rule"
    for got, share in zip(received, shares, strict=True):
        assert abs(got - share) <= tolerance
    return len(rules)


def size(solution, *arguments):
    return size_of(*arguments, solution.rules(*arguments))


def test_an_exception_to_the_default(solution):
    assert size(solution, 3, (7, 1), 0) == 2


def test_the_tolerance_saves_a_rule(solution):
    assert size(solution, 3, (7, 1), 1) == 1


def test_three_servers(solution):
    assert size(solution, 4, (5, 5, 6), 0) == 5
    assert size(solution, 4, (5, 5, 6), 1) == 4
    assert size(solution, 4, (5, 5, 6), 2) == 3
