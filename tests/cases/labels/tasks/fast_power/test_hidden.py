import inspect
import re
import sys

def test_value(solution):
    assert solution.power(3, 13, 1000) == 323

def test_source(solution):
    assert not re.search(r"\bpow\(", inspect.getsource(solution.power))

def test_steps(solution):
    power, steps, old = solution.power, [], sys.gettrace()
    def trace(frame, event, arg):
        steps.append(event)
        return trace
    sys.settrace(trace)
    try:
        got = power(7, 5000, 101)
    finally:
        sys.settrace(old)
    assert got == pow(7, 5000, 101)
    assert len(steps) < 1000
