def worst_case(solution, first, second):
    """Try every pair, and return the most runs that one took."""
    most = 0
    for a in range(first[0], first[1] + 1):
        for b in range(max(a, second[0]), second[1] + 1):
            runs = []

            def broken(which, commit, pair=(a, b), runs=runs):
                runs.append(commit)
                return pair[which] <= commit

            assert solution.locate(first, second, broken) == (a, b)
            most = max(most, len(runs))
    return most


def test_one_possible_pair(solution):
    assert worst_case(solution, (4, 9), (0, 4)) == 0


def test_windows_apart(solution):
    assert worst_case(solution, (0, 2), (7, 11)) == 5


def test_same_window(solution):
    assert worst_case(solution, (0, 2), (0, 2)) == 3
    assert worst_case(solution, (10, 15), (10, 15)) == 5
