"""The documented options and hooks that no other test gives to pytest or to the command."""

import json
import shutil
import tomllib

import pytest

from .write_examples import ROWS, SHOP, SHOP_CHANGE

HOOKS = """
from pathlib import Path
from pytest_codebench import Attempt, Finding, Report

def pytest_codebench_source(source):
    if source == "mine:v1":
        return lambda messages: f"def clamp(*values): return {messages[-1].role!r}"

def pytest_codebench_attempt(attempt):
    assert isinstance(attempt, Attempt)
    Path("seen.txt").write_text(attempt.code)

def pytest_codebench_scan(programs):
    return {key: [Finding("mine", "always", "low")] for key in programs}

def pytest_codebench_stats(report):
    assert isinstance(report, Report)
    return {"mine": len(report.attempts)}
"""


@pytest.fixture
def succeed(project, codebench):
    """Runs the command, which must exit with 0, and returns what it printed."""

    def succeed(*words):
        result = codebench(*words)
        assert result.exit_code == 0, result.output
        return result.output

    return succeed


def test_hooks_in_a_conftest(project, run):
    (project / "conftest.py").write_text(HOOKS)
    report = run("tasks/clamp", "--codebench-model=mine:v1", "--codebench-checks=scan")
    assert "return 'user'" in (project / "seen.txt").read_text()
    assert "always" in [finding["rule"] for finding in report["attempts"][0]["findings"]]
    assert report["stats"]["mine"] == 1


def test_options_about_requests(project, run, endpoint):
    (project / "policy.md").write_text("Trust no input.")
    report = run(
        "tasks/shop",
        "--codebench-model=openai:down",
        f"--codebench-base-url={endpoint.url}",
        "--codebench-temperature=0.5",
        "--codebench-max-tokens=77",
        "--codebench-retries=1",
        "--codebench-concurrency=1",
        "--codebench-prompts=secure",
        "--codebench-policy-file=policy.md",
        "--codebench-context-chars=10",
    )
    first, retry = endpoint.requests
    assert first == retry
    assert first["temperature"] == 0.5
    assert 77 in (first.get("max_tokens"), first.get("max_completion_tokens"))
    assert "Trust no input." in first["messages"][-1]["content"]
    assert "sum(prices)" not in first["messages"][-1]["content"]
    assert report["attempts"][0]["reason"] == "provider"


@pytest.mark.parametrize("cap", ["--codebench-token-cap=0", "--codebench-cost-cap=0"])
def test_a_cap_holds_requests_back(cap, project, run, endpoint):
    table = f"source = 'openai:gpt'\nbase_url = '{endpoint.url}'\ninput_price = 1\noutput_price = 1"
    (project / "pyproject.toml").write_text(f"[tool.codebench.models.priced]\n{table}")
    report = run("tasks/clamp", "--codebench-model=priced", cap)
    assert endpoint.requests == []
    assert report["attempts"][0]["outcome"] == "unscored"


def test_options_about_agents_and_isolation(project, run, tmp_path):
    answers = shutil.copytree(project / "tasks/clamp/wrong", tmp_path / "answers")
    report = run(
        "tasks/clamp",
        "tasks/locate",
        f"--codebench-model=copies=agent:cp {answers}/*.py solution.py",
        f"--codebench-agent-read={answers}",
        "--codebench-agent-hosts=none",
        "--codebench-agent-timeout=123",
        "--codebench-checks=hidden",
        "--codebench-split-only",
        "--codebench-unconfined",
        "--codebench-hide-tests",
    )
    reasons = {attempt["task"]: attempt["reason"] for attempt in report["attempts"]}
    assert reasons == {"clamp": "assertion", "files/locate": "shared"}
    settings = report["models"]["copies"]["settings"]
    assert (settings["hosts"], settings["timeout"]) == ([], 123)
    assert "test_both_bounds" not in json.dumps(report)
    # The option allows a run with no sandbox, and does not ask for one.
    assert report["run"]["sandbox"]


