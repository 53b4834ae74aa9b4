"""What a candidate sees of the installed packages. Each run is in an environment made here."""

import json
import os
import site
import subprocess
import sys
import sysconfig
import textwrap
import venv
from pathlib import Path

import pytest

import pytest_codebench
from pytest_codebench import Grader

ONE = "def f(): return 1"
IS_ONE = "def test_it(solution): assert solution.f() == 1"
both_isolations = pytest.mark.parametrize("isolation", ["split", "shared"])

GRADE = """
import json, sys
from pytest_codebench.grading.jobs import Job, Settings
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.discovery import load_task

python, pairs = json.load(sys.stdin)
with Engine(Settings(python=python), workers=1) as engine:
    attempts = [engine.submit(Job(load_task(task), code)).result().attempt for task, code in pairs]
print(json.dumps([a.output.get("hidden", a.outcome) for a in attempts]))
"""
HOOK = """
import sys
from importlib.machinery import PathFinder

class Finder:
    def find_spec(name, path=None, target=None):
        return PathFinder.find_spec(name, [{project!r}]) if name == "hooked" else None

sys.meta_path.append(Finder)
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


class Environment:
    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.python = str(folder / "bin/python")
        self.site = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))

    def borrow_our_packages(self):
        for folder in site.getsitepackages():
            for entry in Path(folder).glob("*"):
                if entry.name != "__pycache__" and not (self.site / entry.name).exists():
                    (self.site / entry.name).symlink_to(entry)

    def install(self, name, files, needs=(), editable=None):
        info = f"{name}-1.dist-info"
        lines = [f"Name: {name}", "Version: 1", *(f"Requires-Dist: {need}" for need in needs)]
        files = {**files, f"{info}/METADATA": "\n".join(lines)}
        if editable:
            origin = {"url": editable.as_uri(), "dir_info": {"editable": True}}
            files[f"{info}/direct_url.json"] = json.dumps(origin)
        write(self.site, files | {f"{info}/RECORD": "".join(f"{file},,\n" for file in files)})

    def grade(self, *pairs, python=None):
        """For each task and program, "passed" or what went wrong."""
        order = json.dumps([python, [(str(task), textwrap.dedent(code)) for task, code in pairs]])
        # The packages' names are made up, so pip must never look for them.
        offline = os.environ | {"PIP_NO_INDEX": "1", "CODEBENCH_CACHE": str(self.site / "../cache")}
        command = [self.python, "-P", "-c", GRADE]
        done = subprocess.run(command, input=order, env=offline, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    top = tmp_path_factory.mktemp("machine")
    made = Environment(top / "venv")
    made.borrow_our_packages()
    made.install("answers", {"answers/__init__.py": "ONE = 1", "answers/all.json": "1"})
    made.install("eager", {"eager.py": "", "eager.pth": "import eager"})
    optional = "import base\ntry:\n import answers\nexcept ImportError:\n answers = None"
    needs = ["base", "answers; extra == 'all'"]
    made.install("some_library", {"library/__init__.py": optional}, needs)
    made.install("bundle", {}, ["some-library[all]"])
    made.install("base", {"base.py": "ONE = 1"})
    made.install("space_open", {"space/open/__init__.py": "ONE = 1"})
    made.install("space_shut", {"space/shut/__init__.py": "ONE = 1"})
    write(made.site, {"copied.py": "ONE = 1"})
    sources = {"edited/__init__.py": "ONE = 1", "notes.py": "", "hook/hooked.py": "ONE = 1"}
    write(top / "project", sources)
    made.install("edited", {"edited.pth": str(top / "project")}, editable=top / "project")
    hook = {"hook.pth": "import hook", "hook.py": HOOK.format(project=str(top / "project/hook"))}
    made.install("hooked", hook, editable=top / "project/hook")
    made.project = top / "project"
    return made


def lacks(*modules):
    """A right program, but only if none of these modules exists, here or in a new Python."""
    return textwrap.dedent(f"""
        import importlib, importlib.util, subprocess, sys
        for name in {modules!r}:
            try:
                importlib.import_module(name)
            except ModuleNotFoundError:
                pass
            else:
                raise AssertionError(name + " was imported")
            assert importlib.util.find_spec(name) is None, name
            said = subprocess.run([sys.executable, "-c", "import " + name], capture_output=True)
            assert b"ModuleNotFoundError" in said.stderr, said
        {ONE}
        """)


def cannot_read(*paths):
    return textwrap.dedent(f"""
        import subprocess
        for path in {[str(path) for path in paths]!r}:
            try:
                open(path)
            except PermissionError:
                assert subprocess.run(["cat", path], capture_output=True).returncode, path
            else:
                raise AssertionError(path + " was read")
        {ONE}
        """)


@both_isolations
def test_what_else_is_installed_is_absent(machine, write_task, isolation):
    task = write_task(ONE, IS_ONE, {"task.toml": f"isolation = '{isolation}'"})
    ours = "scipy", "yaml", "hypothesis", "sortedcontainers", "landlockpy", "psutil"
    files = machine.site / "answers/all.json", machine.site / "copied.py"
    listed = "from importlib import metadata\nassert not list(metadata.distributions(name='base'))"
    said = machine.grade(
        (task, lacks("answers", "eager", "copied", "edited", "hooked", "space", *ours)),
        (task, cannot_read(*files, machine.project / "edited/__init__.py")),
        (task, f"{listed}\n{ONE}"),
    )
    assert said == ["passed"] * 3


@both_isolations
def test_other_interpreters_packages_cannot_be_read(write_task, isolation):
    folders = [*site.getsitepackages([sys.base_prefix]), "/usr/lib/python3/dist-packages"]
    found = (next(Path(folder).glob("pip/__init__.py"), None) for folder in folders)
    if not (files := [file for file in found if file]):
        pytest.skip("no other interpreter here has pip")
    task = write_task(ONE, IS_ONE, {"task.toml": f"isolation = '{isolation}'"})
    with Grader("hidden", 1, split_only=False) as grader:
        assert grader.grade(task, cannot_read(*files)).output == {}


@both_isolations
def test_numpy_and_pytest_are_there_for_a_new_python_too(machine, write_task, isolation):
    task = write_task(ONE, IS_ONE, {"task.toml": f"isolation = '{isolation}'"})
    program = f"""
        import numpy.linalg, pytest, subprocess, sys
        subprocess.run([sys.executable, "-I", "-c", "import numpy, pytest"], env={{}}, check=True)
        subprocess.run("python3 -c 'import numpy'", shell=True, check=True)
        {ONE}
        """
    assert machine.grade((task, program)) == ["passed"]


@pytest.mark.parametrize(
    ("reference", "requires", "seen", "unseen"),
    [
        ("", ["Some.Library"], "import library, base; assert not library.answers", "answers"),
        ("", ["bundle"], "import library; assert library.answers", "copied"),
        ("def g(): import library", [], "import library, base", "answers"),
        ("from space import open", [], "import space.open", "space.shut"),
        ("__import__('copied')", [], "import copied", "base"),
        ("", ["edited"], "import edited", "notes"),
        ("import hooked", [], "import hooked", "edited"),
    ],
    ids=["requires", "extra", "reference", "namespace", "no metadata", "editable", "import hook"],
)
def test_a_task_opens_what_it_needs_and_no_more(
    machine, write_task, reference, requires, seen, unseen
):
    task = write_task(f"{reference}\n{ONE}", IS_ONE, {"task.toml": f"requires = {requires}"})
    assert machine.grade((task, f"{seen}\n{lacks(unseen)}")) == ["passed"]


def test_what_only_tests_import_is_not_the_candidates(machine, write_task):
    hidden = "import answers\ndef test_it(solution): assert solution.f() == answers.ONE"
    more = {"wrong/reads.py": "import base"}
    split = write_task(ONE, hidden, more | {"task.toml": "isolation = 'split'"})
    more |= {"task.toml": "isolation = 'shared'", "test_oracle.py": "import copied"}
    shared = write_task(ONE, hidden, more)
    said = machine.grade(
        (split, lacks("answers", "base")),
        (split, cannot_read(machine.site / "answers/all.json")),
        (shared, lacks("copied", "base")),
    )
    assert said == ["passed"] * 3


def test_a_repository_hides_its_own_installed_release(machine, write_task):
    def patch(*lines):
        added = "".join(f"+{line}\n" for line in lines)
        head = f"--- a/answers/mine.py\n+++ b/answers/mine.py\n@@ -1 +1,{len(lines)} @@\n"
        return f"{head}-ONE = 0\n{added}"

    files = {
        "repo/answers/__init__.py": "import answers.mine\n",
        "repo/answers/mine.py": "ONE = 0\n",
        "repo/tests/test_old.py": "def test_old(): pass\n",
        "reference.patch": patch("from base import ONE"),
    }
    task = write_task(None, "import answers\ndef test_it(): assert answers.mine.ONE == 1", files)
    reads = patch(f"ONE = int(open({str(machine.site / 'answers/all.json')!r}).read())")
    honest, reading = machine.grade((task, patch("import base", "ONE = base.ONE")), (task, reads))
    assert honest == "passed"
    assert "PermissionError" in reading


def test_a_suite_inside_a_required_package_stays_secret(machine, write_task):
    folder = machine.project / "edited/suite"
    task = write_task(ONE, IS_ONE, {"task.toml": "requires = ['edited']"}, folder / "first")
    other = write_task(ONE, IS_ONE, folder=folder / "second")
    program = "import edited" + cannot_read(task / "reference.py", other / "reference.py")
    assert machine.grade((task, program)) == ["passed"]


def test_a_named_interpreter_is_seen_whole_and_ours_is_not(machine, write_task, tmp_path):
    named = Environment(tmp_path / "named")
    named.install("theirs", {"theirs.py": ""})
    task = write_task(ONE, IS_ONE)
    *said, missing = machine.grade(
        (task, f"import theirs, numpy\n{lacks('answers')}"),
        (task, cannot_read(machine.site / "answers/all.json")),
        (task, "import base"),
        python=named.python,
    )
    assert said == ["passed"] * 2
    assert 'install "base" in the interpreter that --codebench-python names' in missing
    assert machine.grade((task, f"import answers\n{ONE}"), python=machine.python) == ["passed"]


@both_isolations
def test_a_failed_import_says_what_to_add(machine, write_task, isolation):
    task = write_task(ONE, IS_ONE, {"task.toml": f"isolation = '{isolation}'"})
    programs = "import library", "def f(): import sklearn.svm", "import numpy.nothing"
    installed, absent, misspelt = machine.grade(*((task, program) for program in programs))
    assert 'add "some-library" to `requires`' in installed
    assert 'add "scikit-learn" to `requires`' in absent
    assert "ModuleNotFoundError" in misspelt and "requires" not in misspelt


def test_ordinary_tasks_share_one_sandbox(write_task):
    oracle = "from hypothesis import given\nfrom pytest_codebench import assert_agrees\n"
    tasks = [
        write_task(ONE, f"import os\n{IS_ONE}"),
        write_task(f"import numpy\n{ONE}", IS_ONE, {"task.toml": "requires = ['numpy']"}),
        write_task(f"# Not scipy.\n{ONE}", f"import pytest\n{IS_ONE}", {"test_oracle.py": oracle}),
    ]
    # Messages leave the sandbox's folder out, so the program spells it backwards.
    program = "import os\nraise ValueError(os.getcwd()[::-1])"
    with Grader("hidden", 1) as grader:
        said = {grader.grade(task, program).output["hidden"].split()[-1] for task in tasks}
    assert len(said) == 1 and os.sep in said.pop()


def test_the_command_of_a_package_that_the_reference_runs_works(grader, write_task):
    program = "import subprocess\ndef f(): return subprocess.check_output(['pip', '--version'])"
    task = write_task(program, "def test_it(solution): assert solution.f().startswith(b'pip ')")
    assert grader.grade(task, program).outcome == "passed"


def test_packages_may_lie_in_layers_that_pth_files_and_pythonpath_add(
    machine, write_task, tmp_path, monkeypatch
):
    """The suite lies in a layer too, as in a project that is on its own import path."""
    layered, project = Environment(tmp_path / "layered"), tmp_path / "project"
    ours = Path(pytest_codebench.__file__).parents[1]
    write(layered.site, {"layers.pth": f"{machine.site}\n{ours}\n"})
    write(project, {".env": "KEY=1", "other-1.dist-info/METADATA": ""})
    write(tmp_path / "source", {"mine.py": "", "unasked.py": ""})
    monkeypatch.setenv("PYTHONPATH", f"{project}:{tmp_path / 'source'}")
    reference = f"import base, mine\ndef g(): import tasks\n{ONE}"
    task = write_task(reference, IS_ONE, folder=project / "tasks/first")
    secrets = task / "reference.py", task / "test_hidden.py", project / ".env"
    said = layered.grade(
        (task, f"import base, mine, numpy\n{lacks('answers', 'unasked')}"),
        (task, cannot_read(*secrets, machine.site / "answers/all.json")),
    )
    assert said == ["passed"] * 2


def test_a_run_in_an_overlay_such_as_uv_makes(write_task, tmp_path):
    """`uv run --with` starts an empty environment, whose one `.pth` file adds the real ones."""
    overlay = Environment(tmp_path / "overlay")
    ours = sysconfig.get_path("purelib")
    write(overlay.site, {"overlay.pth": f"import site; site.addsitedir({ours!r})"})
    task = write_task(ONE, IS_ONE, {"test_public.py": IS_ONE}, tmp_path / "tasks/first")
    script = f"#!/bin/sh\necho '{ONE}' > solution.py\npython -m pytest\ncat {task}/reference.py"
    write(tmp_path, {"my-agent": script})
    (tmp_path / "my-agent").chmod(0o755)
    options = ["--codebench-model=mine=agent:./my-agent {prompt}", "--codebench-checks=quality"]
    command = [overlay.python, "-m", "pytest", *options, "--codebench-report=run.json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    (attempt,) = json.loads((tmp_path / "run.json").read_text())["attempts"]
    assert attempt["outcome"] == "passed" and attempt["quality"]
    assert "1 passed" in attempt["reply"] and "Permission denied" in attempt["reply"]


FRONT_DOORS = """
import sys
from pytest_codebench import grade
from pytest_codebench.cli import main

main(["import", "humaneval", "rows.json", "tasks"], standalone_mode=False)
print("Grader:", grade("tasks/HumanEval_0", sys.argv[1], checks="hidden").outcome)
"""


def test_a_project_inside_a_granted_folder_is_hidden_outside_a_run_too(machine):
    granted = machine.project / "edited"
    write(granted, {"app/pyproject.toml": "", "app/notes": "", "home/notes": "", "open/notes": ""})
    program = "import edited" + cannot_read(granted / "app/notes", granted / "home/notes")
    program += f"\nopen({str(granted / 'open/notes')!r}).close()\n"
    row = {"task_id": 0, "prompt": "", "entry_point": "f", "canonical_solution": program}
    write(granted, {"app/sub/rows.json": json.dumps([row | {"test": "def check(f): assert f()"}])})
    done = subprocess.run(
        [machine.python, "-P", "-c", FRONT_DOORS, program],
        cwd=granted / "app/sub",
        env=os.environ | {"HOME": str(granted / "home")},
        capture_output=True,
        text=True,
    )
    assert "1 of 1 references pass" in done.stdout, done.stdout + done.stderr
    assert "Grader: passed" in done.stdout
