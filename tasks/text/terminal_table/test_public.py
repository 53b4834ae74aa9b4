def test_aligns(solution):
    assert (
        solution.render_table([["7", "Login"], ["12", "Bill"]], right=[0])
        == " 7 | Login\n12 | Bill\n"
    )


def test_cuts(solution):
    assert solution.render_table([["abcdef"]], max_width=4) == "abc…\n"
