def test_one_key_runs_in_order(solution):
    steps, seen = [], []
    executor = solution.KeyedExecutor(lambda step: steps.append(step))
    executor.submit("a", lambda: seen.append(1))
    executor.submit("a", lambda: seen.append(2))
    assert len(steps) == 1
    while steps:
        steps.pop()()
    assert seen == [1, 2]


def test_inline_spawn(solution):
    executor = solution.KeyedExecutor(lambda step: step())
    assert executor.submit("a", lambda x: x + 1, 1).result(0) == 2
