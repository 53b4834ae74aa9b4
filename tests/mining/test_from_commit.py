import json
import tomllib

import pytest

from pytest_codebench.errors import CodebenchError
from pytest_codebench.mining.from_commit import draft_from_commit
from pytest_codebench.suite.discovery import load_task

pytestmark = pytest.mark.usefixtures("cache")

OLD = {
    "shop/__init__.py": "def total(prices):\n    return sum(prices)\n",
    "tests/test_shop.py": "import shop\n\ndef test_total():\n    assert shop.total([1, 2]) == 3\n",
}
NEW = {
    "shop/__init__.py": "TAX = 2\n\ndef total(prices, rebate=0):\n"
    "    inner = sum(prices)\n    return inner - rebate\n\ndef gross(net):\n    return net * TAX\n"
    "def _helper(start): pass\n",
    "tests/test_shop.py": OLD["tests/test_shop.py"] + "\ndef test_more():\n"
    "    inner = net = sum([3], start=0)\n"
    "    assert shop.gross(net) == shop.total([inner, 4], rebate=1)\n",
}
MESSAGE = "Add gross\n\nIt doubles.\n\nSigned-off-by: Test <test@example.invalid>"


@pytest.fixture
def shop(tmp_path, commit, monkeypatch):
    commit(tmp_path / "shop", OLD)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "shop"


def test_a_commit_becomes_a_task(shop, commit, codebench):
    sha = commit(shop, NEW, MESSAGE)
    result = codebench("new", "--from-commit", shop, sha[:8])
    assert result.exit_code == 0, result.output
    assert "test_more" in result.output
    assert "names that it lacks: rebate\n" in result.output
    task = load_task(f"tasks/shop_{sha[:7]}")
    assert task.spec == "Add gross\n\nIt doubles.\n"
    assert dict(task.code_base) == {name: text.encode() for name, text in OLD.items()}
    assert list(task.under("overlay")) == ["tests/test_shop.py"]
    assert "test_shop" not in task.reference
    assert "exists" in codebench("new", "--from-commit", shop, sha).output


@pytest.mark.parametrize(
    ("assertion", "message"), [("shop.total([]) == 0", "pass before it too"), ("0", "do not pass")]
)
def test_tests_that_do_not_tell_the_change_make_no_task(
    shop, commit, codebench, assertion, message
):
    commit(shop, NEW | {"tests/test_shop.py": f"import shop\ndef test_it(): assert {assertion}"})
    result = codebench("new", "task", "--from-commit", shop, "HEAD")
    assert (result.exit_code, (shop.parent / "task").exists()) == (2, False)
    assert message in result.output


@pytest.mark.parametrize(
    ("files", "revision", "message"),
    [
        ({"shop/__init__.py": ""}, "HEAD", "changes no test"),
        ({"tests/test_shop.py": ""}, "HEAD", "changes only tests"),
        (NEW, "HEAD~1", "has no parent"),
    ],
)
def test_a_commit_that_cannot_be_a_task_gets_its_cause(shop, commit, files, revision, message):
    commit(shop, files)
    with pytest.raises(CodebenchError, match=message):
        draft_from_commit(str(shop), revision)


def test_a_repository_given_by_url_is_pointed_to_with_its_requirements(shop, commit, git):
    parent = git(shop, "rev-parse", "HEAD")
    extra = {
        "pyproject.toml": f"[project]\ndependencies = {json.dumps(['PyYAML>=6'])}",
        "tests/test_new.py": "import yaml, attrs, shop, os\ndef test_it(): import optional",
    }
    commit(shop, NEW | extra)
    files = draft_from_commit(shop.as_uri(), "main").files
    settings = tomllib.loads(files["task.toml"].decode())
    assert settings["repository"] == {"url": shop.as_uri(), "commit": parent}
    assert settings["requires"] == ["PyYAML>=6", "attrs"]
    assert not any(name.startswith("repo/") for name in files)
