"""A sandbox as the code that owns it sees it, with children that run the text they are sent."""

import logging
import os
import re
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from pytest_codebench import Grader
from pytest_codebench.sandbox.host.probes import probe
from pytest_codebench.sandbox.host.sandbox import Sandbox
from pytest_codebench.sandbox.host.watch import Budget, Exceeded, Watch
from pytest_codebench.sandbox.messages import Role
from pytest_codebench.sandbox.policy import Policy

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tries Linux's mechanisms")

ROLE = """
import os, time

def start(server):
    server.serve(lambda channel: exec(channel.recv(4096)))
"""


def start_sandbox(library, **policy):
    Path(library, "runs_text.py").write_text(ROLE)
    roles = {"runner": Role("runs_text", reads=["tests"])}
    return Sandbox(Policy(libraries=(str(library),), **policy), roles)


def exit_code_of(sandbox, program):
    child = sandbox.fork_servers["runner"].spawn(memory_mb=512, disk_mb=1)
    child.channel.sendall(program.encode())
    # The pipe closes only once the process has its exit code.
    with open(child.output, "rb", closefd=False) as output:
        output.read()
    child.close()
    return child.exit_code


def test_a_childs_exit_code_is_right_where_asserts_are_off(tmp_path):
    script = f"""
import runpy
tests = runpy.run_path({__file__!r})
sandbox = tests["start_sandbox"]({str(tmp_path)!r})
print([tests["exit_code_of"](sandbox, f"os._exit({{code}})") for code in (3, 4)])
sandbox.close()
"""
    assert subprocess.check_output([sys.executable, "-O", "-c", script], text=True) == "[3, 4]\n"


@pytest.mark.parametrize("abi", [1, 1000], ids=["first Landlock", "as it is"])
def test_a_folder_is_within_reach_only_while_it_lies_in_a_granted_one(tmp_path, abi):
    with closing(start_sandbox(tmp_path, landlock_abi=abi)) as sandbox:

        def can(step):
            program = f"try: {step}\nexcept OSError: os._exit(1)"
            return {0: True, 1: False}[exit_code_of(sandbox, program)]

        def rights(folder):
            steps = {
                "list": f"os.listdir('{folder}')",
                "read": f"open('{folder}/file')",
                "write": f"open('{folder}/file', 'a')",
                "chmod": f"os.chmod('{folder}/file', 0o600)",
                "link": f"os.link('{folder}/file', 'link'); os.unlink('link')",
            }
            return {name for name, step in steps.items() if can(step)}

        shelved = Path(sandbox.root, "shelf", "copy")
        shelved.mkdir(parents=True)
        (shelved / "file").touch()
        assert rights(shelved) == set()
        assert not can(f"os.rename('{shelved}', 'taken')")

        in_work = shelved.rename(f"{sandbox.root}/work/copy")
        assert rights(in_work) == {"list", "read", "write", "chmod", "link"}
        in_tests = in_work.rename(f"{sandbox.root}/tests/copy")
        assert rights(in_tests) == {"list", "read"}
        in_tests.rename(shelved)
        assert rights(shelved) == set()


def test_the_log_tells_of_the_sandbox_its_probe_its_children_and_their_limits(tmp_path, caplog):
    caplog.set_level(logging.DEBUG, "pytest_codebench.sandbox")
    budget = Budget(
        cpu_seconds=30, idle_seconds=0.2, memory_mb=512, disk_mb=1, output_mb=1, processes=4
    )
    with closing(start_sandbox(tmp_path)) as sandbox:
        server = sandbox.fork_servers["runner"]
        probe(sandbox, server)
        with closing(server.spawn(budget.memory_mb, budget.disk_mb)) as child:
            child.channel.sendall(b"time.sleep(60)")
            with pytest.raises(Exceeded):
                list(Watch(sandbox, [child], budget).read(child))

    assert f"started a sandbox in {sandbox.root} with {sandbox.mechanisms}" in caplog.text
    assert "missing protections: []" in caplog.text
    assert "a limit was exceeded (timeout: slept or waited for too long)" in caplog.text
    assert f"runner {child.pid} was ended with exit code -9" in caplog.text
    assert {record.levelname for record in caplog.records} == {"DEBUG"}


@pytest.mark.parametrize("launcher", ["launcher", "agent_launcher"])
def test_a_launcher_loads_nothing_that_only_the_host_needs(launcher):
    """A fork server inherits all that the launcher has loaded, and each fork pays for that."""
    script = f"import sys, pytest_codebench.sandbox.inside.{launcher}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"logging", "http.client", "pytest_codebench.sandbox.host"} & set(loaded)


@pytest.mark.parametrize("start", ["", "import os\n"], ids=["cases", "pytest"])
def test_a_worker_keeps_to_one_core_and_its_candidate_has_all(write_task, start):
    cores = sorted(os.sched_getaffinity(0))
    program = "import os\ndef f(): return sorted(os.sched_getaffinity(0)), len(os.sched_getaffinity(os.getppid()))"
    hidden = f"{start}def test(solution): assert solution.f() == ({cores}, 1)"
    with Grader("hidden") as grader:
        attempt = grader.grade(write_task(f"def f(): return {cores}, 1", hidden), program)
    assert attempt.outcome == "passed", attempt.output
    assert sorted(os.sched_getaffinity(0)) == cores


@pytest.mark.parametrize(
    ("setting", "is_drawn_in"), [("", True), ("sys.setswitchinterval(0.001)", False)]
)
def test_a_chatty_check_moves_to_one_core_unless_it_hunts_races(write_task, setting, is_drawn_in):
    every = len(os.sched_getaffinity(0))
    program = "import os\ndef cores(): return len(os.sched_getaffinity(0))"
    hidden = f"""
import sys
def test(solution):
    {setting}
    assert solution.cores() == {every}
    for _ in range({100_000 if is_drawn_in else 4_000}):
        if solution.cores() == 1:
            break
    assert solution.cores() == {1 if is_drawn_in else every}
"""
    with Grader("hidden") as grader:
        attempts = [grader.grade(write_task(program, hidden), f"{program} #{n}") for n in (1, 2)]
    assert [each.outcome for each in attempts] == ["passed"] * 2, attempts[0].output


def test_the_death_of_a_candidate_that_was_forked_ahead_fails_no_program(write_task):
    task = write_task("def f(): return 1", "def test(solution): assert solution.f() == 1")
    with Grader("hidden", workers=1) as grader:
        first = grader.grade(task, "import os\ndef f(): raise ValueError(os.getppid())")
        server = psutil.Process(int(re.search(r"ValueError: (\d+)", first.output["hidden"])[1]))
        assert server in psutil.Process().children(recursive=True)
        while not server.children():
            time.sleep(0.01)
        server.children()[0].kill()
        assert grader.grade(task, "def f(): return +1").outcome == "passed"


def test_a_candidate_that_was_forked_ahead_has_its_own_tasks_limits(write_task):
    program = "import resource\ndef f(): return resource.getrlimit(resource.RLIMIT_DATA)[0] >> 20"
    with Grader("hidden", workers=1) as grader:
        for memory in 300, 400:
            hidden = f"def test(solution): assert solution.f() == {memory}"
            files = {"task.toml": f"[limits]\nmemory_mb = {memory}"}
            task = write_task(f"def f(): return {memory}", hidden, files)
            assert grader.grade(task, program).outcome == "passed"
