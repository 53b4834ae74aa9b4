"""`codebench new`: each form of task that it makes runs, and passes the audit."""

import json
import subprocess
import sys

import pytest

FORMS = {
    "guests": ["--exploits", "--turns"],
    "escape": ["--exploits", "--turns", "--cases"],
    "clamp": ["--turns"],
    "clamp_cases": ["--turns", "--cases"],
    "clamp_stdin": ["--turns", "--stdin"],
}


@pytest.fixture(scope="module")
def made(tmp_path_factory, codebench):
    root = tmp_path_factory.mktemp("new")
    for name, options in FORMS.items():
        assert codebench("new", root / "tasks" / name, *options).exit_code == 0
    return root


def test_they_pass_the_audit_and_only_the_exploit_catches_the_insecure_solution(made, codebench):
    options = "--allow=similar", "--mutants=0", "--repeats=0", "-n2", f"--report={made}/audit.json"
    result = codebench("audit", made / "tasks", *options)
    assert result.exit_code == 0, result.output
    tasks = json.loads((made / "audit.json").read_text())["tasks"]
    assert [task["weaknesses"] for task in tasks.values()] == [[]] * len(FORMS)
    for name in "guests", "escape":
        assert tasks[name]["wrong"] == {"wrong/trusts_the_names.py": ["security"]}


def test_their_tests_pass_in_plain_pytest(made):
    command = [sys.executable, "-m", "pytest", "-v", "tasks/guests", "tasks/escape"]
    done = subprocess.run(command, cwd=made, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("test_a_name_cannot_add_a_tag") == 4


@pytest.mark.parametrize("protocol", ["expansion", "editing", "refactor"])
def test_the_turns_are_what_a_model_is_sent(made, codebench, protocol):
    result = codebench("show", made / "tasks/guests", f"--protocol={protocol}")
    assert "`guests(names" in result.output
    assert "Nobody is here." in result.output


def test_it_names_the_options(tmp_path, codebench):
    for output in codebench("new", "--help").output, codebench("new", tmp_path / "a").output:
        assert "--exploits" in output
        assert "--turns" in output


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--turns"], "--turns needs --model"),
        (["--exploits"], "exists"),
        (["--exploits", "--stdin"], "without --stdin"),
    ],
)
def test_it_leaves_an_existing_task_alone(tmp_path, codebench, options, words):
    codebench("new", tmp_path)
    before = sorted(tmp_path.iterdir())
    result = codebench("new", tmp_path, *options)
    assert result.exit_code == 2
    assert words in result.output
    assert sorted(tmp_path.iterdir()) == before
