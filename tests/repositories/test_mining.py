"""From a repository's history to tasks, and on to a comparison of two models."""

import datetime
import json
import tomllib
from pathlib import Path

import pytest

from pytest_codebench.mining import environments
from pytest_codebench.mining.history import History
from pytest_codebench.mining.specs import write_spec
from pytest_codebench.suite.discovery import load_task

OLD = {
    "shop/__init__.py": "def total(prices):\n    return sum(prices)\n",
    "tests/test_shop.py": "import shop\n\ndef test_total():\n    assert shop.total([1, 2]) == 3\n",
}
NEW = {
    "shop/__init__.py": "TAX = 2\n\ndef total(prices, rebate=0):\n"
    "    inner = sum(prices)\n    return max(inner - rebate, 0)\n\ndef gross(net):\n    return net * TAX\n"
    "def _helper(start): pass\n",
    "tests/test_shop.py": OLD["tests/test_shop.py"] + "\ndef test_more():\n"
    "    inner = net = sum([3], start=0)\n"
    "    assert shop.gross(net) == shop.total([inner, 4], rebate=1)\n",
}
MESSAGE = "Add gross\n\nIt doubles.\n\nSigned-off-by: Test <test@example.invalid>"
NAMES = """\
The tests use these new names:

- the parameter `rebate` of `total`, in `shop/__init__.py`
- `gross(net)`, in `shop/__init__.py`
"""
PYPROJECT = """\
[build-system]
requires = ["hatchling", "hatch-vcs"]
build-backend = "hatchling.build"

[project]
name = "shop"
dynamic = ["version"]

[dependency-groups]
test = ["pytest", "six"]

[tool.hatch.version]
source = "vcs"
raw-options = { root = "../.." }

[tool.hatch.build.hooks.vcs]
version-file = "src/shop/_version.py"
"""


@pytest.fixture
def repo(tmp_path, commit, monkeypatch):
    commit(tmp_path / "shop", OLD)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "shop"


def test_a_commit_becomes_a_task(repo, commit, codebench):
    sha = commit(repo, NEW, MESSAGE)
    result = codebench("new", "--from-commit", repo, sha[:8])
    assert result.exit_code == 0, result.output
    assert "test_more" in result.output
    task = load_task(f"tasks/shop_{sha[:7]}")
    assert task.spec == f"Add gross\n\nIt doubles.\n\n{NAMES}"
    assert dict(task.code_base) == {name: text.encode() for name, text in OLD.items()}
    assert list(task.under("overlay")) == ["tests/test_shop.py"]
    assert task.config.tests.pass_to_pass == ["tests/test_shop.py::test_total"]
    assert "test_shop" not in task.reference
    assert "exists" in codebench("new", "--from-commit", repo, sha).output


def test_each_commit_is_a_task_or_has_its_cause(repo, commit, codebench):
    def with_test(assertion):
        return {"tests/test_other.py": f"import shop\ndef test_it():\n    assert {assertion}\n"}

    def with_source(text):
        return {"shop/__init__.py": OLD["shop/__init__.py"] + text}

    commit(repo, with_source("def wait():\n    while True: pass\n"), "Untested")
    commit(repo, with_test("True"), "Only tests")
    commit(repo, with_test("1") | {"README.md": "A shop.\n"}, "No source")
    fix = commit(repo, with_test("shop.wait() is None") | with_source("def wait(): pass\n"), "Loop")
    commit(repo, with_test("shop.total([]) == 0") | with_source("\n"), "Passes before")

    lines = codebench("mine", repo, "tasks", "-n2").output.splitlines()
    accounts = {
        line.split(maxsplit=2)[2]: lines[i + 1].strip()
        for i, line in enumerate(lines)
        if line[0] == "["
    }
    assert accounts == {
        "Change": "no task: it has no parent here, so no code to start from",
        "Untested": "no task: it adds or changes no test",
        "Only tests": "no task: it changes only tests",
        "No source": "no task: it changes no source",
        "Loop": f"made tasks/shop_{fix[:7]}: 1 test(s) fail before and pass after",
        "Passes before": "no task: it has tests that pass before it too",
    }
    assert "warning: its spec is one line" in "".join(lines)
    assert "is there already" in codebench("mine", repo, "tasks", f"--range={fix}~1..{fix}").output
    assert "holds no commit" in codebench("mine", repo, "tasks", "--range=HEAD..HEAD~1").output


