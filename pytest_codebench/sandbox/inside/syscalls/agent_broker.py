"""The syscall broker of an agent, which also decides its terminals, connections and own files."""

from typing import Any

from pytest_codebench.sandbox.inside.syscalls import loopback, terminals
from pytest_codebench.sandbox.inside.syscalls.broker import SyscallBroker
from pytest_codebench.sandbox.inside.syscalls.calls import Call
from pytest_codebench.sandbox.inside.syscalls.private_files import PrivateFiles
from pytest_codebench.sandbox.messages import AgentRules

# By call, the place of the path among its arguments. The flags follow it.
_OPENS = {"open": 0, "openat": 1}


class AgentBroker(SyscallBroker):
    """Answers for one command of an agent's launcher. The other arguments are the base class's."""

    def __init__(self, listener: int, rules: AgentRules, **arguments: Any) -> None:
        super().__init__(listener, **arguments)
        self._rules = rules
        self._private_files = PrivateFiles(rules.private, rules.installation)

    def _connect(self, call: Call) -> int:
        return loopback.connect(call, self._rules.only_ports or (), self.ancestor)

    def _decide(self, call: Call) -> int | None:
        if call.name == "ioctl":
            return terminals.open_peer(call)
        if call.name in _OPENS:
            place = _OPENS[call.name]
            path, flags = call.text(call.args[place]), call.args[place + 1]
            for open_for_caller in terminals.open_by_name, self._private_files.open:
                descriptor = open_for_caller(call, path, flags)
                if descriptor is not None:
                    return descriptor
        return super()._decide(call)
