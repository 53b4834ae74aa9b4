"""Rename and link between an attempt's folders, which the first version of Landlock never allows.

The broker makes the call itself where both ends lie in scratch. Otherwise it leaves the call to the
kernel, where Landlock judges it.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from pytest_codebench.sandbox.inside import linux
from pytest_codebench.sandbox.inside.syscalls.calls import AT_FDCWD, Call, Outside, as_int

RENAMES = ("rename", "renameat", "renameat2")
_LINKS = ("link", "linkat")
CALLS = (*RENAMES, *_LINKS)

_RENAME_NOREPLACE = 1
_RENAME_EXCHANGE = 2
_AT_SYMLINK_FOLLOW = 0x400


def move(call: Call, renameat2: int) -> int | None:
    """The result of one of `CALLS`, or None to leave it to the kernel.

    `renameat2` is that call's number on this machine, since a C library may lack the function.
    """
    if call.name in ("rename", "link"):
        old_folder = new_folder = AT_FDCWD
        old_address, new_address, *_ = call.args
    else:
        old_folder, old_address, new_folder, new_address, *_ = call.args
    flags = 0
    if call.name in ("renameat2", "linkat"):
        flags = as_int(call.args[4])

    is_link = call.name in _LINKS
    known_flags = _AT_SYMLINK_FOLLOW if is_link else _RENAME_NOREPLACE | _RENAME_EXCHANGE
    if flags & ~known_flags:
        return None

    old_name, new_name = call.text(old_address), call.text(new_address)
    if flags & _AT_SYMLINK_FOLLOW:
        source = call.pinned(as_int(old_folder), old_name)
    else:
        source = _entry(call, as_int(old_folder), old_name)
    destination = _entry(call, as_int(new_folder), new_name)

    try:
        with source as old, destination as new:
            arguments = AT_FDCWD, os.fsencode(old), AT_FDCWD, os.fsencode(new), flags
            if is_link:
                return linux.checked(linux.libc.linkat(*arguments))
            return linux.checked(linux.libc.syscall(renameat2, *arguments))
    except Outside:
        return None


@contextmanager
def _entry(call: Call, folder: int, name: str) -> Iterator[str]:
    """A path to `name` in which the folder is pinned, and only the last part is still looked up.

    These calls act on an entry of a folder, which need not exist yet, and not on a file.
    """
    parent, slash, last = name.rstrip("/").rpartition("/")
    if last in ("", ".", ".."):
        raise Outside
    # A slash at the end demands that the entry be a folder.
    ending = "/" if name.endswith("/") else ""
    with call.pinned(folder, parent + slash, or_top=True) as path:
        yield f"{path}/{last}{ending}"
