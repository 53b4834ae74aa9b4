"""Confinement on macOS, where one Seatbelt profile does the work of Landlock and seccomp."""

import ctypes
import json
from collections.abc import Callable, Iterable

from pytest_codebench.sandbox.policy import DEVICES, is_below


def profile(read: list[str], write: list[str], secrets: list[str]) -> str:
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


def seatbelt(read: list[str], write: list[str], secrets: list[str]) -> Callable[[], None]:
    """Write the `profile`, and return the function that puts its caller under it."""
    text = profile(read, write, secrets).encode()
    sandbox_init = ctypes.CDLL("/usr/lib/libsandbox.1.dylib").sandbox_init

    def restrict() -> None:
        error = ctypes.c_char_p()
        if sandbox_init(text, ctypes.c_uint64(0), ctypes.byref(error)) != 0:
            raise OSError(f"Seatbelt refused the profile: {error.value!r}")

    return restrict
