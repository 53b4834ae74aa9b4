"""Nothing drops out of a suite in silence, and no sound folder raises an alarm."""

import re
import subprocess

import pytest
from click.testing import CliRunner

from pytest_codebench import CodebenchError, Grader
from pytest_codebench.cli import main
from pytest_codebench.suite.discovery import CORE, load_task, load_tasks

ONE = "def f(): return 1\n"
TEST = "def test_f(solution): assert solution.f() == 1\n"
PATCH = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n"
REPOSITORY = {"reference.py": None, "reference.patch": PATCH, "repo/a.py": "x = 1\n"}


@pytest.fixture
def suite(write_task):
    """A suite with one sound task."""
    return write_task(ONE, TEST).parent


def warnings_of(*paths):
    warnings = []
    load_tasks(paths, warn=warnings.append)
    return warnings


@pytest.mark.parametrize(
    ("right", "slips"),
    [
        ("spec.md", "Spec.md|SPEC.MD|spec.md.txt|spec.txt|spec|specs.md|spec (1).md|spec.md "),
        ("spec.md", "sepc.md|specification.md|spec.markdown|spec.md.md"),
        ("test_hidden.py", "hidden_test.py|tests_hidden.py|test-hidden.py|TestHidden.py|hidden.py"),
        ("test_hidden.py", "test_hidden.py.txt|test_hiden.py|test_hidden copy.py|hiddentests.py"),
        ("test_security.py", "test_exploit.py|exploits.py|security_test.py|test_secuirty.py"),
        ("test_public.py", "public_tests.py|Test_Public.py|test_public.py.txt"),
        ("test_oracle.py", "test_orcale.py|oracle_test.py"),
        ("reference.py", "Reference.py|refrence.py|ref.py|reference_solution.py|reference.txt"),
        ("starter.py", "Starter.py|starter_code.py"),
        ("conftest.py", "Conftest.py|conftest.py.txt"),
        ("task.toml", "Task.toml|tasks.toml|task.toml.txt"),
        ("turns.toml", "turn.toml"),
    ],
)
def test_a_misnamed_file_is_an_error_that_gives_the_right_name(write_task, suite, right, slips):
    folder = write_task(ONE, TEST, {right: None})
    for slip in slips.split("|"):
        (folder / slip).write_text(TEST)
        named = f"{re.escape(slip)}.* to {right}"
        with pytest.raises(CodebenchError, match=named):
            load_tasks([suite])
        with pytest.raises(CodebenchError, match=named):
            load_task(folder)
        (folder / slip).unlink()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"oracle_test.py": "TestIt = Machine.TestCase"}, "rename it to test_oracle.py"),
        ({"Wrong/a.py": ONE}, "Wrong is not read: rename it to wrong"),
        (REPOSITORY | {"overlays/test_a.py": TEST}, "rename it to overlay"),
        (REPOSITORY | {"repo/a.py": None, "repository/a.py": ""}, "rename it to repo,"),
        (REPOSITORY | {"reference.patch": None, "reference.diff": PATCH}, "to reference.patch"),
        ({"test_security.py/a.py": ""}, "test_security.py is a folder"),
    ],
)
def test_so_are_other_slips(write_task, files, cause):
    with pytest.raises(CodebenchError, match=cause):
        load_task(write_task(ONE, TEST, files))


@pytest.mark.parametrize("name", ["spec.md", "test_security.py"])
def test_so_is_a_link_to_nothing(write_task, suite, name):
    (write_task(ONE, TEST, {name: None}) / name).symlink_to("gone")
    with pytest.raises(CodebenchError, match=f"{name} is a link to gone, which is not there"):
        load_tasks([suite])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"spec.md": None, "README.md": ""}, "is not a task: it has no spec.md"),
        ({"test_hidden.py": None, "reference.py": None}, "is not a task: it has no test_hidden.py"),
        ({"test_security.py": TEST, "test_exploit.py": TEST}, "test_exploit.py holds tests that"),
        ({"tests/test_edges.py": TEST}, "test_edges.py holds tests that no check runs"),
        ({"task.yaml": ""}, "task.yaml is not read"),
        ({"wrong/a.py.txt": ONE}, "a.py.txt is not read"),
        ({"more/spec.md": "", "more/test_hidden.py": TEST}, "more is left out"),
    ],
)
def test_what_may_be_on_purpose_is_a_warning(write_task, suite, files, cause):
    write_task(ONE, TEST, files)
    (warning,) = warnings_of(suite)
    assert cause in warning


