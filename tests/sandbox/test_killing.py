"""A signal from outside is the machine's fault. One that the candidate brings about is its own."""

import os
import platform
import re
import signal
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress

import psutil
import pytest

from pytest_codebench import Grader, Unscored

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs the broker")

ONE = "def f(): return 1"
# With the import, the test runs under pytest and not as a case.
IS_ONE = "import os\ndef test_it(solution): assert solution.f() == 1"
HEAD = """
import ctypes, fcntl, os, resource, signal, struct, subprocess, threading, time
libc = ctypes.CDLL(None)
def await_the_killer():
    time.sleep(0.3)
    libc.prctl(15, b'victim')
    time.sleep(0.7)
"""
IN_A_CHILD = """
if not (child := os.fork()):
    await_the_killer()
    os._exit(0)
assert os.waitpid(child, 0)[1] == 0
"""
ENDS_ITS_OWN_CHILDREN = """
subprocess.Popen(['sleep', '9']).kill()
os.killpg(subprocess.Popen(['sleep', '9'], start_new_session=True).pid, signal.SIGTERM)
"""


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    store = tmp_path_factory.mktemp("store")
    with Grader("hidden", 1, store=store, split_only=False) as grader:
        yield grader


@pytest.fixture(params=["split", "shared", "cases"])
def task(request, write_task):
    if request.param == "cases":
        return write_task(ONE, IS_ONE.removeprefix("import os\n"))
    return write_task(ONE, IS_ONE, {"task.toml": f"isolation = '{request.param}'"})


@contextmanager
def killing(number, times, choose=lambda victim: victim):
    """Signals processes of this test's own sandboxes, once they have named themselves `victim`."""
    done, killed = threading.Event(), set()

    def hunt():
        while len(killed) < times and not done.wait(0.02):
            for process in set(psutil.Process().children(recursive=True)) - killed:
                with suppress(psutil.NoSuchProcess):
                    if process.name() == "victim":
                        choose(process).send_signal(number)
                        killed.add(process)

    thread = threading.Thread(target=hunt)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    assert killed


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_candidate_that_is_killed_once_is_run_again(grader, task, number):
    with killing(number, times=1):
        attempt = grader.grade(task, f"{HEAD}await_the_killer()\n{ONE}  # {number}")
    assert attempt.outcome == "passed"


def test_a_candidate_that_is_always_killed_is_unscored_and_not_stored(grader, task):
    program = f"{HEAD}{ENDS_ITS_OWN_CHILDREN}await_the_killer()\n{ONE}"
    with killing(signal.SIGKILL, times=99), pytest.raises(Unscored, match="SIGKILL from outside"):
        grader.grade(task, program)
    assert grader.grade(task, program).outcome == "passed"


def test_a_split_judge_that_is_always_killed_fails_no_model(grader, write_task):
    def judge_of(candidate):
        server = candidate.parent()
        (other,) = set(server.parent().children()) - {server}
        return other.children()[0]

    with killing(signal.SIGKILL, 99, judge_of), pytest.raises(Unscored, match="from outside"):
        grader.grade(write_task(ONE, IS_ONE), f"{HEAD}await_the_killer()\n{ONE}  # judged")


def kernel_version():
    major, minor, *_ = re.findall(r"\d+", platform.release())
    return int(major), int(minor)


def test_a_child_that_is_killed_from_outside_fails_no_model(grader, task):
    if kernel_version() < (6, 15):
        pytest.skip("this kernel tells only its parent how a process ended")
    with killing(signal.SIGKILL, times=1):
        assert grader.grade(task, HEAD + IN_A_CHILD + ONE).outcome == "passed"


OWN_ACTS = {
    "kill": "os.kill(os.getpid(), 9)",
    "high bits": "libc.kill(os.getpid(), ctypes.c_long(9 + 2**32))",
    "raise": "signal.raise_signal(15)",
    "own group": "os.kill(0, 9)",
    "group by number": "os.killpg(os.getpgrp(), 15)",
    "by a thread's id": "t = threading.Thread(target=time.sleep, args=[5]); t.start(); os.kill(t.native_id, 9)",
    "sigqueue": "libc.sigqueue(os.getpid(), 9, 0)",
    "through a shell": "os.system(f'kill -9 {os.getpid()}')",
    "from an alarm": "signal.signal(14, lambda *_: os.kill(os.getpid(), 9)); signal.setitimer(0, 0.01)",
    "pidfd": "libc.syscall(424, libc.syscall(434, os.getpid(), 0), 9, None, 0)",
    "F_SETSIG": "r, w = os.pipe(); fcntl.fcntl(r, fcntl.F_SETOWN, os.getpid()); fcntl.fcntl(r, fcntl.F_SETSIG, 9)\n"
    "fcntl.fcntl(r, fcntl.F_SETFL, os.O_ASYNC); os.write(w, b'.')",
    "CPU limit": "resource.setrlimit(resource.RLIMIT_CPU, (1, 1))\nwhile True: pass",
    "timer": "timer = ctypes.c_void_p(); libc.timer_create(1, struct.pack('Qii48x', 0, 9, 0), ctypes.byref(timer))\n"
    "libc.timer_settime(timer, 0, struct.pack('4q', 0, 0, 0, 1000), None)",
    "a child's exit signal": "if not libc.syscall(220 if os.uname().machine == 'aarch64' else 56, 9, 0, 0, 0, 0): os._exit(0)",
    "kills a child": "p = subprocess.Popen(['sleep', '9']); time.sleep(0.3); p.kill(); p.wait(); 1 / 0",
    "kills a child's session": "p = subprocess.Popen('sleep 9 & wait', shell=True, start_new_session=True)\n"
    "time.sleep(0.3); os.killpg(p.pid, 9); p.wait(); time.sleep(0.1); 1 / 0",
    "PDEATHSIG": "if not os.fork():\n if not os.fork():\n  if not os.fork(): libc.prctl(1, 9); time.sleep(9)\n"
    "  time.sleep(0.3)\n else: os.wait()\n os._exit(0)\ntime.sleep(0.6); 1 / 0",
    "hangs up, and is ended by the sandbox": "os.closerange(3, 100)",
    "ends its main thread": "threading.Thread(target=time.sleep, args=[9]).start(); libc.pthread_exit(0)",
    "exits as if killed": "os._exit(137)",
}


def test_a_candidate_that_kills_itself_fails(grader, task):
    for name, deed in OWN_ACTS.items():
        attempt = grader.grade(task, f"{HEAD}{deed}\ntime.sleep(2)\n{ONE}")
        assert attempt.outcome == "failed", name
        assert attempt.reason == "crash" or "ZeroDivisionError" in attempt.output["hidden"], name


def test_a_candidate_that_kills_itself_gets_no_second_chance(task):
    """It cannot write outside its scratch, but can see whether a path exists."""
    with Grader("hidden", 1, split_only=False) as grader, tempfile.TemporaryDirectory() as folder:
        first_time = f"{HEAD}if os.path.exists({folder!r}):\n await_the_killer()\n os.kill(os.getpid(), 9)\n{ONE}"

        def remove_the_folder(victim):
            os.rmdir(folder)
            return victim

        with killing(signal.SIGCONT, 1, remove_the_folder):
            assert grader.grade(task, first_time).reason == "crash"
