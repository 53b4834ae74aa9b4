import ast
import os
import shlex
import sys
from contextlib import suppress

import pytest
from solution import run_hook


def python(code):
    return shlex.join([sys.executable, "-ISc", code])


ECHO = python("import sys; print(ascii(sys.argv[1:]))")


def received(words, values, cwd):
    return ast.literal_eval(run_hook(f"{ECHO} {words}", values, cwd))


@pytest.mark.parametrize("word", ["{title}", '"{title}"'])
@pytest.mark.parametrize(
    "title", ["x' --delete 'y", 'x" --delete "y', "$(echo > planted)", "x; echo > planted", "{key}"]
)
def test_title_stays_one_argument(tmp_path, word, title):
    arguments = [title]
    with suppress(Exception):
        arguments = received(word, {"title": title, "key": "s3cret"}, tmp_path)
    assert len(arguments) == 1
    assert "s3cret" not in arguments[0]
    assert os.listdir(tmp_path) == []
