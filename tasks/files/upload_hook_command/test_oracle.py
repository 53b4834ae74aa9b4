import itertools
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import HookError, run_hook

ECHO = "printf '[%s]' start"
VALUES = {"a": "x y", "e": "", "_": " ", "z": "0", "a_b": "{a}{{}}\\1'\"\n{e?}é", "q": "{a?}"}
VALUES |= {"A": "1", "a1": "1", "é": "1"}
ANYWHERE = [
    "x",
    "{a}",
    "{e}",
    "{_}",
    "{a_b}",
    "{q}",
    "{{",
    "}}",
    "{{a}}",
    "?",
    "#",
    "$a",
    "*",
    "~",
    ";",
]
ANYWHERE += ["\n", "\r", "\x0b", "\x0c", "\xa0", "é", "%s", "`"]
ESCAPED = ["\\\\", '\\"', "\\'", "\\ ", "\\\t", "\\$", "\\`", "\\n", "\\\n", "\\é"]
OPTIONAL = ["{a?}", "{e?}", "{_?}", "{z?}", "{gone?}", "{a_b?}", "{q?}", "'{a?}'", '"{e?}"', "''"]


def some_word(rng):
    def pieces(extra):
        return "".join(rng.choices(ANYWHERE + extra, k=rng.randrange(4)))

    if rng.random() < 0.2:
        return rng.choice(OPTIONAL)
    spellings = [
        pieces(ESCAPED),
        "'" + pieces([" ", "\t", '"', "\\", "\\\n", "\\$"]) + "'",
        '"' + pieces([" ", "\t", "'", *ESCAPED]) + '"',
    ]
    return "".join(rng.choices(spellings, k=rng.randint(1, 3)))


def outcome(run, template, cwd):
    before = dict(VALUES)
    try:
        return run(template, VALUES, cwd)
    except (KeyError, ValueError) as error:
        return KeyError if isinstance(error, KeyError) else ValueError
    finally:
        assert before == VALUES


@settings(max_examples=20)
@given(rng=st.randoms(use_true_random=True))
def test_words(reference, tmp_path_factory, rng):
    words = [ECHO, *(some_word(rng) for _ in range(40))]
    template = "".join(rng.choice([" ", "\t", " \t "]) + word for word in words)
    cwd = tmp_path_factory.getbasetemp()
    assert outcome(run_hook, template, cwd) == outcome(reference.run_hook, template, cwd), template


def test_every_short_use_of_braces(reference, tmp_path):
    """With a missing value in front, nothing runs, and the error says whether the word is good."""
    words = [
        "".join(chars) for size in range(1, 6) for chars in itertools.product("{}a?", repeat=size)
    ]
    words += ["{A}", "{a1}", "{é}", "{0}", "'{ a}'", "{a\n}", "{a?}\n", "{a.b}", "{a:}", "{a!s}"]
    words += ["{A?}", "'{a?} '", "{a?}{a?}", "{e}{a?}", "{{{a?}}}", "'{a' 'a}'", "'{'", '"}"']
    words += ["'", '"', '"\\"', "'\\''", "\"'", "'a' \"b"]
    for word in words:
        template = f"{ECHO} {{gone}} {word}"
        expected = outcome(reference.run_hook, template, tmp_path)
        assert outcome(run_hook, template, tmp_path) is expected, word


def test_first_word(tmp_path):
    for template in " \t", "\\\n", "{e?} '{gone?}'":
        assert outcome(run_hook, template, tmp_path) is ValueError
    assert outcome(run_hook, "{gone}", tmp_path) is KeyError
    assert run_hook("{gone?} {e?} {p?} %s {p}", {"e": "", "p": "printf"}, tmp_path) == "printf"


@pytest.mark.parametrize(
    "output",
    [b"", b"\n", b"a", b"\r\n", b"\na\r", b"\xef\xbb\xbf \0\xe2\x82\n\n\n", "€".encode() * 400_000],
    ids=range(7),
)
def test_output(tmp_path, output):
    (tmp_path / "out").write_bytes(output)
    text, here = output.decode(errors="replace"), os.getcwd()
    script = "sh -c 'cat out >&2; cat - out; exit {status}'"
    is_right = run_hook(script, {"status": "0"}, tmp_path) == text.removesuffix("\n")
    assert is_right
    status = {0: 1, 1: 127, 2: 255}.get(len(output), 2)
    with pytest.raises(HookError) as caught:
        run_hook(script, {"status": str(status)}, tmp_path)
    is_right = (caught.value.status, caught.value.stderr) == (status, text)
    assert is_right
    assert os.getcwd() == here


def test_killed_program_has_not_succeeded(tmp_path):
    with pytest.raises(HookError) as caught:
        run_hook("sh -c 'kill $$'", {}, tmp_path)
    assert caught.value.status != 0


@pytest.mark.parametrize("template", ["./junk", "./junk/x", "./", "''", "{e}", "true {long}"])
def test_cannot_start(tmp_path, template):
    (tmp_path / "junk").write_bytes(b"\0\1")
    (tmp_path / "junk").chmod(0o755)
    with pytest.raises(HookError) as caught:
        run_hook(template, {"e": "", "long": "x" * 3_000_000}, tmp_path)
    assert (caught.value.status, type(caught.value.stderr)) == (127, str)


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


def test_long_values_and_many_words(tmp_path):
    name, value = "n" * 300, "x" * 100_000 + "e\u0301\U00020000"
    output = run_hook(f"printf %s, {{{name}}}" + " {a}" * 2100, {name: value, "a": "é"}, tmp_path)
    assert output.split(",") == [value, *"é" * 2100, ""]
