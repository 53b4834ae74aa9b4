from concurrent.futures import Future


def test_two_of_three(solution):
    a, b, c = Future(), Future(), Future()
    read = solution.quorum([a, b, c], 2)
    a.set_result("v1")
    assert not read.done()
    c.set_result("v1")
    assert read.result(0) == "v1"
    assert b.cancelled()


def test_disagreement(solution):
    a, b = Future(), Future()
    read = solution.quorum([a, b], 2)
    a.set_result(1)
    b.set_result(2)
    assert isinstance(read.exception(0), solution.NoQuorum)