def test_sound_suites_raise_no_alarm(write_task, suite):
    hidden = f"import oracle\nfrom test_exploit import *\nDATA = __file__, 'task.json'\n{TEST}"
    files = {
        "oracle.py": ONE,
        "test_exploit.py": TEST,
        "task.json": "",
        "security.py": ONE,
        "test_helpers.py": ONE,
        "test_public.py.bak": TEST,
        "Spec.md.txt": "",
        "solution.py": ONE,
        "restart.py": ONE,
        "wrong/README.md": "",
        "../SPEC.md": "",
        "../hidden_tests.py": "",
        "../docs/notes/spec.md": "",
        "../helpers/reference.py": "",
    }
    write_task(ONE, hidden, files)
    write_task(ONE, TEST, REPOSITORY | {"repo/tests/test_a.py": TEST, "repro/a.py": ""})
    assert warnings_of(suite, CORE) == []


def test_the_side_files_of_macos_and_jupyter_are_no_part_of_a_task(write_task):
    files = REPOSITORY | {"wrong/a.patch": PATCH}
    clean, littered = write_task(ONE, TEST, files), write_task(ONE, TEST, files)
    for name in "._spec.md", "._test_security.py", "wrong/._a.patch", "repo/._a.py":
        (littered / name).write_bytes(b"\x00\x05\x16\x07\x00\x02\xff")
    for name in "test_hidden-checkpoint.py", "a-checkpoint.patch":
        for folder in ".", "wrong", "repo":
            (littered / folder / ".ipynb_checkpoints").mkdir(exist_ok=True)
            (littered / folder / ".ipynb_checkpoints" / name).write_text(TEST)
    assert load_task(littered).files == load_task(clean).files
    assert load_task(littered).digest == load_task(clean).digest
    assert warnings_of(littered) == []
    tracked = ".ipynb_checkpoints/a-checkpoint.patch"
    (littered / "reference.patch").write_text(PATCH.replace("a.py", tracked))
    assert tracked in load_task(littered).code_base


@pytest.mark.parametrize("link", ["repo/package", "overlay", "wrong"])
def test_a_linked_folder_of_code_is_an_error(write_task, tmp_path, link):
    folder = write_task(ONE, TEST, REPOSITORY | {"../../shared/b.py": ONE})
    (folder / link).symlink_to(tmp_path / "shared")
    with pytest.raises(CodebenchError, match=f"{link} is a link to a folder"):
        load_task(folder)


def test_a_link_within_a_repository_is_a_warning(write_task, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEBENCH_CACHE", str(tmp_path / "cache"))
    local = write_task(ONE, TEST, REPOSITORY | {"repo/src/b.py": ONE})
    (local / "repo/lib").symlink_to("src")
    git = ["git", "-C", local / "repo", "-c", "user.name=t", "-c", "user.email=t@localhost"]
    for step in ["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]:
        subprocess.run([*git, *step], check=True)
    table = f"[repository]\nurl = '{local}/repo'\ncommit = 'HEAD'"
    named = write_task(ONE, TEST, REPOSITORY | {"repo/a.py": None, "task.toml": table})
    for folder in local, named:
        (warning,) = warnings_of(folder)
        assert "lib is a link to a folder" in warning


def test_every_front_door_names_the_cause(pytester, write_task):
    """The only task is misnamed, which must not lead to the core suite."""
    write_task(ONE, TEST, {"spec.md": None, "Spec.md": ""}, pytester.path / "tasks/one")
    cause = "rename 'Spec.md' to spec.md"
    model = "--codebench-model=reference"
    for options in [], [model], [model, "--codebench-suite=tasks"]:
        result = pytester.runpytest_subprocess(*options)
        assert result.ret and cause in f"{result.stdout}{result.stderr}"
    for command in "list", "list tasks", "show one", "show tasks/one":
        result = CliRunner().invoke(main, command)
        assert result.exit_code == 2 and cause in result.stderr
    with Grader() as grader, pytest.raises(CodebenchError, match=cause):
        grader.grade("tasks/one", ONE)


def test_every_front_door_passes_on_a_warning(pytester, write_task, grader):
    folder = write_task(ONE, TEST, {"test_edges.py": TEST}, pytester.path / "tasks/one")
    cause = "test_edges.py holds tests that no check runs"
    assert cause in str(pytester.runpytest_subprocess("--codebench-model=reference", "--co").stdout)
    assert cause in str(pytester.runpytest_subprocess("-Werror").stdout)
    assert cause in CliRunner().invoke(main, "list").stderr
    with pytest.warns(RuntimeWarning, match=cause):
        assert grader.grade(folder, ONE).outcome == "passed"


def test_another_project_is_left_alone(pytester, write_task):
    files = {"spec.md": None, "SPEC.md": "", "../tasks/starter.py": "", "../tasks/reference.py": ""}
    write_task(ONE, "def test_dot_files(): pass", files, pytester.path / "tests")
    result = pytester.runpytest_subprocess("-Werror")
    result.assert_outcomes(passed=1)
    assert "SPEC.md" not in str(result.stdout)
    assert CliRunner().invoke(main, "list").output.endswith("100 tasks\n")
