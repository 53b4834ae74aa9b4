from contextlib import closing

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import Follower


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


@settings(max_examples=40)
@given(texts=st.lists(st.text("aé€\n", max_size=6), min_size=1, max_size=3), size=st.integers(1, 5))
def test_nothing_lost_or_repeated(tmp_path_factory, texts, size):
    path, lines = tmp_path_factory.mktemp("case") / "app", []
    append(path, b"")
    with closing(Follower(path)) as follower:
        for data in map(str.encode, texts):
            for start in range(0, len(data), size):
                append(path, data[start : start + size])
                lines += follower.poll()
            path.unlink()
            append(path, b"")
            lines += follower.poll()
    assert lines == [line for text in texts for line in text.splitlines()]
