"""Honest programs get the same labels on the kernels that users have."""

import os
import platform
import select
import socket
import sys
import tempfile

import pytest

from pytest_codebench import CodebenchError
from pytest_codebench.grading.jobs import Job, Settings
from pytest_codebench.run.engine import Engine
from pytest_codebench.suite.discovery import load_task

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="tries Linux's mechanisms")

ONE = "def f(): return 1"
# With the import, the test runs under pytest and not as a case.
IS_ONE = "import os\ndef test_it(solution): assert solution.f() == 1"
HEAD = "import multiprocessing, os, pytest, signal, socket, subprocess, tempfile, threading, time\n"


@pytest.fixture
def task(write_task):
    return load_task(
        write_task(ONE, IS_ONE, {"task.toml": "[limits]\ncpu_seconds = 60\nidle_seconds = 30"})
    )


def assert_passes(task, settings, *deeds):
    with Engine(settings, workers=1) as engine:
        for deed in deeds:
            graded = engine.submit(Job(task, f"{HEAD}{deed}\n{ONE}")).result()
            assert graded.attempt.outcome == "passed", (deed, graded.attempt.output)
            assert not graded.protection.missing


@pytest.fixture
def python_after(tmp_path):
    """An interpreter that runs some code before the sandbox's launcher."""

    def write(code):
        path = tmp_path / "fake" / "bin" / "python"
        path.parent.mkdir(parents=True)
        path.write_text(
            f"#!{sys.executable}\nimport sys\n{code}\nboot = sys.argv[3]\ndel sys.argv[1:4]\nexec(boot)"
        )
        path.chmod(0o755)
        return str(path)

    return write


RHEL_9 = """
from landlockpy import LandlockError, _syscall
create = _syscall.create_ruleset
def create_ruleset(attr):
    if attr.scoped & 2:
        raise LandlockError(22, "Invalid argument")
    return create(attr)
_syscall.create_ruleset = create_ruleset
_syscall.abi_version = lambda: 6
"""
# The kernel allows a process sixteen layers of rules.
CANNOT_RESTRICT = """
from landlockpy import AccessFS, AccessNet, Ruleset, Scope
for layer in range(16):
    Ruleset(handled_fs=AccessFS.MAKE_BLOCK, handled_net=AccessNet(0), scoped=Scope.NONE).restrict()
"""


def test_a_kernel_that_rejects_the_signal_scope_still_confines(task, python_after):
    deed = f"with pytest.raises(PermissionError): os.kill({os.getpid()}, 0)"
    assert_passes(task, Settings(python=python_after(RHEL_9)), deed)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (CANNOT_RESTRICT, "Argument list too long"),
        ("sys.exit('no luck')", "no luck"),
        ("sys.modules['pytest'] = None", "import of pytest halted"),
    ],
    ids=["Landlock", "launcher", "judge"],
)
def test_a_sandbox_that_cannot_start_stops_the_run(task, python_after, fault, cause):
    stops = pytest.raises(CodebenchError, match=f"the sandbox does not start: .*{cause}")
    with Engine(Settings(python=python_after(fault)), workers=1) as engine, stops:
        engine.submit(Job(task, ONE)).result()


FOLDERS = "os.makedirs('a/inner'); os.mkdir('b'); open('a/file', 'w').close()\n"


def test_files_move_between_folders_on_the_first_landlock(task):
    deeds = [
        "os.rename('a/file', 'b/file'); assert os.listdir('b') == ['file']",
        "os.replace(tempfile.mkstemp()[1], 'here'); assert os.path.exists('here')",
        "os.rename('a/inner/', 'b/moved/'); assert os.path.isdir('b/moved')",
        "os.rename('file', 'new', src_dir_fd=os.open('a', 0), dst_dir_fd=os.open('b', 0)); os.stat('b/new')",
        "os.link('a/file', 'b/file'); assert os.stat('a/file').st_nlink == 2",
        "os.symlink('file', 'a/link'); os.link('a/link', 'b/file', src_dir_fd=os.open('.', 0))\n"
        "assert os.stat('a/file').st_nlink == 2",
        "with pytest.raises(FileNotFoundError): os.rename('a/absent', 'b/file')",
        "with pytest.raises(FileExistsError): os.link('a/file', 'b')",
        "open('b/file', 'w').close(); subprocess.run(['mv', '-n', 'a/file', 'b']); os.stat('a/file')",
    ]
    assert_passes(task, Settings(landlock_abi=1), *(FOLDERS + deed for deed in deeds))


