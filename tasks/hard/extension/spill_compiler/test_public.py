import pytest


def run(code, memory):
    registers = {}
    for name, r, *rest in code:
        if name == "load":
            registers[r] = memory[rest[0]]
        elif name == "store":
            memory[rest[0]] = registers[r]
        elif name == "copy":
            registers[r] = registers[rest[0]]
        else:
            a, b = (registers[s] for s in rest)
            registers[r] = {"add": a + b, "sub": a - b, "mul": a * b}[name]
    return {cell: value for cell, value in memory.items() if cell < 1000}


@pytest.mark.turn(1)
def test_difference(solution):
    code = solution.compile_block([("input", 0), ("input", 1), ("sub", 0, 1)], {7: 2})
    assert run(code, {0: 9, 1: 4}) == {0: 9, 1: 4, 7: 5}


@pytest.mark.turn(3)
def test_two_registers(solution):
    nodes = [("input", 0), ("input", 1), ("sub", 0, 1), ("mul", 2, 0)]
    code = solution.compile_block(nodes, {7: 2, 8: 3}, 2, True)
    assert all(instruction[1] in (0, 1) for instruction in code)
    assert run(code, {0: 9, 1: 4}) == {0: 9, 1: 4, 7: 5, 8: 45}


@pytest.mark.turn(4)
def test_exchange(solution):
    code = solution.compile_block([("input", 0), ("input", 1)], {0: 1, 1: 0}, 2)
    assert run(code, {0: 9, 1: 4}) == {0: 4, 1: 9}
