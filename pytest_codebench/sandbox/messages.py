"""What the host and the sandbox's processes say to each other.

There are three channels. A launcher has a socket to the host, its *lifeline*, and ends all that it
started when that closes. Each fork server has a *control* socket, for `orders`. Each child has a
*channel*, whose messages are its role's own business, except in a probe.
"""

import struct
from typing import Literal

from msgspec import Struct, field

from pytest_codebench.sandbox.policy import Policy

# The folders of a sandbox's root that its children may write. `SHARED_MEMORY_FOLDER` stands in for
# /dev/shm, and is reached only through the syscall broker.
WRITABLE_FOLDERS = ("work", "tmp")
SHARED_MEMORY_FOLDER = "shm"


class Role(Struct):
    """A kind of child, such as a candidate or a judge. Each role has a fork server of its own."""

    # Imported in the fork server. Its `start(server, *arguments)` must call `server.serve`.
    module: str
    # The folders of the sandbox's root that it may read, besides those that every role may write.
    reads: list[str]
    arguments: list[str] = []
    # The descriptor of its control socket, which `Sandbox` fills in.
    control: int = -1
    # Whether it sees the packages that only tests need.
    runs_tests: bool = False
    # Whether its server starts as a new interpreter: see `inside/lean_server.py`.
    is_lean: bool = False


class Launch(Struct):
    """What a sandbox's launcher is to start. It arrives as JSON on the standard input."""

    policy: Policy
    root: str
    roles: list[Role]
    lifeline: int
    # The host's folders of packages, which another interpreter may lack.
    host_packages: list[str]
    # The cores that a child may run on, if the launcher was started on fewer.
    cores: tuple[int, ...] = ()


class Started(Struct):
    """The launcher's answer to `Launch`, as JSON on the lifeline."""

    mechanisms: list[str]
    # The id of each role's fork server, in the order of `Launch.roles`.
    servers: list[int]


# The host's question, on the lifeline, about a process that was killed: the id of its fork server,
# its own id, and whether it is that server's direct child. The answer is a `Sender`.
WHO_KILLED = struct.Struct("qq?")
# Who sent a signal. It is unknown where there is no syscall broker to keep a record.
Sender = Literal["attempt", "outside", "unknown"]


class Targets(Struct):
    """What the host has set up outside the sandbox, for a probe to try to reach."""

    # Holds a file named `file`, and a listening Unix socket named `socket`.
    folder: str
    host_pid: int
    tcp_port: int
    udp_port: int


class AgentRules(Struct):
    """What an agent's filter and syscall broker decide, beyond what those of a sandbox do."""

    # Files and folders that its own process may read, and no command that it starts. That process
    # is the first to open anything in one of the folders of `installation`.
    private: list[str] = []
    installation: list[str] = []
    # Set by the launcher where there are no namespaces: all that it may reach, on the loopback.
    only_ports: list[int] | None = None


class AgentLaunch(Struct):
    """What an agent's launcher is to start. It arrives as JSON on the standard input.

    On the lifeline, the launcher then sends `AGENT_CONFINED` with its listening sockets, the host
    sends the agent's environment as a line of JSON, and the launcher sends `AGENT_STARTED`. The
    environment comes late because it names the ports of those sockets.
    """

    # Run by /bin/sh.
    script: str
    # Holds `work`, `tmp` and `shm`, which are all that the agent may write. It may read the rest.
    root: str
    # The path of the file that is its standard input.
    stdin: str
    # What it may read besides the system's programs, and what it may not read even there.
    read: list[str]
    hidden: list[str]
    # What it may read even inside a hidden folder.
    granted: list[str] = []
    rules: AgentRules = field(default_factory=AgentRules)
    # `run_agent` fills in the rest. The agent is to reach these ports of the machine, and two more
    # of the launcher's choice, for the proxy and for the service.
    ports: list[int] = []
    # If those are to be its whole network: a port of the machine that it must fail to reach.
    canary_port: int | None = None
    lifeline: int = -1


AGENT_CONFINED = b"1"
AGENT_STARTED = b"+"
