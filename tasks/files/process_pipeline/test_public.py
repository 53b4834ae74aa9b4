import sys

import pytest
from solution import PipelineError, run_pipeline


def stage(code):
    return [
        sys.executable,
        "-ISc",
        f"import os, sys; i, o, e = sys.stdin.buffer, sys.stdout.buffer, sys.stderr.buffer\n{code}",
    ]


UPPER = stage("o.write(i.read().upper())")
REVERSE = stage("o.write(i.read()[::-1])")


def test_two_stages():
    assert run_pipeline([UPPER, REVERSE], b"abc") == b"CBA"


def test_failure():
    with pytest.raises(PipelineError) as caught:
        run_pipeline([stage("sys.exit(3)")])
    assert (caught.value.index, caught.value.returncode) == (0, 3)
