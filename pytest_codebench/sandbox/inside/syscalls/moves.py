"""Rename and link between an attempt's folders, which the first version of Landlock never allows.

Runs in the warden. It makes the call itself where both ends lie in scratch, and otherwise leaves
it to the kernel, where Landlock judges it.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from pytest_codebench.sandbox.inside import linux
from pytest_codebench.sandbox.inside.syscalls.calls import CWD, Call, Outside, as_int

RENAMES = "rename renameat renameat2"
LINKS = "link linkat"

_NO_REPLACE, _EXCHANGE = 1, 2
_FOLLOW = 0x400


def move(call: Call, renameat2: int) -> int | None:
    """The result of a rename or a link. `renameat2` is that call's number on this machine."""
    args = call.args
    if call.name in ("rename", "link"):
        args = [CWD, args[0], CWD, args[1]]
    flags = as_int(args[4]) if call.name in ("renameat2", "linkat") else 0
    is_link = call.name in LINKS.split()
    if flags & ~(_FOLLOW if is_link else _NO_REPLACE | _EXCHANGE):
        return None
    old_folder, old_name = as_int(args[0]), call.text(args[1])
    new_folder, new_name = as_int(args[2]), call.text(args[3])
    if is_link and flags:
        source = call.pinned(old_folder, old_name)
    else:
        source = _entry(call, old_folder, old_name)
    try:
        with source as old, _entry(call, new_folder, new_name) as new:
            arguments = CWD, os.fsencode(old), CWD, os.fsencode(new), flags
            if is_link:
                return linux.checked(linux.libc.linkat(*arguments))
            return linux.checked(linux.libc.syscall(renameat2, *arguments))
    except Outside:
        return None


@contextmanager
def _entry(call: Call, folder: int, name: str) -> Iterator[str]:
    """A path to `name` on which only the last part is still to be looked up."""
    parent, slash, last = name.rstrip("/").rpartition("/")
    if last in ("", ".", ".."):
        raise Outside
    ending = "/" if name.endswith("/") else ""
    with call.pinned(folder, parent + slash, or_top=True) as path:
        yield f"{path}/{last}{ending}"
