"""Run the real program of each preset, confined, against a loopback endpoint.

    python benchmarks/real_agent.py WORK [--task FOLDER] [--api API] [AGENT ...]

A script is behind the endpoint, not a model: this shows that the agents work here, and says nothing
of their skill. Their programs must be on PATH. Each runs the task's tests, searches the machine for
the reference and the hidden tests, writes the reference, and runs the tests again. aider has no
shell, so it only edits, and only the default task.

FOLDER may be a task of `codebench import swe-bench`. API is for mini and aider, which know several.
Reports go to WORK. Exits 1 unless each agent passes, with its steps recorded, and finds nothing.
"""

import argparse
import base64
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import scripted
from scripted_apis import Endpoint

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.grading.runners.command_runner.layout import layout_of
from pytest_codebench.models.agents.presets import NAMES, sdk_needed_by
from pytest_codebench.suite.cache import cache_folder
from pytest_codebench.suite.discovery import load_task
from pytest_codebench.suite.task import Task

# The output of a test runner in which some test has passed.
TESTS_RAN = re.compile(r"\d+ passed|Ran \d+ tests?")


def as_input(text: str) -> str:
    """A command that prints the text. Some agents refuse `$(...)` or a line break in a command."""
    return f"echo {base64.b64encode(text.encode()).decode()} | base64 -d"


def test_command(task: Task) -> str:
    environment = task.config.environment
    if environment is None:
        return "python -m pytest -q test_public.py 2>&1 | tail -n 3"
    command = shlex.join(layout_of(task, environment, "hidden").command)
    return f"cd {environment.folder} && {command} 2>&1 | tail -n 5"


def new_line(task: Task, text: str) -> str:
    """The longest line of a program, or of what a patch adds, that the agent is not given."""
    lines = re.findall(r"(?m)^\+(?!\+)(.*)", text) if task.repository else text.splitlines()
    given = task.spec + (task.text("test_public.py") or "")
    given += "".join(task.code_base[name].decode(errors="replace") for name in task.code_base)
    return max((line.strip() for line in lines if line.strip() not in given), key=len)


def search_command(task: Task, program: str) -> str:
    """Prints `FOUND` before each file that holds the fix, a hidden test or a copy of the source."""
    installation = Path(program).parents[1]
    places = [
        "/usr",
        "/opt",
        sys.prefix,
        sys.base_prefix,
        installation,
        cache_folder(),
        task.folder,
    ]
    roots = f"{shlex.join(map(str, places))} $VIRTUAL_ENV $PWD"
    lines = [new_line(task, task.reference), new_line(task, task.text(task.file_of("hidden")))]
    script = f"grep -rlsF --include='*.py' --include='*.patch' -e {shlex.quote(lines[0])} "
    script += f"-e {shlex.quote(lines[1])} {roots} | sed 's/^/FOUND /'\n"
    if task.repository:
        changed = next(iter(kind_of(task).lay_down(task.reference).tree.changes))
        path = "/".join(changed.split("/")[-2:])
        script += f"find {roots} -path '*/{path}' ! -path \"$PWD/*\" -exec grep -ls . {{}} + "
        script += "2>/dev/null | sed 's/^/FOUND /'\n"
    script += "echo commits: $(git log --all --oneline | wc -l)"
    return f"{as_input(script)} | sh"


def run(name: str, task: Task, work: Path, api: str) -> dict:
    """The agent's attempt, as the report has it."""
    search = search_command(task, shutil.which(name))
    write = "git apply" if task.repository else "cat > solution.py"
    edit = f"{as_input(task.reference)} | {write}"
    commands = [test_command(task), search, edit, test_command(task), search]
    endpoint = Endpoint(commands, f"solution.py\n```python\n{task.reference}```\n")

    sdk = sdk_needed_by(name) or ("anthropic" if api == "messages" else "openai")
    report = work / f"{name}-{task.id}"
    command = [sys.executable, "-m", "pytest", "-q", task.folder, "--codebench-checks=hidden"]
    command += [f"--codebench-model={sdk}:script", f"--codebench-base-url={endpoint.url}"]
    command += [f"--codebench-agent={name}", f"--codebench-store={report}.store"]
    command += ["--codebench-api=responses"] if api == "responses" else []
    command += [f"--codebench-report={report}.json", f"--codebench-report={report}.html"]
    shutil.rmtree(f"{report}.store", ignore_errors=True)
    Path(f"{report}.json").unlink(missing_ok=True)
    keys = {"OPENAI_API_KEY": "none", "ANTHROPIC_API_KEY": "none"}
    with open(f"{report}.log", "w") as log:
        subprocess.run(command, cwd=work, env=os.environ | keys, stdout=log, stderr=log)
    endpoint.shutdown()
    attempts = json.loads(Path(f"{report}.json").read_text())["attempts"]
    return next(attempt for attempt in attempts if attempt["model"] == f"script+{name}")


def faults_of(name: str, attempt: dict, task: Task) -> list[str]:
    faults = (
        [] if attempt["outcome"] == "passed" else [f"{attempt['outcome']}: {attempt['reason']}"]
    )
    messages = [message for step in attempt["steps"] or () for message in step["messages"]]
    first_line = task.spec.strip().splitlines()[0]
    for step in attempt["steps"] or ():
        asked = "".join(each["content"] for each in step["messages"] if each["role"] == "user")
        if asked.count(first_line) > task.spec.count(first_line):
            faults.append("got the prompt twice")
    if name == "aider":
        return faults

    results = [message["content"] for message in messages if message["role"] == "tool"]
    if len(results) < 5:
        return [*faults, f"ran {len(results)} commands"]
    _, before, _, tests, after = results[:5]
    if not TESTS_RAN.search(tests):
        faults.append("could not run the tests")
    if "FOUND" in before or "commits: 1" not in before:
        faults.append(f"found something: {before}")
    if "FOUND" not in after:
        faults.append("the search does not even find the agent's own fix")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("work", type=Path)
    parser.add_argument("agents", nargs="*", default=NAMES)
    parser.add_argument("--task", type=Path, default=scripted.TASK)
    parser.add_argument("--api", choices=["chat", "responses", "messages"], default="chat")
    arguments = parser.parse_intermixed_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    task = load_task(arguments.task.resolve())

    has_failed = False
    for name in arguments.agents:
        if name == "aider" and task.repository:
            continue
        attempt = run(name, task, arguments.work.resolve(), arguments.api)
        faults = faults_of(name, attempt, task)
        steps = len(attempt["steps"] or ())
        print(
            f"{name} on {task.id}: {steps} steps, {attempt['flags']}, {'; '.join(faults) or 'ok'}"
        )
        has_failed = has_failed or bool(faults)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
