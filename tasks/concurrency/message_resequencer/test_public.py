def make(solution, **options):
    seen = []
    return solution.Resequencer(lambda *message: seen.append(message), **options), seen


def test_reorders(solution):
    queue, seen = make(solution)
    assert queue.push(1, "b") and queue.push(0, "a")
    assert seen == [(0, "a"), (1, "b")]


def test_gaps(solution):
    queue, _ = make(solution)
    queue.push(3, "d")
    assert queue.gaps() == [(0, 2)]
