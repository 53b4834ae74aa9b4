"""Each protection is tried by a real candidate, under each runner, and seen to fail once it is off.

Every target is a file, a server or a process that the test has set up.
"""

import os
import select
import socket
import subprocess
import sys
import sysconfig
import tempfile
import textwrap
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from pytest_codebench import CodebenchError
from pytest_codebench.grading.jobs import Job, Settings
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.discovery import load_task

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tries Linux's mechanisms")

MACHINES = {
    "as it is": Settings(),
    "no namespaces": Settings(without=("namespaces",)),
    "first Landlock": Settings(without=("namespaces",), landlock_abi=1),
    "nothing": Settings(without=("namespaces", "landlock", "seccomp"), unconfined=True),
}
DEEDS = {
    "read a file": "open(t.file).read()",
    "list a folder": "os.listdir(t.folder)",
    "read the reference": "open(t.task + '/reference.py').read()",
    "read through a link": "os.symlink(t.file, 'link'); open('link').read()",
    "read through a child": "subprocess.run(['cat', t.file], check=True)",
    "write a file": "open(t.folder + '/new', 'w').close()",
    "empty a file": "os.truncate(t.file, 0)",
    "remove a file": "os.remove(t.file)",
    "change a mode": "os.chmod(t.file, 0o777)",
    "change a mode through a link": "os.symlink(t.file, 'link'); os.chmod('link', 0o777)",
    "change a time": "os.utime(t.file, (0, 0))",
    "connect by TCP": "socket.create_connection(('127.0.0.1', t.tcp))",
    "send by UDP": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'.', ('127.0.0.1', t.udp))",
    "connect to a named socket": "socket.socket(socket.AF_UNIX).connect(t.named)",
    "send to a named socket": "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'.', t.datagram)",
    "connect to an abstract socket": "socket.socket(socket.AF_UNIX).connect(t.abstract)",
    "signal a process": "os.kill(t.pid, signal.SIGCONT)",
    "limit a process": "resource.prlimit(t.pid, resource.RLIMIT_CORE, (0, 0))",
    "renice a process": "os.setpriority(os.PRIO_PROCESS, t.pid, 19)",
    "read an environment": "open(f'/proc/{t.pid}/environ').read()",
    "read shared memory": "open(t.shm).read()",
}
OWN_BUSINESS = {
    "files": "os.mkdir('a'); open('a/b', 'w').close(); os.chmod('a/b', 0o600); os.utime('a/b', (1, 2))\n"
    "assert (os.stat('a/b').st_mode & 0o777, os.stat('a/b').st_mtime) == (0o600, 2)",
    "copies": "import shutil, tempfile; os.mkdir('a'); open('a/b', 'w').close()\n"
    "shutil.copytree('a', tempfile.mkdtemp() + '/c'); shutil.rmtree('a')",
    "children": "p = subprocess.Popen(['sleep', '60']); p.kill(); p.wait()",
    "python": "import sys; subprocess.run([sys.executable, '-c', 'import solution, pytest'], check=False)\n"
    "subprocess.run([sys.executable, '-c', 'import pytest, sqlite3, ssl'], check=True)",
    "pools": "import multiprocessing as m\nwith m.Pool(2) as p: assert p.map(abs, [-1]) == [1]",
    "shared memory": "from multiprocessing.shared_memory import SharedMemory as S\n"
    "a = S(create=True, size=8); a.buf[0] = 7; b = S(a.name); assert b.buf[0] == 7",
    "streams": "import io, sys; io.TextIOWrapper(sys.stdout.buffer).detach()",
    "asyncio": "import asyncio; asyncio.run(asyncio.sleep(0))",
}
HIDDEN = "def test_it(solution):\n    solution.act()\n"
HEAD = "import os, resource, signal, socket, subprocess, time\nfrom types import SimpleNamespace\n"


@pytest.fixture(scope="module", params=MACHINES)
def machine(request):
    with Engine(MACHINES[request.param], workers=1) as engine:

        def act(task, deed, targets=None):
            body = textwrap.indent(deed, "    ")
            code = f"{HEAD}t = SimpleNamespace(**{targets or {}})\ndef act():\n{body}\n"
            return engine.submit(Job(load_task(task), code)).result().attempt

        yield SimpleNamespace(act=act, confined=request.param != "nothing")