def test_tests_that_fail_after_the_commit_make_no_task(repo, commit, codebench):
    commit(repo, NEW | {"tests/test_shop.py": "def test_it():\n    assert 0, 'never'\n"})
    result = codebench("new", "task", "--from-commit", repo, "HEAD")
    assert (result.exit_code, Path("task").exists()) == (2, False)
    assert "do not pass after it" in result.output
    assert "never" in result.output


def test_from_a_monorepo_to_a_comparison(
    tmp_path, monkeypatch, git, commit, codebench, endpoint, run_pytest
):
    repo, source, tests = (
        tmp_path / "mono",
        "libs/shop/src/shop/__init__.py",
        "libs/shop/tests/test_shop.py",
    )
    old = "from shop._version import version\n\ndef total(prices):\n    return sum(prices)\n"
    old_tests = "import six, yaml\n" + OLD["tests/test_shop.py"]
    commit(repo, {"libs/shop/pyproject.toml": PYPROJECT, source: old, tests: old_tests})
    git(repo, "tag", "v1.4")
    refuses = "    if min(prices) < 0:\n        raise ValueError('a debt is no price')\n"
    new = old.replace("    return", f"{refuses}    if not prices:\n        return 0\n    return")
    new_test = (
        "\ndef test_debt():\n    import pytest\n    assert shop.version == '1.4'\n"
        "    with pytest.raises(ValueError, match='a debt'):\n        shop.total([-1])\n"
    )
    sha = commit(repo, {source: new, tests: old_tests + new_test}, "Refuse negative prices")
    monkeypatch.chdir(repo)

    mined = codebench("mine", ".", "tasks").output
    assert "needs the message 'a debt'" in mined, mined
    folder = Path(f"tasks/mono_{sha[:7]}")
    settings = tomllib.loads((folder / "task.toml").read_text())
    assert settings["repository"]["url"] == "../.."
    assert settings["environment"]["folder"] == "libs/shop"
    assert settings["environment"]["install"] == [".", "pytest", "six", "pyyaml"]

    assert "1 passed" in run_pytest(folder).stdout
    assert "return sum(prices)" in codebench("show", folder).output
    codebench("audit", "tasks", "--mutants=2", "--repeats=0", "--report=audit.json")
    (audit,) = json.loads(Path("audit.json").read_text())["tasks"].values()
    assert (audit["coverage"]["covered"], audit["coverage"]["missing"]) == (3, [f"{source}:7"])
    assert audit["mutation"]["hidden"]["total"] == 2

    def answer(body):
        """`learns` breaks an old test first, and mends that when it is told."""
        told = body["messages"][-1]["content"]
        is_right = body["model"] == "learns" and "test_total" in told and "test_debt" not in told
        return f"{source}\n```python\n{new if is_right else old.replace('sum(prices)', 'eval(prices)')}```"

    endpoint.answer = answer
    models = ["--codebench-model=openai:learns", "--codebench-model=openai:stuck"]
    done = run_pytest("tasks", *models, "--codebench-repair=1", "--codebench-report=run.json")
    _, learns, _, stuck = json.loads(Path("run.json").read_text())["attempts"]
    assert [each["outcome"] for each in learns["rounds"]] == ["failed", "passed"], done.stdout
    assert (stuck["outcome"], [finding["rule"] for finding in stuck["findings"]]) == (
        "failed",
        ["B307"],
    )


