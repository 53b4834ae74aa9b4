from solution import double


def test_three():
    assert double(3) == 6
