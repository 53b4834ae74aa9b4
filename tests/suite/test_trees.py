"""Only the files that a patch mentions are read, and that changes no result."""

import pytest

from pytest_codebench.answers.interface import PatchFailed
from pytest_codebench.answers.patch.applying import apply
from pytest_codebench.answers.patch.writing import make_patch
from pytest_codebench.suite.trees import mentioned_files

NAMES = ["pkg/a.py", "éa.py", "with space/b c.py", "tab\there.py", 'q"uote.py', "pkg/-", "日本/語"]


@pytest.mark.parametrize("name", NAMES)
def test_a_patch_finds_its_file_however_the_name_is_quoted(name):
    before = dict.fromkeys([*NAMES, "other/untouched.py"], b"x = 1\n")
    patch = make_patch({name: "x = 1\n"}, {name: "x = 2\n"})
    assert dict(apply(before, patch).tree) == before | {name: b"x = 2\n"}
    assert "other/untouched.py" not in mentioned_files(before, patch)


def test_ordinary_letters_may_be_escaped_too():
    patch = '--- "a/\\160kg/a.py"\n+++ "b/\\160kg/a.py"\n@@ -1 +1 @@\n-x = 1\n+x = 2\n'
    assert dict(apply({"pkg/a.py": b"x = 1\n"}, patch).tree) == {"pkg/a.py": b"x = 2\n"}


@pytest.mark.parametrize("name", ["pkg", "pkg/a.py", "pkg/a.py/inner.py"])
def test_a_new_file_cannot_take_a_place_that_is_held(name):
    with pytest.raises(PatchFailed):
        apply({"pkg/a.py": b"x = 1\n"}, make_patch({}, {name: "y = 1\n"}))
