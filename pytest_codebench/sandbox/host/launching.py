"""Start a launcher: the first process of a sandbox or of an agent.

A launcher is a new interpreter and never a fork, so that nothing in the host's memory, such as a
key or a hidden test, is within reach of the code that it confines.
"""

import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from typing import IO

import msgspec

from pytest_codebench.sandbox.messages import AgentLaunch, Launch

# The arguments are the folders where this package and its dependencies lie. They go last on the
# path, so that an interpreter that the user named prefers packages of its own. Imports make
# little garbage, so the collector is off until they are done.
_BOOT = """\
import gc, sys
gc.disable()
own_path, folders = sys.path[:], sys.argv[1:]
del sys.argv[1:]
sys.path[:] = [entry for entry in own_path if entry not in folders] + folders
from pytest_codebench.sandbox.inside.{module} import main
main(own_path)
"""
# An interpreter from a cluster's modules does not start without this one.
_INHERITED_VARIABLE = "LD_LIBRARY_PATH"


def start_launcher(
    launch: Launch | AgentLaunch,
    *,
    python: str,
    folders: Iterable[str],
    environment: dict[str, str],
    output: IO[bytes] | int,
) -> "subprocess.Popen[bytes]":
    """Start the launcher that carries out `launch`, with the descriptors that `launch` names.

    `folders` are where it may import from, and `output` is where it prints. If it fails, the caller
    finds its lifeline closed, and the cause in the last line of the output.
    """
    descriptors = [launch.lifeline]
    if isinstance(launch, Launch):
        module = "launcher"
        descriptors += [role.control for role in launch.roles]
    else:
        module = "agent_launcher"

    if _INHERITED_VARIABLE in os.environ:
        environment = {_INHERITED_VARIABLE: os.environ[_INHERITED_VARIABLE], **environment}

    # Both kinds stay out of the way of Ctrl-C. A sandbox gets only a process group of its own,
    # since in a session of its own it would escape `nice` too.
    own_session = isinstance(launch, AgentLaunch)
    launcher = subprocess.Popen(
        [python, "-P", "-c", _BOOT.format(module=module), *dict.fromkeys(folders)],
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=subprocess.STDOUT,
        pass_fds=descriptors,
        env=environment,
        cwd="/",
        start_new_session=own_session,
        process_group=None if own_session else 0,
    )
    assert launcher.stdin
    with suppress(BrokenPipeError), launcher.stdin as pipe:
        pipe.write(msgspec.json.encode(launch))
    return launcher


def last_line(printed: bytes) -> str:
    """The last line that a process printed, which says why it failed. Empty if there is none."""
    lines = printed.decode(errors="replace").strip().splitlines()
    return lines[-1] if lines else ""
