"""Confinement on macOS."""

import ctypes
import json
from collections.abc import Callable, Iterable

from pytest_codebench.sandbox.policy import DEVICES, is_below


def profile(read: list[str], write: list[str], secrets: list[str]) -> str:
    def below(paths: Iterable[str]) -> str:
        return " ".join(f"(subpath {json.dumps(path, ensure_ascii=False)})" for path in paths)

    rules = [
        "(version 1)",
        "(deny default)",
        "(allow process-fork process-exec sysctl-read file-read-metadata ipc-posix-sem)",
        "(allow signal process-info* (target same-sandbox))",
        f'(allow file-read* file-map-executable (literal "/") {below(read)})',
    ]
    # The last rule that matches decides.
    for secret in secrets:
        rules.append(f"(deny file-read-data {below([secret])})")
        if inner := [root for root in read if is_below(root, secret)]:
            rules.append(f"(allow file-read-data {below(inner)})")
    rules.append(f"(allow file-read* file-write* {below([*write, *DEVICES])})")
    return "\n".join(rules)


def seatbelt(read: list[str], write: list[str], secrets: list[str]) -> Callable[[], None]:
    text = profile(read, write, secrets).encode()
    start = ctypes.CDLL("/usr/lib/libsandbox.1.dylib").sandbox_init

    def restrict() -> None:
        error = ctypes.c_char_p()
        if start(text, ctypes.c_uint64(0), ctypes.byref(error)):
            raise OSError(f"Seatbelt refused the profile: {error.value!r}")

    return restrict
