"""A code base that several tasks share, and a suite that lies inside another's folder."""

import pytest

from pytest_codebench import CodebenchError
from pytest_codebench.suite.discovery import load_task, load_tasks
from pytest_codebench.suite.names import SEPARATE

PATCH = "--- a/shop.py\n+++ b/shop.py\n@@ -1 +1 @@\n-price = 1\n+price = 2\n"
HIDDEN = "import shop\ndef test_price(): assert shop.price == 2\n"
TEST = "def test_f(solution): assert solution.f() == 1\n"


@pytest.fixture
def sharing(write_task, write, tmp_path):
    write(tmp_path / "suite/shop", {"shop.py": "price = 1\n"})

    def write_one(table="path = '../shop'"):
        files = {"reference.patch": PATCH, "task.toml": f"[repository]\n{table}"}
        return write_task(None, HIDDEN, files)

    return write_one


def test_tasks_are_graded_on_the_shared_code_base(sharing, grader):
    for task in sharing(), sharing():
        assert grader.grade(task, PATCH).outcome == "passed"
        assert grader.grade(task, PATCH.replace("= 2", "= 3")).outcome == "failed"


def test_a_change_to_the_code_base_changes_the_task(sharing, tmp_path):
    folder = sharing()
    before = load_task(folder).digest
    (tmp_path / "suite/shop/more.py").write_text("")
    assert load_task(folder).digest != before


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("path = '../shopp'", "is not a folder"),
        ("path = '..'", "whose answer models would see"),
        ("path = '../shop'\ncommit = 'abc'", "either both `url` and `commit`, or `path` alone"),
        ("url = 'https://example.com/shop.git'", "either both `url` and `commit`"),
    ],
)
def test_a_bad_source_is_named(sharing, table, cause):
    with pytest.raises(CodebenchError, match=cause):
        load_task(sharing(table))


def test_a_separate_suite_counts_only_where_it_is_named(pytester, write_task):
    root = pytester.path / "tasks"
    for name in "outer", "apart/inner":
        write_task("def f(): return 1", TEST, folder=root / name)
    (root / "apart" / SEPARATE).touch()

    for path, expected in (
        (root, "outer"),
        (root / "apart", "inner"),
        (root / "apart/inner", "inner"),
    ):
        assert [task.id for task in load_tasks([path])] == [expected]
        result = pytester.runpytest(path, "-v")
        result.assert_outcomes(passed=1)
        result.stdout.fnmatch_lines([f"*{expected}/test_hidden.py::test_f PASSED*"])
