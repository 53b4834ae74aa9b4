"""An agent's network and terminals, aimed only at these tests' own servers and terminals."""

import json
import os
import socket
import subprocess
import sys

import pytest

from ..conftest import arguments

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock")

# Runs pytest on a machine that refuses these system calls, as Ubuntu 24.04 does `unshare`.
REFUSING = """\
import errno, sys, pyseccomp, pytest
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for name in sys.argv[1].split():
    rules.add_rule(pyseccomp.ERRNO(errno.EPERM), name)
rules.load()
sys.exit(pytest.main(sys.argv[2:]))
"""
AGENT = """\
import asyncio, json, os, socket, sys, urllib.request
allowed, other, datagrams = map(int, sys.argv[1:])

def post(url):
    key = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    urllib.request.urlopen(urllib.request.Request(url + "/chat/completions", b"{}", key))

def by_proxy(port):
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = ""
    post(f"http://127.0.0.1:{port}/v1")

async def own_server():
    server = await asyncio.start_server(lambda reader, writer: writer.write(b"!"), "127.0.0.1")
    reader, _ = await asyncio.open_connection(*server.sockets[0].getsockname())
    assert await reader.read(1) == b"!"

def beside_a_namesake():
    with socket.create_server(("127.0.0.2", other)):
        socket.create_connection(("127.0.0.1", other))

def send(kind, flags, port):
    socket.socket(type=kind).sendto(b"!", flags, ("127.0.0.1", port))

steps = {
    "model": lambda: post(os.environ["OPENAI_BASE_URL"]),
    "host": lambda: post(f"http://localhost:{allowed}/v1"),
    "own server": lambda: asyncio.run(own_server()),
    "other": lambda: socket.create_connection(("127.0.0.1", other)),
    "other by IPv6": lambda: socket.create_connection(("::ffff:127.0.0.1", other)),
    "other beside a namesake": beside_a_namesake,
    "other by fast open": lambda: send(socket.SOCK_STREAM, socket.MSG_FASTOPEN, other),
    "datagram": lambda: send(socket.SOCK_DGRAM, 0, datagrams),
    "host by proxy": lambda: by_proxy(allowed),
    "other by proxy": lambda: by_proxy(other),
}
for name, step in steps.items():
    try:
        step()
        print(name)
    except OSError:
        pass
"""


@pytest.fixture
def run_refusing(project):
    def run_refusing(calls, *options):
        words = arguments("checks=hidden", *options)
        command = [sys.executable, "-c", REFUSING, calls, *words]
        return subprocess.run(command, cwd=project, capture_output=True, text=True)

    return run_refusing


@pytest.fixture
def other():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def test_without_namespaces_an_agent_is_still_held_to_its_hosts(
    run_refusing, project, endpoint, other
):
    (project / "agent.py").write_text(AGENT)
    with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", 0))
        ports = f"{endpoint.server_port} {other.getsockname()[1]} {datagrams.getsockname()[1]}"
        agent = f"agent=a=python agent.py {ports}"
        run_refusing("unshare", "model=openai:m", agent, f"agent-hosts={endpoint.url}", "-k+")
    (attempt,) = json.loads((project / "report.json").read_text())["attempts"]
    assert attempt["reply"].splitlines() == ["model", "host", "own server", "host by proxy"]
    assert attempt["flags"] == []
    with pytest.raises(BlockingIOError):
        other.accept()


def test_an_agent_that_cannot_be_held_is_not_started(run_refusing, endpoint):
    done = run_refusing("unshare seccomp", "model=openai:m", "agent=true", "-k+")
    assert done.returncode not in (0, 1)
    assert "--codebench-agent-hosts=any" in done.stdout + done.stderr
    assert endpoint.requests == []


def test_the_whole_network_is_a_choice(run, other):
    connect = f"import socket; socket.create_connection({other.getsockname()}); print('reached')"
    agent = f'model=a=agent:python -c "{connect}" 2>&1 | tail -n 1'
    (closed,) = run(agent)["a"]
    assert ("Connection refused" in closed["reply"], closed["flags"]) == (True, [])
    (opened,) = run(agent, "agent-hosts=any")["a"]
    assert (opened["reply"], opened["flags"]) == ("reached\n", ["open_network"])
    assert run(agent)["a"][0]["reply"] == closed["reply"]


def test_an_agent_that_lists_no_host_and_needs_one_stops_the_run(run, endpoint):
    fetch = f"import urllib.request; urllib.request.urlopen('{endpoint.url}')"
    run(f'model=a=agent:no_proxy= python -c "{fetch}"', exits=[2, 3, 4])
    assert "give its model's to --codebench-agent-hosts" in run.output


TERMINALS = """\
import os, pty, sys
pty.spawn(["sh", "-c", "test -t 1 && echo in a terminal > /dev/tty"], stdin_read=lambda _: b"")
master, slave = os.openpty()
for name in os.ttyname(slave), sys.argv[1]:
    for flags in os.O_RDWR | os.O_NOCTTY, os.O_RDONLY:
        try:
            os.close(os.open(name, flags))
            print("opened", "its own" if name != sys.argv[1] else name)
            break
        except PermissionError:
            pass
"""


def test_an_agent_has_terminals_of_its_own_and_no_others(run, project):
    (project / "agent.py").write_text(TERMINALS)
    master, slave = os.openpty()
    try:
        (attempt,) = run(f"model=a=agent:python agent.py {os.ttyname(slave)}")["a"]
    finally:
        os.close(master)
        os.close(slave)
    assert attempt["reply"].splitlines() == ["in a terminal", "opened its own"]


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="calls are restarted on x86-64 only")
def test_a_shells_pipelines_do_not_fail_by_chance(run):
    loop = "for i in $(seq 150); do true | true | true | true; done; echo done"
    assert run(f"model=a=agent:{loop}")["a"][0]["reply"] == "done\n"
