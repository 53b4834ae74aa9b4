import functools
import pytest

def plain(a, b=2, *, c=3):
    return a, b, c

@functools.wraps(plain)
def wrapped(*args, **kwargs):
    return plain(*args, **kwargs)

class Box:
    def get(self, a):
        return [a]

def test_plain(solution):
    assert solution.inject(plain, {"a": 1, "c": 9, "z": 0}) == (1, 2, 9)

def test_wrapped_and_method(solution):
    assert solution.inject(wrapped, {"a": 1, "z": 0}) == (1, 2, 3)
    assert solution.inject(Box().get, {"a": 1, "b": 0}) == [1]

def test_missing(solution):
    with pytest.raises(LookupError):
        solution.inject(plain, {})