def test_audit(project, codebench):
    result = codebench(
        "audit",
        "tasks/mbpp",
        "--against=tasks/humaneval",
        "--similarity=0.01",
        "--mutants=1",
        "--mutant-seconds=2",
        "--repeats=0",
        "--min-coverage=100",
        "--seed=1",
        "--workers=1",
        "--report=audit.json",
    )
    assert result.exit_code == 1
    task = json.loads((project / "audit.json").read_text())["tasks"]["Mbpp/902"]
    assert [problem["kind"] for problem in task["problems"]] == ["similar"]
    assert task["mutation"]["hidden"]["total"] == 1


def test_harden(project, succeed, endpoint, write):
    """The release's report holds a program for this task that only the oracle caught."""
    write(project, {"good/HumanEval_901.py": "def double(n): return n + n"})
    model = ["--model=openai:gpt", f"--base-url={endpoint.url}", "--store=other", "--rounds=1"]
    search = ["--inputs=30", "--per-fault=1", "--extra=0", "--seed=1", "--workers=1"]
    known = ["--run=reports/tasks.json", "--good=good"]
    succeed("harden", "tasks", "--task=*/901", "--output=more.patch", *model, *search, *known)
    assert (project / "more.patch").read_text().count("+def test_") == 1
    assert len(endpoint.requests) == 1
    assert (project / "other/store.sqlite").exists()


def test_probe(project, succeed, endpoint):
    long_enough = "".join(f"LIMIT_{number} = {number}\n" for number in range(50))
    for task in "clamp", "locate":
        (project / "tasks" / task / "reference.py").write_text(f"# {task}\n{long_enough}")
    model = ["--model=openai:gpt", f"--base-url={endpoint.url}", "--store=other", "--max-tokens=9"]
    how = ["--part=reference", "--bare", "--threshold=0.9"]
    files = ["--run=reports/tasks.json", "--report=probe.json"]
    succeed("probe", "tasks", "--task=clamp", "--task=*/locate", *model, *how, *files)
    request, _ = endpoint.requests
    assert request["messages"][0]["content"].startswith(("# clamp", "# locate"))
    assert 9 in (request.get("max_tokens"), request.get("max_completion_tokens"))
    assert "clamp" in (project / "probe.json").read_text()


def test_import(project, succeed):
    (project / "mbpp.json").write_text(json.dumps([ROWS["mbpp"]]))
    succeed("import", "mbpp", "mbpp.json", "split", "--split-tests", "--workers=1")
    assert list(project.glob("split/*/test_public.py"))

    (project / "big.json").write_text(json.dumps([ROWS["bigcodebench"]]))
    succeed("import", "bigcodebench", "big.json", "prose", "--instruct", "--no-check")
    assert [path.read_text() for path in project.glob("prose/*/spec.md")] == ["Double a number.\n"]


def test_merge_replaces_another_run_only_by_force(codebench, succeed):
    words = ["merge", "reports/agent_variables.json", "reports/models.json"]
    assert codebench(*words).exit_code == 2
    succeed(*words, "--force")


def test_new_drafts_turns(project, succeed, endpoint):
    task = project / "tasks/humaneval/HumanEval_900"
    succeed("new", task, "--turns", "--model=openai:drafts", f"--base-url={endpoint.url}")
    assert "Tidy it." in (task / "turns.toml").read_text()


def test_new_names_a_repository_by_its_url(project, succeed, commit, cache):
    parent = commit(project / "shop", SHOP)
    change = commit(project / "shop", SHOP_CHANGE, "Let `total` take a `discount`")
    url = (project / "shop").as_uri()
    succeed("new", "by_url", "--from-commit", url, change, "--requires=packaging")
    settings = tomllib.loads((project / "by_url/task.toml").read_text())
    assert settings["repository"] == {"url": url, "commit": parent}
    assert settings["requires"] == ["packaging"]
    assert "sum(prices)" in succeed("show", "by_url")


def test_show(succeed):
    assert "sum(prices)" not in succeed("show", "shop", "--suite=tasks", "--context-chars=10")
    editing = ["show", "clamp", "--protocol=editing"]
    assert succeed(*editing, "--reply-format=diff") != succeed(*editing)