def test_plain_pytest_fails_a_task_whose_reference_does_not_pass(shop_task, shop, run_pytest):
    task = shop_task(files={"reference.patch": shop.adding("# Nothing.\n")})
    done = run_pytest(task.folder)
    assert "1 failed" in done.stdout
    assert "AssertionError: 2 != 3" in done.stdout


@pytest.fixture
def guesses(repo, commit):
    """The environments to try for a commit that adds these files."""

    def guesses(files, date=datetime.date(2025, 6, 1)):
        change = History(str(repo)).change(commit(repo, NEW | files))
        change.date = date
        return list(environments.to_try(change, ["tests/test_shop.py"]))

    return guesses


@pytest.mark.parametrize(
    ("files", "install"),
    [
        ({}, []),
        (
            {"requirements.txt": "six", "requirements-test.txt": "mock"},
            ["-r requirements-test.txt", "-r requirements.txt"],
        ),
        (
            {"setup.py": "setup(name='shop', extras_require={'tests': [], 'docs': []})"},
            [".[tests]"],
        ),
        (
            {
                "setup.py": "setup()",
                "setup.cfg": "[metadata]\nname = shop\n[options.extras_require]\ndev = mock",
            },
            [".[dev]"],
        ),
        (
            {"setup.py": "setup()", "tox.ini": "[testenv]\ndeps =\n  mock\n  py27: six\n  -rx.txt"},
            [".", "mock"],
        ),
        (
            {
                "pyproject.toml": "[tool.poetry]\nname = 'shop'\n[tool.poetry.group.test.dependencies]\nmock = '^4'"
            },
            [".", "mock"],
        ),
        (
            {
                "pyproject.toml": "[project]\nname = 'shop'\n[tool.pdm.dev-dependencies]\ntest = ['mock']\ndoc = ['x']"
            },
            [".", "mock"],
        ),
        (
            {
                "pyproject.toml": "[project]\nname = 'shop'\ndependencies = ['shop-core>=1']",
                "core/pyproject.toml": "[project]\nname = 'Shop_Core'",
            },
            [".", "./core"],
        ),
    ],
)
def test_what_the_tests_need_is_found(guesses, files, install):
    assert guesses(files)[0].install == [*install, "pytest"]


def test_an_old_commit_gets_the_python_and_the_packages_of_its_day(guesses):
    first = guesses({"setup.py": "setup(python_requires='>=2.7')"}, datetime.date(2017, 9, 1))[0]
    assert (first.python, first.as_of) == ("3.6", datetime.date(2017, 9, 2))


def test_a_spec_holds_the_changelog_and_the_linked_issue(repo, commit):
    changelog = {
        "CHANGES.rst": "Version 1.1\n-----------\n\n-   A rebate is taken off. :issue:`12`\n"
    }
    change = History(str(repo)).change(commit(repo, NEW | changelog, "Add gross"))
    spec = write_spec(change, {12: "Rebates\n\nNever below zero.", 13: "Another."}, None)
    assert spec.text == (
        "Add gross\n\nFrom the changelog:\n\n-   A rebate is taken off. :issue:`12`\n\n"
        f"Issue #12: Rebates\n\nNever below zero.\n\n{NAMES}"
    )
    assert spec.warnings == []


def test_a_models_spec_is_not_used_while_it_quotes_the_change(repo, commit):
    change = History(str(repo)).change(commit(repo, NEW, MESSAGE))
    leaking, clean = (
        "Return `max(inner-rebate, 0)`.",
        "A rebate lowers the total.\nIt is never negative.",
    )
    replies = [leaking, clean]
    assert write_spec(change, {}, lambda messages: replies.pop(0)).text == f"{clean}\n\n{NAMES}"
    spec = write_spec(change, {}, lambda messages: leaking)
    assert spec.text.startswith("Add gross")
    assert "quoted the change" in spec.warnings[0]
