"""Grade on two hosts over a real sshd, cut one off halfway, and compare with a local run.

Needs root, iproute2 and OpenSSH. The hosts are network namespaces that this script makes, and in
each the folder with the tasks, the samples and the store is hidden.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

TASK = Path(__file__).parents[1] / "tests/cases/merge_ranges"
SAMPLES = 300
CUT_OFF_AFTER = 100


def sh(*command) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


def add_host(stack: ExitStack, number: int, keys: Path, project: Path) -> str:
    """Start an sshd in a new network namespace, and return the namespace's name."""
    name, net = f"codebench{os.getpid()}-{number}", f"10.213.{number}"
    near, far = f"cb{os.getpid()}n{number}", f"cb{os.getpid()}f{number}"
    sh("ip", "netns", "add", name)
    stack.callback(sh, "ip", "netns", "delete", name)
    stack.callback(switch_off, name)
    sh("ip", "link", "add", near, "type", "veth", "peer", "name", far, "netns", name)
    sh("ip", "addr", "add", f"{net}.1/24", "dev", near)
    sh("ip", "link", "set", near, "up")
    sh("ip", "-n", name, "addr", "add", f"{net}.2/24", "dev", far)
    sh("ip", "-n", name, "link", "set", far, "up")
    sh("ip", "-n", name, "link", "set", "lo", "up")
    options = f"-f /dev/null -h {keys}/key -o AuthorizedKeysFile={keys}/key.pub -o StrictModes=no"
    start = (
        f"mount -t tmpfs none {project} && exec {shutil.which('sshd')} {options} -o PidFile=none"
    )
    sh("ip", "netns", "exec", name, "sh", "-c", start)
    return name


def switch_off(name: str) -> None:
    for pid in sh("ip", "netns", "pids", name).split():
        subprocess.run(["kill", f"-{signal.SIGKILL}", pid], check=False, capture_output=True)


def command(name: str, *options: str) -> list[str]:
    """A run with a store and a report of this name."""
    pytest = [sys.executable, "-m", "pytest", "-q", "--tb=no", "-rN"]
    fixed = [
        "--codebench-model=samples.jsonl",
        f"--codebench-store={name}",
        "--codebench-checks=hidden",
        f"--codebench-report={name}.json",
    ]
    return [*pytest, *fixed, *options]


def write_project(project: Path) -> None:
    """One task and its samples, of which every third is wrong. `seen` grows by a byte a grade."""
    shutil.copytree(TASK, project / "tasks/merge_ranges")
    right = (TASK / "reference.py").read_text()
    rows = []
    for number in range(SAMPLES):
        body = right if number % 3 else ""
        code = f"import time; time.sleep(0.05)\n{body}# {number}"
        rows.append(json.dumps({"task_id": "merge_ranges", "solution": code}))
    (project / "samples.jsonl").write_text("\n".join(rows))
    hook = "def pytest_codebench_attempt(): open('seen', 'a').write('.')"
    (project / "conftest.py").write_text(hook)


def graded(project: Path) -> int:
    seen = project / "seen"
    return seen.stat().st_size if seen.exists() else 0


def main() -> int:
    Path("/run/sshd").mkdir(exist_ok=True)
    with ExitStack() as stack:
        keys = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        project = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", keys / "key")
        write_project(project)
        hosts = [add_host(stack, number, keys, project) for number in (1, 2)]

        ssh = f"-i {keys}/key -q -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
        specs = [f"--tx=ssh={ssh} root@10.213.{n}.2//python={sys.executable}" for n in (1, 2)]
        with subprocess.Popen(command("remote", *specs), cwd=project) as run:
            while run.poll() is None and graded(project) <= CUT_OFF_AFTER:
                time.sleep(0.1)
            busy = [len(sh("ip", "netns", "pids", host).split()) for host in hosts]
            switch_off(hosts[0])

        subprocess.run(command("local"), cwd=project, check=False, stdout=subprocess.DEVNULL)
        remote = json.loads((project / "remote.json").read_text())["attempts"]
        local = json.loads((project / "local.json").read_text())["attempts"]

    same = remote == local
    print(f"Processes on the hosts before one was switched off: {busy}")
    print(f"{len(remote)} attempts, {'the same as' if same else 'NOT as'} in a local run")
    return 0 if same else 1


if __name__ == "__main__":
    sys.exit(main())
