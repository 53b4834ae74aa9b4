def test_median(solution):
    window = solution.LatencyWindow(10)
    for value in (30, 10, 20):
        window.add(1, value)
    assert window.percentile(50) == 20


def test_late_spike_expires(solution):
    window = solution.LatencyWindow(10)
    window.add(5, 1)
    window.add(2, 900)
    window.add(13, 2)
    assert window.percentile(100) == 2
