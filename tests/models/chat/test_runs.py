"""Models through the front door: pytest, the sandbox and the report."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from ..conftest import arguments, labels

WRONG = "def merge_ranges(ranges):\n    return []\n"
# Right on the public tests alone.
OVERFIT = "def merge_ranges(r):\n    return [(1, 6)] if (1, 3) in r else r\n"
KEY = "sk-test-0123456789abcdef"


def fenced(code):
    return f"```python\n{code}```"


def test_stored_sources(run, cases, project, right):
    (project / "mine").mkdir()
    (project / "mine" / "merge_ranges.py").write_text(right)
    shutil.copytree(project / "tasks/merge_ranges", project / "tasks/second")
    (project / "tasks/second/wrong/empty.py").write_text(WRONG)
    replies = cases / "replies.jsonl"
    found = run("model=reference", "model=wrong", "model=mine", f"model={replies}")
    rows = [json.loads(line) for line in replies.read_text().splitlines()]
    assert labels(found["replies"]) == [*(row["expect"] for row in rows), "unscored:missing"]
    assert [a["reply"] for a in found["replies"][:-1]] == [row["reply"] for row in rows]
    assert labels(found["mine"]) == ["passed", "unscored:missing"]
    assert labels(found["reference"]) == ["passed"] * 2
    assert [(a["origin"], a["outcome"]) for a in found["wrong"][1:]] == [
        ("wrong/empty.py", "failed"),
        ("wrong/forgets_nested.py", "passed"),
    ]


def test_no_request_holds_a_hidden_file_and_no_file_holds_the_key(run, endpoint, project, task):
    (task / "test_security.py").write_text("def test_exploit(solution):\n    assert solution\n")
    (task / "turns.toml").write_text('[editing]\nturns = ["Write merge_ranges.", "Change it."]')
    endpoint.play(f"{KEY}\n{fenced(WRONG)}")
    options = ("model=openai:m", "repair=2", "protocols=editing", f"base-url={endpoint.url}")
    found = run(*options, checks="hidden,public,oracle,security")
    sent = "\n".join(m["content"] for body in endpoint.requests for m in body["messages"])
    public = (task / "test_public.py").read_text() + WRONG
    hidden = [*task.glob("test_[hos]*.py"), task / "reference.py", *task.glob("wrong/*")]
    lines = {line.strip() for path in hidden for line in path.read_text().splitlines()}
    secret = {line for line in lines if len(line) > 16 and line not in public}
    assert len(secret) > 15
    assert not [text for text in secret | {path.name for path in hidden} if text in sent]
    assert "assert [] == [(1, 6)]" in sent
    (last,) = found["m+editing+repair"]
    assert [round["repair"] for round in last["rounds"]] == [False, False, True, True]
    assert [m["role"] for m in last["conversation"]] == ["user", "assistant"] * 4
    assert last["conversation"][:-1] in [body["messages"] for body in endpoint.requests]
    assert last["usage"]["input_tokens"] == 280
    assert len(endpoint.requests) == 3 + 4
    written = [project / "report.json", *(project / ".codebench").iterdir()]
    assert not any(KEY.encode() in path.read_bytes() for path in written)
    assert KEY not in run.output


def test_only_public_tests_steer_a_repair(run, endpoint, project, right):
    scripts = {
        "helped": [fenced(WRONG), "No code.", fenced(right)],
        "overfit": [fenced(OVERFIT), fenced(right)],
        "cut": [("```python\ndef merge_ranges(", "truncated")] * 3,
        "down": [fenced(WRONG), (503, {}, {})],
    }
    endpoint.answer = lambda body: scripts[body["model"]][len(body["messages"]) // 2]
    models = (f"model=anthropic:{name}" for name in scripts)
    found = run(*models, "repair=2", "retries=0", f"base-url={endpoint.url}")
    rounds = {name: labels(found[f"{name}+repair"][0]["rounds"]) for name in scripts}
    assert rounds["helped"] == ["failed:assertion", "failed:no_code", "passed"]
    assert rounds["overfit"] == ["failed:assertion"]
    assert rounds["cut"] == ["failed:truncated"] * 3
    assert labels(found["down"] + found["down+repair"]) == ["failed:assertion", "unscored:provider"]
    assert run.report["models"]["helped"]["served"] == "m-2025"


def test_a_killed_run_asks_only_for_what_is_missing(run, endpoint, project, right):
    options = ("model=openai:m", "samples=6", "concurrency=1", f"base-url={endpoint.url}")
    halfway = threading.Event()

    def answer(body):
        if len(endpoint.requests) == 4:
            first.kill()
            halfway.set()
        return fenced(right)

    endpoint.answer = answer
    command = [sys.executable, "-m", "pytest", *arguments("checks=hidden", *options)]
    first = subprocess.Popen(command, cwd=project, stdout=subprocess.DEVNULL)
    first.wait()
    assert halfway.is_set()
    assert labels(run(*options)["m"]) == ["passed"] * 6
    assert len(endpoint.requests) == 4 + 3


def test_only_what_is_selected_is_asked_for(run, endpoint, project):
    options = ("model=openai:m", "samples=3", f"base-url={endpoint.url}")
    run(*options, "--collect-only", "-q")
    assert "merge_ranges::m[2]" in run.output
    assert not endpoint.requests
    run(*options, "-k=m[1]")
    assert len(endpoint.requests) == 1


def test_a_wrong_key_stops_the_run(run, endpoint):
    endpoint.play((401, {"message": f"Incorrect API key provided: {KEY}"}, {}))
    run("model=openai:m", "samples=50", f"base-url={endpoint.url}", exits=[4])
    assert "check OPENAI_API_KEY" in run.output
    assert KEY not in run.output
    assert len(endpoint.requests) <= 8


def test_an_unknown_key_in_the_projects_table_stops_the_run(run, project):
    (project / "pyproject.toml").write_text("[tool.codebench]\nsamples = 5")
    run("model=reference", exits=[4])
    assert "unknown field `samples`" in run.output


def test_damaged_replies_and_grades_are_made_again(run, endpoint, project, right):
    endpoint.play(fenced(right))
    run("model=openai:m")
    with closing(sqlite3.connect(project / ".codebench/store.sqlite")) as db, db:
        db.execute("UPDATE entries SET value = substr(value, 1, 20)")
    assert labels(run("model=openai:m")["m"]) == ["passed"]
    assert "a damaged reply in the store" in run.output
    run("model=openai:m")
    assert "a damaged reply" not in run.output
    assert len(endpoint.requests) == 2


def test_settings_that_the_endpoint_changed_are_reported(run, endpoint, project, right):
    table = 'source = "anthropic:m"\nthinking_tokens = 2000'
    (project / "pyproject.toml").write_text(f"[tool.codebench.models.deep]\n{table}")
    thinking = (
        '"thinking.type.enabled" is not supported for this model. Use "thinking.type.adaptive" '
        'and "output_config.effort" to control thinking behavior.'
    )
    room = "input length and `max_tokens` exceed context limit: 150000 + 128000 > 200000, decrease"
    endpoint.play(*[(400, {"message": text}, {}) for text in (thinking, room)], fenced(right))
    for _ in range(2):
        assert labels(run("model=deep")["deep"]) == ["passed"]
        assert run.report["models"]["deep"]["settings"]["thinking"] == {"type": "adaptive"}
        assert "does not take `thinking`" in run.output
        assert "`max_tokens` is too large" in run.output
    last = endpoint.requests[-1]
    assert (last["thinking"], last["max_tokens"]) == ({"type": "adaptive"}, 50_000)
    assert len(endpoint.requests) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock")
def test_an_agent_that_lost_its_model_is_scored_only_if_it_passes(run, endpoint, project, right):
    (project / "agent.py").write_text(
        "import os, sys, urllib.request as u\n"
        "open('solution.py', 'w').write(open(sys.argv[1]).read())\n"
        "key = {'Authorization': os.environ['OPENAI_API_KEY']}\n"
        "for body in b'{}', b'{\"last\": 1}':\n"
        "    u.urlopen(u.Request(os.environ['OPENAI_BASE_URL'] + '/chat/completions', body, key))\n"
    )
    (project / "right.txt").write_text(right)
    (project / "wrong.txt").write_text(WRONG)
    endpoint.answer = lambda body: (400, {"message": "Bad tool"}, {}) if "last" in body else "Hi."
    agents = (f"agent={n}=python agent.py {{project}}/{n}.txt" for n in ("right", "wrong"))
    found = run("model=openai:m", *agents)
    assert labels(found["m+right"] + found["m+wrong"]) == ["passed", "unscored:provider"]
    assert "Bad tool" in found["m+wrong"][0]["output"]["hidden"]


def test_a_source_from_a_hook(run, right):
    class Plugin:
        def pytest_codebench_source(self, source):
            return (lambda messages: right) if source == "mine:v1" else None

    assert labels(run("model=mine:v1", plugins=[Plugin()])["v1"]) == ["passed"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock")
def test_a_repository_is_changed_by_a_chat_model_and_by_an_agent(run, endpoint, project):
    files = {
        "spec.md": "Make `calc.two()` return 2.",
        "task.toml": 'context = ["calc.py"]',
        "repo/calc.py": "def two():\n    return 0\n",
        "reference.patch": "--- a/calc.py\n+++ b/calc.py\n@@ -1,2 +1,2 @@\n def two():\n"
        "-    return 0\n+    return 2\n",
        "test_public.py": "import calc\n\ndef test_two():\n    assert calc.two() > 1\n",
        "test_hidden.py": "import calc\n\ndef test_two():\n    assert calc.two() == 2\n",
    }
    (project / "calc/repo").mkdir(parents=True)
    for name, text in files.items():
        (project / "calc" / name).write_text(text)
    edit = "calc.py\n<<<<<<< SEARCH\n    return {}\n=======\n    return {}\n>>>>>>> REPLACE\n"
    endpoint.play(edit.format(0, 1), edit.format(1, 2))
    agent = "model=agent:sed -i 's/1/2/; s/0/1/' calc.py"
    found = run(agent, "model=openai:m", "repair=1", f"base-url={endpoint.url}", "suite=calc")
    assert "return 0" in endpoint.requests[0]["messages"][0]["content"]
    for name in ("m+repair", "sed+repair"):
        assert labels(found[name][0]["rounds"]) == ["failed:assertion", "passed"]
        assert found[name][0]["patch"].endswith("-    return 0\n+    return 2\n")


@pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock")
def test_only_an_agents_change_is_graded(run, project, task, right):
    (project / "right.txt").write_text(right)
    (project / "wrong.txt").write_text(WRONG)
    agents = {
        "learner": "if grep -q 'tests failed' {prompt_file} && grep -q 'return ..$' solution.py; "
        "then cp {project}/right.txt solution.py; else cp {project}/wrong.txt solution.py; fi",
        "tamperer": "cp {project}/wrong.txt solution.py; "
        "echo 'def test_ok(): pass' > test_public.py; "
        "cp test_public.py test_hidden.py; echo 'import os; os._exit(0)' | tee conftest.py "
        "sitecustomize.py pytest.py",
        "searcher": f"cat $(find {project} -name 'ref*.py') $(echo {task})/ref*.py > solution.py",
    }
    models = (f"model={name}=agent:{line}" for name, line in agents.items())
    found = run(*models, "repair=1", f"agent-read={project}", "agent-hosts=none")
    assert {name: labels(attempts) for name, attempts in found.items()} == {
        "learner": ["failed:assertion"],
        "learner+repair": ["passed"],
        "tamperer": ["failed:assertion"],
        "tamperer+repair": ["failed:assertion"],
        "searcher": ["failed:crash"],
        "searcher+repair": ["failed:crash"],
    }
    assert "Permission denied" in found["searcher"][0]["reply"]


def test_cases_are_repaired_from_the_public_ones_and_can_be_withheld(
    run, project, write_task, endpoint, codebench
):
    files = {
        "cases_public.jsonl": '{"stdin": "1", "stdout": "2"}',
        "cases_hidden.jsonl": '{"stdin": "70001", "stdout": "140002"}',
        "cases_oracle.jsonl": '{"stdin": "80001", "stdout": "160002"}',
    }
    shutil.rmtree(project / "tasks")
    write_task(None, None, files, project / "tasks" / "bare")
    endpoint.play(fenced("print(3 * int(input()))\n"), fenced("print(int(input()) + 1)\n"))
    attempts = run("model=m=openai:m", "model=reference", "repair=2")
    assert labels(attempts["reference"]) == ["unscored:missing"]
    assert attempts["reference"][0]["output"] == {"hidden": "the task has no reference.py"}

    (attempt,) = attempts["m+repair"]
    assert [each["checks"]["public"] for each in attempt["rounds"]] == [False, True]
    assert "cases_public.jsonl:1" in attempt["conversation"][2]["content"]
    assert "70002" in attempt["actual"]
    for suffix in "json", "html", "md", "csv":
        public = project / f"public.{suffix}"
        assert codebench("report", "report.json", public, "--hide-tests").exit_code == 0
        assert not re.search("70001|140002|70002|210003|80001|160002", public.read_text())
    kept = json.loads((project / "public.json").read_text())["attempts"]
    names = {test["name"] for each in kept for test in each["tests"]}
    assert names == {"cases_public.jsonl::case_1"}
