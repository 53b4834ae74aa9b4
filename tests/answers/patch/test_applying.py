import pytest

from pytest_codebench.answers.patch.applying import PatchFailed, apply

OLD, NEW = b"x = 1\n\n\ny = 2\n", b"x = 3\n\n\ny = 2\n"


def stripped(name):
    return f"--- a/{name}\n+++ b/{name}\n@@ -1,3 +1,3 @@\n-x = 1\n+x = 3"


@pytest.mark.parametrize("end", ["", "\n", "\n \n", "\n\n\n"])
def test_a_patch_that_was_stripped_of_blank_context_applies(end):
    patch = f"{stripped('a.py')}\n{stripped('b.py')}{end}"
    assert apply({"a.py": OLD, "b.py": OLD}, patch).tree == {"a.py": NEW, "b.py": NEW}


def test_a_stripped_patch_keeps_the_line_ends_of_its_file():
    old, new = (content.replace(b"\n", b"\r\n") for content in (OLD, NEW))
    patch = stripped("a.py").replace("x = 1\n", "x = 1\r\n")
    assert apply({"a.py": old}, patch).tree == {"a.py": new}


def test_a_patch_that_was_cut_off_does_not_apply():
    with pytest.raises(PatchFailed):
        apply({"a.py": b"x = 1\ny = 2\nz = 3\n"}, stripped("a.py"))
    with pytest.raises(PatchFailed):
        apply({"a.py": OLD}, stripped("a.py").removesuffix("\n+x = 3"))
