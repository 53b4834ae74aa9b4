"""Start a fork server as a new interpreter, which has none of the launcher's libraries loaded.

A fork copies the tables of every page, and the child's exit takes them down again. So a server of
half the size forks in about half the time. The seccomp filter and the namespaces carry over.
"""

import os
import socket
import sys
from functools import partial
from importlib import import_module
from typing import NoReturn

from pytest_codebench.sandbox.inside import ruleset
from pytest_codebench.sandbox.inside.fork_server import ForkServer

_BOOT = """\
import sys
sys.path.append({home!r})
from pytest_codebench.sandbox.inside.lean_server import main
sys.path[:] = {path!r}
main(*{arguments!r})
"""


def become(
    module: str, arguments: list[str], control: int, rules: int | None, work: str, home: str
) -> NoReturn:
    """Replace this process with one that calls `start(server, *arguments)` of `module`.

    `rules` is the descriptor of a Landlock ruleset, and `home` the folder that holds this package.
    """
    for descriptor in control, rules:
        if descriptor is not None:
            os.set_inheritable(descriptor, True)
    given = module, arguments, control, rules, work
    boot = _BOOT.format(home=home, path=sys.path, arguments=given)
    os.execv(sys.executable, [sys.executable, "-P", "-c", boot])


def main(module: str, arguments: list[str], control: int, rules: int | None, work: str) -> None:
    server = ForkServer(socket.socket(fileno=control), partial(ruleset.enter, rules), work)
    import_module(module).start(server, *arguments)
