import pytest


def test_through_another_module(solution):
    files = {
        "app/db.py": "",
        "app/api.py": "from . import db",
        "tests/test_api.py": "import app.api",
        "tests/test_other.py": "import os",
    }
    assert solution.affected_tests(files, ["app/db.py"]) == ["tests/test_api.py"]


def test_data(solution):
    files = {"a/test_x.py": "", "b/test_y.py": "", "a/rows.csv": "1,2"}
    assert solution.affected_tests(files, ["a/rows.csv"]) == ["a/test_x.py"]


@pytest.mark.parametrize(
    ("source", "changed", "hit"),
    [
        ("import os, a.b.c as d", "a/b/c.py", True),
        ("import a.b.c", "a/__init__.py", True),
        ("import a.b", "a/b/__init__.py", True),
        ("import a", "a/b.py", False),
        ("import ab", "a.py", False),
        ("from a.b import x, c", "a/b/c.py", True),
        ("from a import *", "a.py", True),
        ("from a import *", "a/b.py", False),
        ("from a import b", "b.py", False),
        ("import x", "p/q/x.py", False),
        ("from . import x", "p/q/x.py", True),
        ("from .x.y import z", "p/q/x/y.py", True),
        ("from .. import x", "p/x.py", True),
        ("from .. import x", "p/q/x.py", False),
        ("from ... import x", "x.py", True),
        ("from ...x import y", "x.py", True),
        ("from .... import x", "x.py", False),
        ("from .... import x", "p/x.py", False),
        ("", "p/__init__.py", True),
        ("", "p/q/__init__.py", True),
        ("", "p/r/__init__.py", False),
        ("", "conftest.py", True),
        ("", "p/conftest.py", True),
        ("", "p/q/conftest.py", True),
        ("", "p/q/r/conftest.py", False),
        ('"""\nimport a\n"""  # import a', "a.py", False),
        ("def f():\n try: pass\n except E:\n  import a", "a.py", True),
        ("if TYPE_CHECKING:\n import a", "a.py", False),
        ("def f():\n if typing.TYPE_CHECKING:\n  if x: import a", "a.py", False),
        ("if TYPE_CHECKING: pass\nelif x: import a", "a.py", True),
        ("if not TYPE_CHECKING: import a", "a.py", True),
        ("if my.TYPE_CHECKING: import a", "a.py", True),
        ("import a\nif TYPE_CHECKING: pass\nimport b", "b.py", True),
        ("", "README.md", True),
        ("", "p/q/x.json", True),
        ("", "p/q/r/x.json", False),
        ("", "p/qq/x.json", False),
    ],
)
@pytest.mark.parametrize("deleted", [False, True])
def test_dependencies(solution, source, changed, hit, deleted):
    files = {"p/q/test_it.py": source} | ({} if deleted else {changed: ""})
    assert solution.affected_tests(files, iter([changed])) == ["p/q/test_it.py"] * hit


def test_relative_imports_in_a_package_file(solution):
    files = {
        "a/b/__init__.py": "from . import c",
        "a/b/c.py": "",
        "a/c.py": "",
        "test_x.py": "import a.b",
    }
    assert solution.affected_tests(files, ["a/b/c.py"]) == ["test_x.py"]
    assert solution.affected_tests(files, ["a/c.py"]) == []


def test_conftest_concerns_only_tests(solution):
    files = {
        "a/conftest.py": "import db",
        "a/tools.py": "",
        "a/test_a.py": "",
        "b/test_b.py": "import a.tools",
        "db.py": "",
    }
    assert solution.affected_tests(files, ["db.py"]) == ["a/test_a.py"]


def test_data_does_not_spread(solution):
    files = {
        "a/test_a.py": "import m",
        "ab/test_c.py": "",
        "b/test_b.py": "import a.test_a",
        "m.py": "",
    }
    assert solution.affected_tests(files, ["a/x.txt"]) == ["a/test_a.py"]
    assert solution.affected_tests(files, iter(["a/x.txt", "m.py"])) == [
        "a/test_a.py",
        "b/test_b.py",
    ]


def test_syntax_errors(solution):
    files = {
        "bad.py": "def (",
        "test_a.py": "import bad",
        "test_b.py": "",
        "test_c.py": "(",
        "test_d.txt": "(",
    }
    assert solution.affected_tests(files, ["gone.py"]) == ["test_a.py", "test_c.py"]
    assert solution.affected_tests(files, ["docs/x.md"]) == []
    assert solution.affected_tests(files, []) == []


def test_what_is_a_test_file(solution):
    paths = ["test_z.py", "test_dir/a.py", "a/b/test_.py", "my_test_a.py", "test_a.pyi"]
    assert solution.affected_tests(dict.fromkeys(paths, ""), [*paths, "test_gone.py"]) == [
        "a/b/test_.py",
        "test_z.py",
    ]


def test_a_long_cycle(solution):
    files = {f"m{n}.py": f"import m{(n + 1) % 1500}" for n in range(1500)}
    assert solution.affected_tests(files | {"test_a.py": "import m0"}, ["m1499.py"]) == [
        "test_a.py"
    ]


@pytest.mark.parametrize(
    ("text", "broken"),
    [
        ("return 1", True),
        ("def f(a, a): pass", True),
        ("import os\nfrom __future__ import annotations", True),
        ("def f():\n    from os import *", True),
        ("# coding: no-such-codec\nx = 1", True),
        ("\ufeffimport os\r\n", False),
        ("# coding: utf-8\nx = 'é'", False),
    ],
)
def test_syntax_errors_are_those_of_an_import(solution, text, broken):
    files = {"lib.py": text, "other.py": "", "test_lib.py": "import lib"}
    assert solution.affected_tests(files, ["other.py"]) == ["test_lib.py"] * broken
