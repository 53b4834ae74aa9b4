"""The packages that an agent has in a task with no environment, and what becomes its patch."""

import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from pytest_codebench.answers.patch.writing import make_patch, replay

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock")

BROKEN = "def total(prices):\n    return sum(prices[1:])\n"
FIXED = "def total(prices):\n    return sum(prices)\n"


@pytest.fixture
def repository(project, write):
    """Makes the project's only task: to mend `total`, in a package of this name."""

    def repository(package="shop", more=()):
        shutil.rmtree(project / "tasks")
        source = f"src/{package}/__init__.py"
        files = {source: BROKEN, **dict(more)}
        task = {
            "spec.md": "Add all the prices.",
            "reference.patch": make_patch({source: BROKEN}, {source: FIXED}),
            "test_hidden.py": f"from {package} import *\ndef test_it(): assert total([1, 2]) == 3",
        }
        write(project / "tasks/t", task | {f"repo/{name}": text for name, text in files.items()})
        return files

    return repository


def test_the_repositorys_rules_decide_which_new_files_count(run, repository):
    files = repository(more={".gitignore": "/out/\n*.tmp\ngen/\n", "out/kept.txt": "kept\n"})
    new = [
        "src/shop/build/__init__.py",
        "dist/a.py",
        "doc/venv/a.txt",
        ".github/ci.yml",
        "forced.tmp",
    ]
    left_out = ["out/new.txt", "a.tmp", "src/gen/__init__.py", ".pytest_cache/a", "env/pyvenv.cfg"]
    command = f"for f in {' '.join(new + left_out)}; do mkdir -p $(dirname $f); echo 1 > $f; done"
    command += "; git add -f forced.tmp; git config core.fsmonitor 'touch {project}/obeyed'"
    (attempt,) = run(f"model=a=agent:{command}")["a"]
    assert replay(files, attempt["patch"]) == files | dict.fromkeys(new, "1\n")
    assert sorted(attempt["flags"]) == [
        "ignored: a.tmp",
        "ignored: out/new.txt",
        "ignored: src/gen",
    ]
    assert not Path("obeyed").exists()


def test_a_package_that_the_reference_has_counts_though_it_is_ignored(run, repository, project):
    files = repository(more={".gitignore": "build/\n"})
    fix = {
        "src/shop/__init__.py": "from shop.build import total\n",
        "src/shop/build/__init__.py": FIXED,
    }
    (project / "tasks/t/reference.patch").write_text(make_patch(files, files | fix))
    command = "cd src/shop; mkdir build; echo 'total = sum' > build/own.py"
    command += "; echo 'from shop.build.own import total' > __init__.py"
    (attempt,) = run(f"model=a=agent:{command}")["a"]
    assert (attempt["outcome"], attempt["flags"]) == ("passed", [])


def test_a_file_in_another_encoding_is_patched_in_every_turn(run, repository, project):
    repository()
    source = project / "tasks/t/repo/src/shop/__init__.py"
    source.write_bytes(b"# coding: latin-1\n# caf\xe9\n" + BROKEN.encode())
    reference = "--- a/src/shop/__init__.py\n+++ b/src/shop/__init__.py\n@@ -3,2 +3,2 @@\n"
    reference += " def total(prices):\n-    return sum(prices[1:])\n+    return sum(prices)\n"
    (project / "tasks/t/reference.patch").write_text(reference)
    shutil.copy(project / "tasks/t/test_hidden.py", project / "tasks/t/test_public.py")
    # The first turn's change is wrong, and the second mends that.
    command = r"sed -i 's/\[2:\]//; s/\[1:/[2:/' src/shop/*.py; printf '\0' > a.png"
    (attempt,) = run(f"model=a=agent:{command}", "repair=1")["a+repair"]
    assert [each["outcome"] for each in attempt["rounds"]] == ["failed", "passed"]
    assert attempt["flags"] == ["not text: a.png"]


def test_an_agent_can_commit_and_run_a_scratch_test(run):
    command = "echo 'def test_a(): pass' > $TMPDIR/test_a.py; python -m pytest -q $TMPDIR/test_a.py"
    reply = run(f"model=a=agent:{command}; git commit --allow-empty -m Mine")["a"][0]["reply"]
    assert "1 passed" in reply
    assert "] Mine" in reply


