from tern import format_source

TIDY = """\
# Counts down.
fn count(n, step) {
    while n > 0 {
        if n % 2 == 0 {
            # Even.
            continue;
        } else if not n {
            break;
        } else {
            n = n - step;
        }
    }
    return;
}
for x in [1, "a\\n"] {
    try {
        throw {"k": x, 2: nil};
    } catch e {}
}
let f = fn (a) {
    return a ? 1 : 2;
};
# The end.
"""


def test_tidy_text_is_left_alone():
    assert format_source(TIDY) == TIDY


def test_layout_is_restored():
    squeezed = "\n".join(line.strip() for line in TIDY.splitlines()).replace(", ", ",")
    assert format_source(squeezed) == TIDY


def test_only_needed_brackets_stay():
    for source, expected in (
        ("((a) + (b * c));", "a + b * c;"),
        ("(a + b) * c;", "(a + b) * c;"),
        ("(a - b) - (c - d);", "a - b - (c - d);"),
        ("(not a) == (-b);", "(not a) == -b;"),
        ("(-a)[0];", "(-a)[0];"),
        ("(a ? b : c) ? (d ? e : f) : g;", "(a ? b : c) ? d ? e : f : g;"),
        ("({})[1] = 2;", "({}[1]) = 2;"),
    ):
        assert format_source(source) == expected + "\n"
