import inspect
import textwrap
from pathlib import Path

import pytest
from radon.raw import analyze

from pytest_codebench.analysis.quality import measure
from pytest_codebench.records import Quality

PROGRAM = """\
import os  # noqa


def one(x):
    return x \n

def three(x):
    if x and x > 1: return 1
    return 0
"""


def test_measures():
    # F401 despite the comment, W291 and E701.
    assert measure(PROGRAM) == Quality(lloc=7, cc_mean=2.0, cc_max=3, style=3, style_whitespace=1)


def test_counts_only_the_lines_given():
    assert measure(PROGRAM, {9}) == Quality(2, 3.0, 3, 1, 0)
    assert measure(PROGRAM, set()) == Quality(0, None, None, 0, 0)


def test_line_ends_and_byte_order_mark_change_nothing():
    assert measure("\ufeff" + PROGRAM.replace("\n", "\r\n")) == measure(PROGRAM)


def test_the_projects_configuration_and_a_file_wide_comment_are_ignored(tmp_path, monkeypatch):
    (tmp_path / ".flake8").write_text("[flake8]\nignore = F401\n")
    monkeypatch.chdir(tmp_path)
    assert measure("# flake8: noqa\nimport os\n").style == 1


@pytest.mark.parametrize(("width", "style"), [(120, 0), (121, 1)])
def test_line_length(width, style):
    assert measure("x = " + "1" * (width - 4) + "\n").style == style


@pytest.mark.parametrize(
    "code",
    [
        "a = 1; b = 2;\n",
        "if a: b; c\n",
        "x = y[1:]; z = {1: 2}\n",
        "class A:  # why\n    '''One\n\n    two'''\n    x: int = 1\n",
        "x = (1 +\n  # why\n  2) \\\n  + 3",
        "print(f'{1:>3}')\n",
        "",
        Path(textwrap.__file__).read_text(),
        inspect.getsource(pytest.MonkeyPatch),
    ],
    ids=range(9),
)
def test_logical_lines_are_radons(code):
    assert measure(code).lloc == analyze(code).lloc


def test_what_cannot_be_measured_is_null():
    assert measure("def broken(:\n") == Quality(style=1, style_whitespace=0)
    assert measure("x = 1\n" * 200_000) == Quality()
    assert measure("def f():\n    return " + "+".join(["a"] * 900) + "\n") == Quality(lloc=2)
