"""The machine, which computes with symbols, and small functions of every allowed kind."""

from collections import Counter

ARITY = {"add": 2, "sub": 2, "rsub": 2, "mul": 2, "neg": 1, "call": 1, "select": 3}


def waste(solution, arguments, steps, results):
    """Run the solution's code, check what it does, and return its gas."""
    code = solution.generate(arguments, list(steps), list(results))
    terms, calls = {}, []

    def term(op, operands):
        if op == "call":
            calls.append(operands[0])
            operands = [len(calls)]
        elif op == "rsub":
            op, operands = "sub", operands[::-1]
        elif op in ("add", "mul"):
            operands = sorted(operands)
        return terms.setdefault((op, *operands), arguments + len(terms))

    values = list(range(arguments))
    for op, *operands in steps:
        values.append(term(op, [values[n] for n in operands]))
    expected_calls, calls = calls, []
    allowed = Counter(values[arguments:])
    stack, emitted, gas = list(range(arguments)), [], 0
    for name, *rest in code:
        if name in ("pick", "roll"):
            (depth,) = rest
            assert 0 <= depth < len(stack), f"{name} {depth} is outside the stack"
            stack.append(stack[-1 - depth] if name == "pick" else stack.pop(-1 - depth))
            gas += depth + (name == "pick")
        elif name == "emit":
            assert stack, "the stack is empty"
            emitted.append((*rest, stack.pop()))
        else:
            assert name in ARITY and not rest, f"{name!r} is no instruction"
            assert len(stack) >= ARITY[name], f"{name} lacks an operand"
            stack[-ARITY[name] :] = [term(name, stack[-ARITY[name] :])]
            allowed[stack[-1]] -= 1
            assert allowed[stack[-1]] >= 0, f"this {name} is no step, or was carried out before"
    assert calls == expected_calls, "the calls are wrong"
    assert sorted(emitted) == [(k, values[n]) for k, n in enumerate(results)], "a result is wrong"
    return gas


def small_case(rng, turn):
    arguments, steps = rng.randint(1, 6), []
    ops = ["add", "sub", "mul", *["neg", "select", "select"] * (turn >= 3), *["call"] * (turn >= 4)]
    unused = list(range(arguments))
    for value in range(arguments, arguments + rng.randrange(25)):
        op = rng.choice(ops)
        if turn > 1:
            steps.append((op, *rng.choices(range(value), k=ARITY[op])))
            unused.append(value)
        elif len(unused) > 1:
            steps.append((op, *(unused.pop(rng.randrange(len(unused))) for _ in range(2))))
            unused.append(value)
    if turn == 1:
        return arguments, steps, rng.sample(unused, len(unused))
    return arguments, steps, rng.choices(unused, k=rng.randrange(6))
