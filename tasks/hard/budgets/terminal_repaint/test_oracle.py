from hypothesis import given, settings
from hypothesis import strategies as st
from repaint_terminal import BLANK, bytes_of

cells = st.just(BLANK) | st.tuples(st.sampled_from("ab1[;~"), st.sampled_from("1129"))
runs = st.builds(lambda cell, count: [cell] * count, cells, st.sampled_from([1, 1, 2, 9]))
edits = st.tuples(st.integers(0, 99), st.integers(0, 99), st.sampled_from("iiorl"), runs)


@settings(max_examples=30)
@given(
    height=st.integers(1, 6),
    width=st.integers(1, 24),
    steps=st.lists(st.lists(edits, max_size=8), min_size=1, max_size=4),
)
def test_every_frame_is_shown(solution, height, width, steps):
    rows = [[(chr(97 + (x * x + y) % 26), "1") for x in range(width)] for y in range(height)]
    frames = ()
    for step in steps:
        for y, x, kind, run in step:
            y, x = y % height, x % width
            row = rows.pop(y)
            row[x : x + (len(run) if kind in "or" else 0)] = [] if kind == "r" else run
            rows.insert(x % height if kind == "l" else y, (row + [BLANK] * width)[:width])
        frames += (tuple(tuple(map("".join, zip(*row, strict=True))) for row in rows),)
    bytes_of(frames, solution.repaint(frames))
