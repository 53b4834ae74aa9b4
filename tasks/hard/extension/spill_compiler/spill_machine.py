"""The machine, which computes with symbols, and small blocks of every kind that the spec allows."""

CYCLES = {"load": 3, "store": 3, "copy": 1, "add": 1, "sub": 1, "mul": 1}


def waste(solution, nodes, outputs, *options):
    """Run the solution's code, check the memory, and return the cycles above the floor."""
    limit, destructive = (*options, None, None)[:2]
    code = solution.compile_block(list(nodes), dict(outputs), *options)
    terms, values = {}, []

    def term(op, *operands):
        return terms.setdefault((op, *(operands if op == "sub" else sorted(operands))), len(terms))

    for op, *operands in nodes:
        values.append(term(op, *(operands if op == "input" else (values[n] for n in operands))))
    memory = {node[1]: term(*node) for node in nodes if node[0] == "input"}
    expected = memory | {cell: values[n] for cell, n in outputs.items()}
    floor = 3 * len(outputs) + sum(3 if key[0] == "input" else 1 for key in terms)
    registers, spent = {}, 0
    for name, register, *rest in code:
        assert name in CYCLES, f"{name!r} is no instruction"
        assert register >= 0 and (limit is None or register < limit), f"no register {register}"
        spent += CYCLES[name]
        if name == "load":
            (cell,) = rest
            assert cell in memory, f"the cell {cell} is empty"
            registers[register] = memory[cell]
            continue
        sources = [register] if name == "store" else rest
        assert all(r in registers for r in sources), f"{name} reads an empty register"
        if name == "store":
            (cell,) = rest
            assert cell in expected or cell >= 1000, f"the cell {cell} is not the block's"
            memory[cell] = registers[register]
        elif name == "copy":
            (source,) = rest
            registers[register] = registers[source]
        else:
            a, b = rest
            assert not destructive or a == register, f"{name} must overwrite its first operand"
            registers[register] = term(name, registers[a], registers[b])
    for cell, value in expected.items():
        assert memory.get(cell) == value, f"the cell {cell} is wrong"
    return spent - floor


def small_case(rng, turn):
    cells = rng.sample(range(1000), 12)
    nodes = [("input", rng.choice(cells[:6]))]
    for _ in range(rng.randrange(40)):
        if rng.random() < 0.2:
            nodes.append(("input", rng.choice(cells[:6])))
        else:
            nodes.append((rng.choice(["add", "sub", "mul"]), *rng.choices(range(len(nodes)), k=2)))
    targets = rng.sample(cells if turn >= 4 else cells[6:], rng.randrange(7))
    outputs = {cell: rng.randrange(len(nodes)) for cell in targets}
    options = rng.choice([None, 2, 2, 3, 4, 10]), rng.random() < 0.7
    return nodes, outputs, *options[: turn - 1]
