import shlex
import sys

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import run_hook

from pytest_codebench import assert_agrees


def python(code):
    return shlex.join([sys.executable, "-ISc", code])


ECHO = python("import sys; print(ascii(sys.argv[1:]))")
words = st.lists(
    st.sampled_from(["{a}", "{b}", "{{", "}}", "x", "' '", "{a?}"]), min_size=1, max_size=3
).map("".join)


@settings(max_examples=10)
@given(words=st.lists(words, max_size=3), a=st.text("ab {}", max_size=4))
def test_agrees(reference, tmp_path_factory, words, a):
    assert_agrees(
        run_hook,
        reference.run_hook,
        " ".join([ECHO, *words]),
        {"a": a, "b": "B"},
        tmp_path_factory.mktemp("case"),
    )
