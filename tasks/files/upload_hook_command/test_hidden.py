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


def test_words(tmp_path):
    words = "'{a} x' --t={a}{b_c} {e} {e?} {missing?} \"{a?}\" {{{a}}} {{a?}} {{X}} * $HOME #c"
    assert received(words, {"a": "my cat", "b_c": "2", "e": ""}, tmp_path) == [
        "my cat x",
        "--t=my cat2",
        "",
        "my cat",
        "{my cat}",
        "{a?}",
        "{X}",
        "*",
        "$HOME",
        "#c",
    ]


def test_output_folder_and_input(tmp_path):
    (tmp_path / "f").write_bytes(b" a\r\n\xff\xc3\xa9\n\n")
    code = "import os; os.write(2, b'noise'); os.write(1, os.read(0, 9) + open('f', 'rb').read())"
    assert run_hook(python(code), {}, tmp_path) == " a\r\n\ufffdé\n"


def test_failure(tmp_path):
    with pytest.raises(HookError) as caught:
        run_hook(python(r"import os; os.write(2, b'no\xff\r\n'); os._exit(4)"), {}, tmp_path)
    assert (caught.value.status, caught.value.stderr) == (4, "no\ufffd\r\n")


@pytest.mark.parametrize("program", ["missing", "plain"])
def test_cannot_start(tmp_path, program):
    (tmp_path / "plain").write_text("not a program")
    with pytest.raises(HookError) as caught:
        run_hook("./{p}", {"p": program}, tmp_path)
    assert caught.value.status == 127
    assert isinstance(caught.value.stderr, str)


@pytest.mark.parametrize(
    "template",
    [
        "",
        "{gone?}",
        "./x 'a",
        "./x {",
        "./x a}",
        "./x {}",
        "./x {A}",
        "./x {a!r}",
        "./x {a[0]}",
        "./x -{a?}",
        "./x {a?}x",
        "./x {gone} {a:3}",
        "./x {a}}",
    ],
)
def test_bad_template(tmp_path, template):
    with pytest.raises(ValueError):
        run_hook(template, {"a": "1"}, tmp_path)


def test_missing_value(tmp_path):
    with pytest.raises(KeyError):
        run_hook("./x {gone}", {}, tmp_path)


def test_backslashes_work_as_in_a_shell(tmp_path):
    words = r""" "\$5 \` \" \\$ \n it's" '\$' \$ a\ b \' """
    assert received(words, {}, tmp_path) == ["$5 ` \" \\$ \\n it's", "\\$", "$", "a b", "'"]


def test_continued_lines(tmp_path):
    words = "a \\\n b\\\nc \"d\\\ne\" 'f\\\ng' \\\n {a?}\\\n"
    assert received(words, {"a": "\\\n"}, tmp_path) == ["a", "bc", "de", "f\\\ng", "\\\n"]