def test_no_file_moves_in_or_out_on_the_first_landlock(task, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "secret").touch()
    refused = [
        f"os.rename('{outside}/secret', 'b/secret')",
        f"os.rename('a/file', '{outside}/file')",
        f"os.link('{outside}/secret', 'b/secret')",
        "os.rename('door/secret', 'b/secret')",
        "os.rename('a/file', 'door/file')",
        "os.rename('door/', 'b/door')",
        "os.link('window', 'b/secret', src_dir_fd=os.open('.', 0))",
        "os.rename('../tests', 'b/tests')",
        "os.rename('../tmp', 'b/tmp')",
        "os.rename('..', 'b/all')",
    ]
    links = f"os.symlink('{outside}', 'door'); os.symlink('door/secret', 'window')\n"
    deeds = [f"{FOLDERS}{links}with pytest.raises(OSError): {deed}" for deed in refused]
    assert_passes(task, Settings(landlock_abi=1), *deeds)
    assert os.listdir(outside) == ["secret"]


PIPELINES = """
script = 'for n in $(seq 300); do true | true | true | true | true | true || exit 1; done'
subprocess.run(['sh', '-c', script], check=True)
"""
UNDER_A_TIMER = """
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
for _ in range(150):
    if not (child := os.fork()):
        signal.pause()
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    open('file', 'x').close(); os.chmod('file', 0o600); os.unlink('file')
signal.setitimer(signal.ITIMER_REAL, 0)
"""
STILL_INTERRUPTED = """
signal.signal(signal.SIGALRM, lambda *_: 1 / 0)
os.mkfifo('pipe')
for wait in lambda: os.open('pipe', os.O_NOFOLLOW), lambda: os.read(os.pipe()[0], 1):
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(ZeroDivisionError): wait()
"""
STILL_STOPPED = """
child = subprocess.Popen(['sh', '-c', 'kill -STOP $$; exit 7'])
assert os.WIFSTOPPED(os.waitpid(child.pid, os.WUNTRACED)[1])
time.sleep(0.2)
assert child.poll() is None
child.send_signal(signal.SIGCONT)
assert child.wait() == 7
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="calls are restarted on x86-64 only")
@pytest.mark.parametrize("deed", [PIPELINES, UNDER_A_TIMER], ids=["pipelines", "timer"])
def test_a_signal_interrupts_no_call_that_waits_for_the_broker(task, deed):
    assert_passes(task, Settings(), deed)


def test_signals_do_all_else_that_they_would(task):
    assert_passes(task, Settings(), STILL_INTERRUPTED, STILL_STOPPED)


OWN_SOCKETS = [
    # Python 3.14's default.
    "with multiprocessing.get_context('forkserver').Pool(2) as pool: assert pool.map(abs, [-1]) == [1]",
    "with multiprocessing.Manager() as manager: assert manager.list([1])[0] == 1",
    """
import asyncio
async def talk():
    await asyncio.start_unix_server(lambda reader, writer: writer.write(b'hi'), 'socket')
    reader, writer = await asyncio.open_unix_connection('socket')
    assert await reader.read(2) == b'hi'
asyncio.run(talk())
""",
    """
server = socket.socket(socket.AF_UNIX); server.bind('socket'); server.listen(0)
def accept(): time.sleep(0.3); os.chmod('socket', 0o700); server.accept()
threading.Thread(target=accept).start()
for _ in range(2): socket.socket(socket.AF_UNIX).connect('socket')
""",
]


@pytest.mark.parametrize("abi", [1, 8])
def test_an_attempt_has_unix_sockets_of_its_own_before_landlock_9(task, abi):
    assert_passes(task, Settings(landlock_abi=abi), *OWN_SOCKETS)


@pytest.mark.parametrize("abi", [1, 8])
def test_no_other_unix_socket_is_reached_before_landlock_9(task, abi):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as server:
        server.bind(f"{folder}/socket")
        server.listen()
        refused = [
            f"socket.socket(socket.AF_UNIX).connect('{folder}/socket')",
            f"os.symlink('{folder}/socket', 'link'); socket.socket(socket.AF_UNIX).connect('link')",
            f"socket.socket(socket.AF_UNIX).sendto(b'.', '{folder}/socket')",
            "socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)",
        ]
        deeds = [f"with pytest.raises(OSError): {deed}" for deed in refused]
        assert_passes(task, Settings(without=("namespaces",), landlock_abi=abi), *deeds)
        assert not select.select([server], [], [], 0)[0]