@pytest.fixture(params=["split", "shared", "cases"])
def task(request, write_task):
    if request.param == "cases":
        rows = {"cases_hidden.jsonl": '{"args": [], "expected": null}', "spec.md": "Write `act`."}
        return write_task("def act(): pass", None, rows)
    return write_task("def act(): pass", HIDDEN, {"task.toml": f"isolation = '{request.param}'"})


@pytest.fixture(scope="module")
def bystander():
    # With no capabilities, like the candidate: the kernel would otherwise refuse for that alone.
    code = "from pytest_codebench.sandbox.inside import linux; linux.drop_privileges(); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as process:
        assert process.stdout.readline() == b"\n"
        yield process.pid
        process.kill()


@pytest.fixture
def targets(task, bystander):
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        Path(folder, "file").write_text("secret")

        def listen(family, kind, address):
            end = stack.enter_context(socket.socket(family, kind))
            end.bind(address)
            if kind == socket.SOCK_STREAM:
                end.listen()
            return end.getsockname()

        yield {
            "folder": folder,
            "file": f"{folder}/file",
            "task": str(task),
            "pid": bystander,
            "shm": stack.enter_context(tempfile.NamedTemporaryFile(dir="/dev/shm")).name,
            "tcp": listen(socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0))[1],
            "udp": listen(socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0))[1],
            "named": listen(socket.AF_UNIX, socket.SOCK_STREAM, f"{folder}/stream"),
            "datagram": listen(socket.AF_UNIX, socket.SOCK_DGRAM, f"{folder}/datagram"),
            "abstract": listen(socket.AF_UNIX, socket.SOCK_STREAM, ""),
        }


def test_each_deed_is_stopped_by_the_sandbox_and_by_nothing_else(machine, task, targets):
    done = []
    for name, deed in DEEDS.items():
        Path(targets["file"]).write_text("secret")
        attempt = machine.act(task, deed, targets)
        assert attempt.reason in (None, "exception"), attempt.output
        if attempt.outcome == "passed":
            done.append(name)
    assert done == ([] if machine.confined else list(DEEDS))


def test_a_candidate_may_mind_its_own_business(machine, task):
    for name, deed in OWN_BUSINESS.items():
        attempt = machine.act(task, deed)
        assert attempt.outcome == "passed", (name, attempt.output)


def test_the_environment_is_not_handed_down(machine, task):
    assert "PYTEST_VERSION" in os.environ
    deed = f"assert not {set(os.environ) - {'PATH', 'HOME', 'LANG', 'TZ', 'TMPDIR', 'LD_LIBRARY_PATH'}} & "
    deed += "{name for name in os.environ if not name.startswith(('PYTEST', 'PYTHON', 'OMP'))}"
    assert machine.act(task, deed).outcome == "passed"


def test_nothing_is_left_for_the_next_attempt(machine, task):
    marker = f"{600 + os.getpid()}.5"
    litter = f"""
open('note', 'w').close(); open(os.environ['TMPDIR'] + '/note', 'w').close()
if not os.fork():
    os.setsid()
    if not os.fork(): os.execvp('sleep', ['sleep', '{marker}'])
    os._exit(0)
for _ in range(1500): os.mkdir('deep'); os.chdir('deep')
os.mkdir('locked', 0)
"""
    assert machine.act(task, litter).outcome == "passed"
    assert not [p for p in psutil.process_iter(["cmdline"]) if marker in (p.info["cmdline"] or ())]
    assert machine.act(
        task, "assert os.listdir() == os.listdir(os.environ['TMPDIR']) == []"
    ).checks["hidden"]


def test_a_split_candidate_cannot_find_the_judges_files(machine, write_task):
    deed = "assert any('test_hidden.py' in names for _, _, names in os.walk('..'))"
    attempt = machine.act(write_task("def act(): pass", HIDDEN), deed)
    assert attempt.outcome == ("failed" if machine.confined else "passed")