def test_python_imports_the_workspace_and_none_of_our_packages(run, repository):
    repository("click")
    names = "click", "pytest", "hypothesis", "pytest_codebench", "msgspec", "bandit"
    find = f"import importlib.util as u; print(*[n for n in {names} if u.find_spec(n)])"
    command = f'cd /; python -c "{find}"; python -c "import click; print(click.total([1, 2]))"'
    command += f"; cat {click.__file__} {Path(click.__file__).parent}/../bandit/__init__.py"
    (attempt,) = run(f"model=a=agent:{command}")["a"]
    found, total, *refusals = attempt["reply"].splitlines()
    assert (found, total) == ("click pytest", "2")
    assert [line.endswith("Permission denied") for line in refusals] == [True, True]


# An agent that needs a later release of the repository, and runs commands that must not read it.
NEEDS_CLICK = """\
import subprocess
import click
click.echo("the agent has it")
subprocess.run(["python", "-c", "import click; print(click.total([1, 2]))"])
subprocess.run(["cat", click.__file__])
"""


@pytest.mark.parametrize("place", ["ours", "its own"])
def test_a_release_that_the_agent_needs_is_for_its_own_process_alone(
    run, repository, project, tmp_path_factory, place
):
    repository("click")
    python = sys.executable
    if place == "its own":
        venv = tmp_path_factory.mktemp("agent")
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
        (site,) = venv.glob("lib/python*/site-packages")
        shutil.copytree(Path(click.__file__).parent, site / "click")
        python = venv / "bin/python"
    (project / "my-agent").write_text(f"#!{python}\n{NEEDS_CLICK}")
    (project / "my-agent").chmod(0o755)
    (attempt,) = run("model=a=agent:./my-agent")["a"]
    said, total, refusal = attempt["reply"].splitlines()
    assert (said, total) == ("the agent has it", "2")
    assert refusal.endswith("click/__init__.py: Permission denied")


@pytest.mark.parametrize(
    "command",
    [
        "python -u agent.py",
        "exec timeout 60 python {project}/agent.py",
        f"cd . && {sys.executable} {{project}}/agent.py",
    ],
    ids=["first", "later", "by path"],
)
def test_a_script_keeps_the_packages_of_ours_that_it_imports(run, project, command):
    script = "import os, yaml\nprint(yaml.safe_load('1'), flush=True)\n"
    (project / "agent.py").write_text(script + "os.system('python -c \"import yaml\"')")
    lines = run(f"model=a=agent:{command}")["a"][0]["reply"].splitlines()
    assert (lines[0], lines[-1]) == ("1", "ModuleNotFoundError: No module named 'yaml'")


def test_a_copy_inside_another_tool_is_hidden_and_a_namesake_is_not(
    run, repository, write, tmp_path_factory
):
    repository()
    files = {"sdk/third_party/shop/__init__.py": FIXED, "sdk/shop/__init__.py": "print('other')"}
    tools = write(tmp_path_factory.mktemp("tools"), files | {"pip-1.whl": "a zip"})
    (attempt,) = run(f"model=a=agent:grep -rls . {tools}; true", f"agent-read={tools}")["a"]
    assert attempt["reply"].split() == [f"{tools}/sdk/shop/__init__.py"]


def test_the_projects_own_later_checkout_is_hidden(run, repository, project, write):
    repository()
    write(project, {"src/shop/__init__.py": FIXED, "notes.txt": "def total is wrong"})
    agent = "model=a=agent:grep -rls 'def total' {project}; true"
    assert run(agent, f"agent-read={project}")["a"][0]["reply"].split() == [f"{project}/notes.txt"]


def test_a_named_interpreter_is_the_agents_too(run, tmp_path_factory):
    venv = tmp_path_factory.mktemp("named")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (site,) = venv.glob("lib/python*/site-packages")
    (site / "only_there.py").write_text("print('found')")
    found = run("model=a=agent:python -c 'import only_there'", f"python={venv}/bin/python")
    assert found["a"][0]["reply"] == "found\n"


def test_no_turn_is_paid_for_on_a_broken_task(run, task, project):
    (task / "task.toml").write_text('broken = "its tests are wrong"')
    (attempt,) = run("model=a=agent:echo started")["a"]
    assert (attempt["outcome"], attempt["reason"], attempt["reply"]) == (
        "unscored",
        "broken_task",
        None,
    )
