"""The checks of the manual's examples fail where an example is wrong."""

import pytest

from .pages import blocks_of
from .reader import Reader
from .surroundings import closed_world
from .transcripts import first_false_line
from .unrun import check_block

NOT_RUN = "<!-- not run: needs a key -->\n"


def fenced(info, text):
    return f"```{info}\n{text}\n```\n"


@pytest.fixture
def follow(tmp_path, pytestconfig):
    """Checks and runs a page's text, and gives the requests that it made for other hosts."""

    def follow(text):
        page = tmp_path / "page.md"
        page.write_text(text)
        with closed_world(tmp_path) as (variables, refused):
            with Reader(tmp_path, tmp_path, variables) as reader:
                for block in blocks_of(page):
                    check_block(block, pytestconfig)
                    reader.follow(block)
            return refused

    return follow


def test_blocks_share_a_folder_a_shell_and_a_python_session(follow, tmp_path):
    follow(
        fenced("sh", "mkdir inner && cd inner\nexport WORD=kept\nfalse  # exits 1")
        + fenced('text title="a/b.txt"', "written")
        + fenced("console", "$ cat a/b.txt - <<END\n$WORD\nEND\nwritten\nkept")
        + "<!-- exits 3 -->\n"
        + fenced("sh", "true\nexit \\\n  3")
        + fenced("python", "text = open('a/b.txt').read()")
        + fenced("python", "print(text.upper())\nopen('done', 'w').close()")
        + fenced("output", "WRITTEN")
    )
    assert (tmp_path / "inner/done").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (fenced("sh", "false\ntrue"), "exits with 1, not 0"),
        (fenced("sh", "false | cat"), "exits with 1, not 0"),
        (fenced("sh", "true  # exits 1"), "exits with 0, not 1"),
        (fenced("console", "$ echo 1 passed\n2 passed"), "not at its place"),
        (fenced("python", "assert 1 == 2"), "the block fails"),
        (fenced("python", "raise SystemExit"), "the block fails"),
        (fenced("python", "print(1)") + fenced("output", "2"), "not at its place"),
        (fenced("sh", "make everything"), "does not run"),
        (fenced("sh", "pip install '.[hf]'"), "does not run"),
        (fenced("", "ls"), "fence the block"),
        ("Text.\n\n    ls\n", "fence the block"),
        (fenced("text", "codebench list"), "make this an sh block"),
        (fenced("toml", "a = "), "page.md:1"),
        (NOT_RUN + fenced("python", "from pytest_codebench import mark"), "there is no mark"),
        (NOT_RUN + fenced("sh", "pytest \\\n  --codebench-modle=a"), "no option --codebench-modle"),
        (NOT_RUN + fenced("sh", "codebench list --jason"), "no option --jason"),
        (NOT_RUN + fenced("sh", "codebench lst"), "no command lst"),
        (NOT_RUN + fenced("sh", "python benchmarks/scale.py --fast"), "no option --fast"),
    ],
)
def test_a_wrong_example_fails(follow, text, message):
    with pytest.raises(AssertionError, match=message):
        follow(text)


def test_a_request_goes_to_the_refusing_proxy(follow):
    # The name is the test's own proxy too, so nothing else is reached if the variables fail.
    code = """
import os, urllib.error, urllib.request
try:
    urllib.request.urlopen(os.environ["http_proxy"].replace("127.0.0.1", "localhost"))
except urllib.error.HTTPError as error:
    assert error.code == 403
"""
    [request] = follow(fenced("python", code))
    assert request.startswith("GET http://localhost:")


@pytest.mark.parametrize(
    ("shown", "false_line"),
    [
        (["b 2", "", "=== c in 9.1s ==="], None),
        (["a /home/me/x.json", "...", "= c ... ="], None),
        (["a /home/me/x.json", "= c in 1s ="], "= c in 1s ="),
        (["b 2", "...", "a /home/me/x.json"], "a /home/me/x.json"),
        (["b"], "b"),
        (["b 3"], "b 3"),
    ],
)
def test_shown_lines_must_be_the_real_ones_in_order(shown, false_line):
    assert first_false_line(shown, "a /tmp/run/x.json\nb   2\n==== c in 0.25s ====\n") == false_line
