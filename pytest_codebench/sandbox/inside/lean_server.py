"""Start a fork server as a new interpreter, which has none of the launcher's libraries loaded.

A fork copies the tables of every page, and the child's exit takes them down again. So a server of
half the size forks in about half the time. The seccomp filter and the namespaces carry over.
"""

import os
import socket
import sys
from functools import partial
from importlib import import_module
from typing import NamedTuple, NoReturn

from pytest_codebench.sandbox.inside import ruleset
from pytest_codebench.sandbox.inside.fork_server import ForkServer

_BOOT = """\
import gc, sys
gc.disable()
sys.path.append({home!r})
from pytest_codebench.sandbox.inside.lean_server import Start, main
sys.path[:] = {path!r}
main({start!r})
"""


class Start(NamedTuple):
    """The new interpreter calls `start(server, *arguments)` of `module`."""

    module: str
    arguments: list[str]
    # The descriptors of its control socket, and of a Landlock ruleset if there is one.
    control: int
    rules: int | None
    # As `ForkServer` takes them.
    work: str
    cores: tuple[int, ...]


def become(start: Start, home: str) -> NoReturn:
    """Replace this process with the server. `home` is the folder that holds this package."""
    for descriptor in start.control, start.rules:
        if descriptor is not None:
            os.set_inheritable(descriptor, True)
    boot = _BOOT.format(home=home, path=sys.path, start=start)
    os.execv(sys.executable, [sys.executable, "-P", "-c", boot])


def main(start: Start) -> None:
    restrict = partial(ruleset.enter, start.rules)
    server = ForkServer(socket.socket(fileno=start.control), restrict, start.work, start.cores)
    import_module(start.module).start(server, *start.arguments)