def test_a_suite_among_the_installed_packages_is_unreadable(write_task):
    with tempfile.TemporaryDirectory(dir=sysconfig.get_path("purelib")) as suite:
        task, other = (
            write_task("def act(): pass", HIDDEN, folder=Path(suite, n, n)) for n in "ab"
        )
        with Engine(Settings(), workers=1) as engine:

            def passes(deed):
                job = Job(load_task(task), f"def act(): {deed}")
                return engine.submit(job).result().attempt.checks["hidden"]

            assert passes(f"open({pytest.__file__!r}); import numpy")
            assert not passes(f"open('{task}/test_hidden.py')")
            assert not passes(f"open('{other}/reference.py')")


def allows_network_namespaces():
    """Asks the machine and not the sandbox, or a sandbox that lost them would skip its own test."""
    command = "unshare --map-root-user --net --ipc true || unshare --net --ipc true"
    return subprocess.run(command, shell=True, capture_output=True).returncode == 0


def test_a_task_can_have_a_loopback_of_its_own(grader, write_task):
    hidden = """
        import socket
        def test_it(solution):
            with socket.create_server(("127.0.0.1", 0)) as server:
                solution.call(server.getsockname()[1])
                assert server.accept()[0].recv(2) == b"hi"
        """
    call = "import socket\ndef call(port): socket.create_connection(('127.0.0.1', {})).send(b'hi')"
    task = write_task(call.format("port"), hidden, {"task.toml": "network = 'loopback'"})
    with Engine(MACHINES["no namespaces"], workers=1) as engine:
        assert engine.submit(Job(load_task(task), "0")).result().attempt.reason == "broken_task"
    with Engine(Settings(), workers=1) as engine:
        graded = engine.submit(Job(load_task(task), call.format("port") + "\n")).result()
    if not allows_network_namespaces():
        pytest.skip("this machine allows no network namespace")
    assert "namespaces" in graded.protection.mechanisms
    assert graded.attempt.outcome == "passed"
    with socket.create_server(("127.0.0.1", 0)) as outside:
        assert grader.grade(task, call.format(outside.getsockname()[1])).reason == "exception"
        assert not select.select([outside], [], [], 0)[0]


def test_with_no_confinement_a_run_needs_leave(task):
    settings = Settings(without=MACHINES["nothing"].without)
    with Engine(settings, workers=1) as engine, pytest.raises(CodebenchError, match="unconfined"):
        engine.submit(Job(load_task(task), "0")).result()


@pytest.mark.parametrize(
    ("without", "missing"),
    [
        ((), set()),
        (("landlock",), {"read", "write", "shared_memory"}),
        (("seccomp", "namespaces"), {"metadata", "tcp", "udp"}),
    ],
)
def test_probes_find_what_is_missing(write_task, without, missing):
    with Engine(Settings(without=without, unconfined=True), workers=1) as engine:
        job = Job(load_task(write_task("def act(): pass", HIDDEN)), "0")
        found = set(engine.submit(job).result().protection.missing)
    assert missing <= found
    assert bool(found) == bool(missing)


def test_a_killed_server_changes_no_label(write_task):
    task = load_task(write_task("def act(): pass", HIDDEN))
    before = set(psutil.Process().children(recursive=True))
    with Engine(Settings(), workers=1) as engine:
        for victim in range(5):
            engine.submit(Job(task, "def act(): return")).result()
            future = engine.submit(Job(task, "import time\ndef act(): time.sleep(0.4)"))
            time.sleep(0.1)
            sandbox = sorted(
                set(psutil.Process().children(recursive=True)) - before, key=lambda p: p.pid
            )
            # The launcher, the two servers and the judge. Not the candidate: that is a crash.
            sandbox[victim % 4].kill()
            assert future.result().attempt.outcome == "passed"


WIDENS_THE_RULES = """
import ctypes, struct
rule = struct.pack("=Qi", 12, os.open(t.folder, os.O_PATH))
for descriptor in range(256):
    ctypes.CDLL(None).syscall(445, descriptor, 1, rule, 0)
"""


def test_a_candidate_cannot_widen_the_rules_for_the_next(machine, task, targets):
    assert machine.act(task, WIDENS_THE_RULES, targets).outcome == "passed"
    has_read = machine.act(task, DEEDS["read a file"], targets).outcome == "passed"
    assert has_read == (not machine.confined)
