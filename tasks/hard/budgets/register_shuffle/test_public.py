"""The machine that runs a shuffle."""


def length_of(wanted, program):
    """Check that the program meets `wanted`, and count its instructions."""
    values = {register: register for register in range(len(wanted))}
    count = 0
    for kind, targets, sources in program:
        count += 1
        if kind == "copy":
            targets, sources = [targets], [sources]
        else:
            assert kind == "permute"
            assert len(set(targets)) == len(targets) <= 5
            assert sorted(targets) == sorted(sources)
        assert all(register in values for register in [*targets, *sources])
        values.update(zip(targets, [values[source] for source in sources], strict=True))
    for register, value in enumerate(wanted):
        assert value is None or values[register] == value, f"register {register} is wrong"
    return count


def test_nothing_to_do(solution):
    assert length_of((0, None, 2), solution.shuffle((0, None, 2))) == 0


def test_a_cycle_and_a_copy(solution):
    wanted = (1, 2, 0, 0, None)
    assert length_of(wanted, solution.shuffle(wanted)) == 2


def test_a_long_cycle(solution):
    wanted = (1, 2, 3, 4, 5, 6, 7, 8, 0)
    assert length_of(wanted, solution.shuffle(wanted)) == 2
