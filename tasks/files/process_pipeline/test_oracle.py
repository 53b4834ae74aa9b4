import sys

from hypothesis import given, settings
from hypothesis import strategies as st
from solution import PipelineError, run_pipeline


def stage(code):
    return [
        sys.executable,
        "-ISc",
        f"import os, sys; i, o, e = sys.stdin.buffer, sys.stdout.buffer, sys.stderr.buffer\n{code}",
    ]


@settings(max_examples=8)
@given(
    data=st.binary(max_size=20),
    codes=st.lists(st.sampled_from([0, 0, 1, 141]), min_size=1, max_size=3),
)
def test_output_and_blame(data, codes):
    commands = [
        stage(f"o.write(i.read() + b'{n}'); sys.exit({code})") for n, code in enumerate(codes)
    ]
    try:
        output, blamed = run_pipeline(commands, data), None
    except PipelineError as error:
        output, blamed = error.output, error.index
    assert output == data + b"012"[: len(codes)]
    assert blamed == next((n for n, code in enumerate(codes) if code), None)
