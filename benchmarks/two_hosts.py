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


def sh(*command) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


def add_host(stack: ExitStack, number: int, keys: Path, project: Path) -> str:
    name, net = f"codebench{os.getpid()}-{number}", f"10.213.{number}"
    near, far = f"cb{os.getpid()}n{number}", f"cb{os.getpid()}f{number}"
    sh("ip", "netns", "add", name)
    stack.callback(sh, "ip", "netns", "delete", name)
    stack.callback(switch_off, name)
    sh("ip", "link", "add", near, "type", "veth", "peer", "name", far, "netns", name)
    for place, link, end in ([], near, 1), (["-n", name], far, 2):
        sh("ip", *place, "addr", "add", f"{net}.{end}/24", "dev", link)
        sh("ip", *place, "link", "set", link, "up")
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
    fixed = [
        "--codebench-model=samples.jsonl",
        f"--codebench-store={name}",
        "--codebench-checks=hidden",
    ]
    return [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "--tb=no",
        "-rN",
        *fixed,
        f"--codebench-report={name}.json",
        *options,
    ]


def main() -> int:
    Path("/run/sshd").mkdir(exist_ok=True)
    with ExitStack() as stack:
        keys, project = (Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in "ab")
        sh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", keys / "key")
        shutil.copytree(TASK, project / "tasks/merge_ranges")
        right = (TASK / "reference.py").read_text()
        programs = [
            f"import time; time.sleep(0.05)\n{right if n % 3 else ''}# {n}" for n in range(300)
        ]
        rows = [json.dumps({"task_id": "merge_ranges", "solution": code}) for code in programs]
        (project / "samples.jsonl").write_text("\n".join(rows))
        (project / "conftest.py").write_text(
            "def pytest_codebench_attempt(): open('seen', 'a').write('.')"
        )
        hosts = [add_host(stack, number, keys, project) for number in (1, 2)]
        ssh = f"-i {keys}/key -q -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null"
        specs = [f"--tx=ssh={ssh} root@10.213.{n}.2//python={sys.executable}" for n in (1, 2)]
        with subprocess.Popen(command("remote", *specs), cwd=project) as run:
            seen = project / "seen"
            while run.poll() is None and not (seen.exists() and seen.stat().st_size > 100):
                time.sleep(0.1)
            busy = [len(sh("ip", "netns", "pids", host).split()) for host in hosts]
            switch_off(hosts[0])
        subprocess.run(command("local"), cwd=project, check=False, stdout=subprocess.DEVNULL)
        remote, local = (
            json.loads((project / f"{n}.json").read_text()) for n in ("remote", "local")
        )
    same = remote["attempts"] == local["attempts"]
    print(f"Processes on the hosts before one was switched off: {busy}")
    print(
        f"{len(remote['attempts'])} attempts, {'the same as' if same else 'NOT as'} in a local run"
    )
    return not same


if __name__ == "__main__":
    sys.exit(main())
