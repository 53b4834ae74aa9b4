def test_1():
    from solution import double
    assert double(2) == 4


def test_2():
    from solution import double
    assert double(3) == 6
