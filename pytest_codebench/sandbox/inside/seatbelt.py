"""Confinement on macOS, where one Seatbelt profile does the work of Landlock and seccomp."""

import ctypes
import json
from collections.abc import Callable, Iterable

from pytest_codebench.sandbox.policy import DEVICES, TERMINAL_DEVICES, is_below


def _profile(read: list[str], write: list[str], secrets: list[str]) -> str:
    """The text of a profile that allows these paths but for `secrets`, and no network."""
    rules = [
        "(version 1)",
        "(deny default)",
        "(allow process-fork process-exec sysctl-read file-read-metadata ipc-posix-sem)",
        "(allow signal process-info* (target same-sandbox))",
        f'(allow file-read* file-map-executable (literal "/") {_subpaths(read)})',
    ]
    # The last rule that matches decides.
    for secret in secrets:
        rules.append(f"(deny file-read-data {_subpaths([secret])})")
        granted_inside = [root for root in read if is_below(root, secret)]
        if granted_inside:
            rules.append(f"(allow file-read-data {_subpaths(granted_inside)})")
    rules.append(f"(allow file-read* file-write* {_subpaths([*write, *DEVICES])})")
    return "\n".join(rules)


def _subpaths(paths: Iterable[str]) -> str:
    return " ".join(f"(subpath {json.dumps(path, ensure_ascii=False)})" for path in paths)


def agent_rules(only_ports: list[int] | None) -> str:
    """What an agent gets besides: terminals of its own, and these local ports or any address."""
    terminals = '(require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty"))'
    rules = [
        "(allow pseudo-tty)",
        f"(allow file-read* file-write* file-ioctl {_subpaths(TERMINAL_DEVICES)} {terminals})",
    ]
    if only_ports is None:
        rules.append(
            '(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))'
        )
    for port in only_ports or ():
        rules.append(f'(allow network-outbound (remote ip "localhost:{port}"))')
    return "\n".join(rules)


def seatbelt(
    read: list[str], write: list[str], secrets: list[str], further_rules: str = ""
) -> Callable[[], None]:
    """Write a profile, and return the function that puts its caller under it."""
    text = f"{_profile(read, write, secrets)}\n{further_rules}".encode()
    sandbox_init = ctypes.CDLL("/usr/lib/libsandbox.1.dylib").sandbox_init

    def restrict() -> None:
        error = ctypes.c_char_p()
        if sandbox_init(text, ctypes.c_uint64(0), ctypes.byref(error)) != 0:
            raise OSError(f"Seatbelt refused the profile: {error.value!r}")

    return restrict
