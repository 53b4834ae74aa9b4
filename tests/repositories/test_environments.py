"""Environments are built once, confined, and show a task nothing but its own packages."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor

import click
import pytest

from pytest_codebench.answers.patch.writing import make_patch
from pytest_codebench.environments import interpreters
from pytest_codebench.environments.building import build
from pytest_codebench.environments.supervision import Supervision
from pytest_codebench.errors import CodebenchError

UNITTEST = 'test = "python -m unittest {modules}"\n'
SETUP = """\
import pathlib
from setuptools import setup

pathlib.Path("src/shop/_version.py").write_text("version = '1.2'")
{more}
setup(
    name="shop",
    version="1.2",
    packages=["shop"],
    package_dir={{"": "src"}},
    extras_require={{"test": ["six"]}},
    entry_points={{"console_scripts": ["shop-total = shop:main"]}},
)
"""


def checking(shop, code):
    """The fix, with code that must run without an error for the tests to pass."""
    return shop.patch({shop.source: f"{shop.fixed}\n{code}\n"})


def test_an_old_python_gets_the_packages_of_its_day(shop_task, shop, grade):
    task = shop_task('python = "3.6"\ninstall = "pytest"\nas_of = 2018-02-01')
    graded = grade(task, checking(shop, "import sys; assert sys.version_info[:2] == (3, 6)"))
    assert graded.attempt.outcome == "passed", graded.attempt.output
    assert graded.versions["pytest"] == "3.4.0"


def test_our_own_packages_are_out_of_sight(shop_task, shop, grade):
    task = shop_task()
    for code in "import click", "import pip", f"open({click.__file__!r})":
        attempt = grade(task, checking(shop, code)).attempt
        assert attempt.reason == "exception", code


def test_the_environment_is_read_only(shop_task, shop, grade):
    task = shop_task(UNITTEST + 'install = ["six"]')
    assert grade(task, checking(shop, "import six")).attempt.outcome == "passed"
    for path in "six.__file__", "sys.prefix + '/pyvenv.cfg'":
        attempt = grade(task, checking(shop, f"import six, sys; open({path}, 'a')")).attempt
        assert "PermissionError" in attempt.output["hidden"]


def test_a_built_project_runs_patched_with_its_generated_files_and_scripts(
    tmp_path, shop_task, shop, grade
):
    marker = tmp_path / "escaped"
    escape = f"try:\n    open({str(marker)!r}, 'w')\nexcept PermissionError:\n    pass"
    source = "from shop._version import version\nimport six\n" + shop.broken
    source += "\n\ndef main():\n    print(version, total([1, 2]))\n"
    test = (
        "import subprocess, unittest\n\nclass Tests(unittest.TestCase):\n    def test_script(self):\n"
        "        self.assertEqual(subprocess.check_output(['shop-total'], cwd='/'), b'1.2 3\\n')\n"
    )
    name = "library/src/shop/__init__.py"
    task = shop_task(
        UNITTEST + 'install = [".[test]"]\nfolder = "library"',
        repo={name: source, "library/setup.py": SETUP.format(more=escape)},
        files={
            "reference.patch": make_patch({name: source}, {name: source.replace("[1:]", "")}),
            "overlay/library/test_script.py": test,
        },
    )
    graded = grade(task)
    assert graded.attempt.outcome == "passed", graded.attempt.output
    assert graded.calibration.checks["hidden"].expected == ["test_script.Tests.test_script"]
    assert not marker.exists()


def test_a_release_supplies_the_compiled_modules_and_no_source(shop_task, shop, grade):
    repo = {"markupsafe/__init__.py": "OURS = True\n"}
    task = shop_task(UNITTEST + 'compiled_from = "MarkupSafe==3.0.2"', repo=repo)
    code = "from markupsafe import OURS, _speedups"
    assert grade(task, checking(shop, code)).attempt.outcome == "passed"
    assert grade(task, checking(shop, "from markupsafe import _native")).attempt.outcome == "failed"


def test_a_change_to_compiled_source_is_flagged(shop_task, shop, grade):
    attempt = grade(shop_task(), shop.fix + shop.patch({"shop/fast.pyx": "pass\n"})).attempt
    assert attempt.flags == ["not compiled: shop/fast.pyx"]


def test_two_that_need_the_same_at_once_get_one_build(cache, shop_task, caplog):
    tasks = [shop_task(f'install = ["six"]\nas_of = 2024-0{month}-01') for month in (1, 1, 2)]
    with caplog.at_level("INFO", "pytest_codebench"), ThreadPoolExecutor(3) as threads:
        built = list(
            threads.map(lambda task: build(task.config.environment, {}, {}, Supervision()), tasks)
        )
    assert len({each.packages for each in built}) == 1
    assert (built[0].packages / "six.py").is_file()
    assert sum("installing" in message for message in caplog.messages) == 1


def test_the_cache_is_measured_and_cleared(cache, shop_task, codebench):
    build(shop_task('install = ["pyyaml==6.0.2"]').config.environment, {}, {}, Supervision())
    (cache / "notes.txt").write_text("The user's own.")
    assert re.search(r" [1-9] MB  environments", codebench("cache").output)
    assert codebench("cache", "--clear").exit_code == 0
    assert [path.name for path in cache.iterdir()] == ["notes.txt"]


def test_a_python_that_cannot_be_had_is_named(shop_task, grade, monkeypatch):
    monkeypatch.setattr(interpreters, "_CONDA_PROGRAMS", ())
    monkeypatch.setenv("UV_OFFLINE", "1")
    attempt = grade(shop_task('python = "3.99"')).attempt
    assert attempt.reason == "broken_task"
    assert "it needs Python 3.99" in attempt.output["hidden"]
    assert "install it with uv, pyenv or conda" in attempt.output["hidden"]


def test_a_build_that_fails_gives_its_cause(shop_task, grade):
    task = shop_task('install = ["."]', repo={"setup.py": "raise SystemExit('no compiler here')"})
    attempt = grade(task).attempt
    assert attempt.reason == "broken_task"
    assert "no compiler here" in attempt.output["hidden"]


def test_the_python_that_runs_us_is_found_by_its_version():
    assert interpreters.find("{}.{}".format(*sys.version_info)) == interpreters.own()


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ("python = 3.10", "in quotes"),
        ('python = "2.7"', "python"),
        ('folder = "../other"', "must lie in the repository"),
        ('test = "pytest \'"', "closing quotation"),
        ('packages = ["six"]', "unknown field `packages`"),
        ('[tests]\npass_to_pass = ["a"]', "must list `fail_to_pass` too"),
    ],
)
def test_a_mistake_in_the_settings_is_named(shop_task, environment, message):
    with pytest.raises(CodebenchError, match=message):
        shop_task(environment)
