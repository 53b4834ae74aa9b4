import copy
import pytest
from solution import Vec

def test_arithmetic():
    assert Vec(1, 2) + Vec(2, 2) == Vec(3, 4) != Vec(4, 3)
    assert 2 * Vec(1, 2) == Vec(1, 2) * 2 == Vec(2, 4)
    assert abs(Vec(3, 4)) == 5
    x, y = Vec(7, 8)
    assert (x, y) == (7, 8)

def test_value_object():
    v = Vec(1, 2)
    assert len({v, Vec(1, 2), copy.deepcopy(v)}) == 1
    with pytest.raises(AttributeError):
        v.x = 3
