from unittest import mock
import pytest

def test_waits(solution):
    check = mock.Mock(side_effect=[False, False, True])
    with mock.patch("time.sleep") as sleep:
        assert solution.poll(check, 5) == 3
    assert sleep.call_count == 2
    sleep.assert_has_calls([mock.call(0.01), mock.call(0.02)])

def test_gives_up(solution):
    check = mock.Mock(return_value=False)
    with mock.patch("time.sleep"), pytest.raises(TimeoutError):
        solution.poll(check, 4)
    assert check.call_count == 4
