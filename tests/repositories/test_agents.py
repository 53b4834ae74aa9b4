"""An agent in a repository that has its own environment."""

import json
import os
import sys
from pathlib import Path

import click
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock")

AGENT = """\
python -c 'import click, shop; print(click.__version__, shop.__file__)' | sed "s|$PWD/||"
python -c 'import pytest_codebench' 2>&1 | tail -n 1
./tests/run 2>&1 | tail -n 1
cat link; echo $COLOUR
git log --all --format=%s
grep -rls -e 'sum(prices)' -e test_total -e 'def echo' "$@" .
sed -i 's/prices\\[1:\\]/prices/' shop/__init__.py
python -c 'import shop; print(shop.total([1, 2]))'
"""


def test_an_agent_works_in_the_tasks_environment_and_sees_nothing_later(
    shop, commit, write, run_pytest, shared_cache, tmp_path, monkeypatch
):
    origin = write(tmp_path / "origin", {"tests/run": "#!/bin/sh\npython -m unittest", "a": "A\n"})
    (origin / "tests/run").chmod(0o755)
    os.symlink("a", origin / "link")
    before = commit(origin, shop.files)
    commit(origin, {shop.source: shop.fixed, "tests/test_cart.py": shop.new_tests}, "The fix")
    settings = f"""
        repository = {{ url = "{origin}", commit = "{before}" }}
        [environment]
        install = ["click==8.0.4"]
        test = "python -m unittest {{modules}}"
        variables = {{ COLOUR = "blue" }}
    """
    task = {
        "spec.md": "Add all.",
        "reference.patch": shop.fix,
        "test_hidden.patch": shop.test_patch,
    }
    write(tmp_path / "tasks/shop", task | {"task.toml": settings})
    write(tmp_path, {"pyproject.toml": "", "agent.sh": AGENT})
    monkeypatch.chdir(tmp_path)

    places = f"{origin} {tmp_path}/tasks {shared_cache} {Path(click.__file__).parent}"
    done = run_pytest(
        "tasks",
        f"--codebench-model=a=agent:sh agent.sh {places}",
        f"--codebench-agent-read={origin}",
        "--codebench-checks=hidden",
        "--codebench-report=report.json",
    )
    (attempt,) = json.loads(Path("report.json").read_text())["attempts"]
    assert attempt["reply"].splitlines() == [
        "8.0.4 shop/__init__.py",
        "ModuleNotFoundError: No module named 'pytest_codebench'",
        "OK",
        "A",
        "blue",
        "Start",
        "3",
    ]
    assert (attempt["outcome"], attempt["patch"]) == ("passed", shop.fix), done.stdout
