from threading import active_count as alive

def test_results(solution):
    run_all, before = solution.run_all, alive()
    assert run_all([lambda i=i: i * i for i in range(4)]) == [0, 1, 4, 9]
    assert alive() <= before
