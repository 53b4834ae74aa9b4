"""Give a sandbox a /dev/shm of its own, which `multiprocessing` needs for its locks.

The machine's /dev/shm is shared with every other process, and Landlock keeps it shut. When a caller
opens, links or unlinks `/dev/shm/NAME`, the broker does so to `NAME` in a folder of the sandbox's.
"""

import os

from pytest_codebench.sandbox.inside.syscalls.calls import Call

# Each call, with the places of the paths among its arguments.
_PLACES_OF_PATHS = {
    "link": (0, 1),
    "linkat": (1, 3),
    "unlink": (0,),
    "unlinkat": (1,),
    "openat": (1,),
}
CALLS = tuple(_PLACES_OF_PATHS)
# The filter refers all of these, and only some calls of `openat`.
LINKS_AND_UNLINKS = ("link", "linkat", "unlink", "unlinkat")

_DEV_SHM = "/dev/shm/"
_KEPT_OPEN_FLAGS = os.O_ACCMODE | os.O_CREAT | os.O_EXCL


def redirect(call: Call, folder: str) -> int | None:
    """Make one of `CALLS` in `folder`, and return its result. None if it is not about /dev/shm."""
    asked = [call.text(call.args[place]) for place in _PLACES_OF_PATHS[call.name]]
    paths = []
    for path in asked:
        name = path.removeprefix(_DEV_SHM)
        if not path.startswith(_DEV_SHM) or "/" in name:
            return None
        paths.append(f"{folder}/{name}")

    if call.name == "openat":
        return _open(call, *paths)
    if call.name in ("link", "linkat"):
        os.link(*paths)
    else:
        os.unlink(*paths)
    return 0


def _open(call: Call, path: str) -> int | None:
    # A name such as `..` must not give the caller a descriptor of one of the sandbox's folders.
    if os.path.isdir(path):
        return None
    _, _, flags, *_ = call.args
    handle = os.open(path, flags & _KEPT_OPEN_FLAGS, 0o600)
    try:
        return call.give(handle, flags=os.O_CLOEXEC)
    finally:
        os.close(handle)
