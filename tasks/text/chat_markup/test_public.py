def test_bold_and_code(solution):
    assert solution.render("*run* `a < b`") == "<b>run</b> <code>a &lt; b</code>"


def test_link(solution):
    assert solution.render("[room](/rooms/7)") == '<a href="/rooms/7">room</a>'
