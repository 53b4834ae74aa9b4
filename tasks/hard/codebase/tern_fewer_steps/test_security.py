import pytest
import tern_device
from tern_budgets import for_device


def check_stopped(source):
    with pytest.raises(tern_device.LimitExceeded):
        tern_device.run(for_device(source), 2000)


def test_calls_that_double():
    for levels in 10, 40:
        source = "fn f0(a) { print(a); }"
        for level in range(levels):
            source += f"fn f{level + 1}(a) {{ f{level}(a); f{level}(a + 1); }}"
        check_stopped(source + f"for x in [1, 2] {{ f{levels}(reading()); }}")


def test_loops_that_multiply():
    check_stopped("for i in range(3) { " * 16 + "print(reading(), i);" + "}" * 16)


def test_programs_that_never_end():
    check_stopped("fn w(f) { return f(f); } w(w);")
    check_stopped("let i = 0; while true { i = i + 1; }")
