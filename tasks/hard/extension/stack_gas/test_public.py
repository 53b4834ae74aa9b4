import pytest


def run(code, stack):
    results = {}
    for name, *rest in code:
        if name == "pick":
            stack.append(stack[-1 - rest[0]])
        elif name == "roll":
            stack.append(stack.pop(-1 - rest[0]))
        elif name == "emit":
            results[rest[0]] = stack.pop()
        else:
            b, a = stack.pop(), stack.pop()
            stack.append({"add": a + b, "sub": a - b, "rsub": b - a, "mul": a * b}[name])
    return results


@pytest.mark.turn(1)
def test_formula(solution):
    assert run(solution.generate(3, [("sub", 2, 0), ("mul", 3, 1)], [4]), [2, 3, 7]) == {0: 15}


@pytest.mark.turn(2)
def test_shared_value(solution):
    code = solution.generate(2, [("sub", 0, 1), ("mul", 2, 2)], [3, 2, 0])
    assert run(code, [7, 4]) == {0: 9, 1: 3, 2: 7}


@pytest.mark.turn(4)
def test_calls(solution):
    assert solution.generate(2, [("call", 0), ("call", 0)], []).count(("call",)) == 2
