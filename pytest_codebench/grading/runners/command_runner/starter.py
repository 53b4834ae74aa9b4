"""The fork server of the command runner. Each child becomes another interpreter."""

import json
import os
import socket
import struct
from typing import NoReturn

from pytest_codebench.sandbox.inside.fork_server import ForkServer

# What the host sends first: the length of the JSON that says what to start.
LENGTH = struct.Struct("I")


def start(server: ForkServer) -> NoReturn:
    server.serve(_become)


def _become(channel: socket.socket) -> None:
    """The channel stays open, and its number is the program's last argument."""
    (length,) = LENGTH.unpack(channel.recv(LENGTH.size, socket.MSG_WAITALL))
    arguments, folder, variables = json.loads(channel.recv(length, socket.MSG_WAITALL))
    channel.set_inheritable(True)
    os.chdir(folder)
    os.execve(arguments[0], [*arguments, str(channel.fileno())], {**os.environ, **variables})
