from hypothesis import given, settings
from hypothesis import strategies as st

text = st.sampled_from(["x", "", "++ b/other", "-- a/other", "@@ -1 +1 @@", "a\x0cb", "\\ x"])
rows = st.lists(
    st.tuples(st.sampled_from("++ -"), text, st.sampled_from([0, 0, 3, None])),
    min_size=1,
    max_size=10,
)


@settings(max_examples=60)
@given(rows=rows, start=st.integers(1, 30))
def test_ranges_hold_exactly_the_missed_lines(solution, reference, rows, start):
    new = dict(enumerate((row for row in rows if row[0] != "-"), start))
    old = sum(mark != "+" for mark, _, _ in rows)
    diff = f"diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -{start},{old} +{start},{len(new)} @@\n"
    diff += "".join(f"{mark}{text}\n" for mark, text, _ in rows)
    hits = {number: row[2] for number, row in new.items() if row[2] is not None}
    result = solution.uncovered_changes(diff, {"f": hits})
    blamed = {n for first, last in result.get("f", []) for n in range(first, last + 1) if n in hits}
    assert blamed == {n for n, (mark, _, count) in new.items() if (mark, count) == ("+", 0)}
    assert result == reference.uncovered_changes(diff, {"f": hits})
