def test_replace(solution):
    assert solution.apply_edits("one\ntwo", [((1, 0), (1, 3), "2")]) == ("one\n2", [(1, 1)])


def test_positions_refer_to_the_original(solution):
    edits = [((0, 0), (0, 0), "("), ((0, 1), (0, 1), ")")]
    assert solution.apply_edits("a", edits) == ("(a)", [(0, 1), (0, 3)])
