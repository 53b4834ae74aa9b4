import ast
import shlex
import sys

import pytest
from solution import HookError, run_hook


def python(code):
    return shlex.join([sys.executable, "-ISc", code])


ECHO = python("import sys; print(ascii(sys.argv[1:]))")


def received(words, values, cwd):
    return ast.literal_eval(run_hook(f"{ECHO} {words}", values, cwd))


def test_arguments(tmp_path):
    assert received("-o {name}.png", {"name": "cat"}, tmp_path) == ["-o", "cat.png"]


def test_failure(tmp_path):
    with pytest.raises(HookError) as caught:
        run_hook(python("raise SystemExit(3)"), {}, tmp_path)
    assert caught.value.status == 3
