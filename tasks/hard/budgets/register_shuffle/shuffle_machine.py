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
