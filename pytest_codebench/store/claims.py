"""Claims on the store's keys, so that only one thread of one run works on an entry at a time."""

import errno
import fcntl
import logging
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakValueDictionary

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.1

# A file lock belongs to a whole process, so its threads take turns by these: by file and offset.
_thread_locks: "WeakValueDictionary[tuple[Path, int], threading.Lock]" = WeakValueDictionary()
_registry_lock = threading.Lock()


class Claims:
    """The claims of one `Store`, shared with every other run that uses its folder.

    A claim is a lock on one byte of an empty file, at an offset that is a hash of the key. The
    system lifts such a lock if the run dies, so no claim is ever left behind.
    """

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        self._file = path.open("ab")

    @contextmanager
    def hold(self, key: str, stop: threading.Event) -> Iterator[None]:
        """Hold `key`, once nobody else does. Setting `stop` ends the wait for another run."""
        # 31 bits fit a signed offset. Two keys that collide only wait for each other needlessly.
        offset = zlib.crc32(key.encode()) >> 1
        with _registry_lock:
            thread_lock = _thread_locks.setdefault((self._path, offset), threading.Lock())
        with thread_lock:
            self._wait_for_lock(offset, stop)
            try:
                yield
            finally:
                # The store may have been closed meanwhile.
                with suppress(OSError, ValueError):
                    fcntl.lockf(self._file, fcntl.LOCK_UN, 1, offset)

    def close(self) -> None:
        self._file.close()

    def _wait_for_lock(self, offset: int, stop: threading.Event) -> None:
        # A blocking call could not be stopped, and reports false deadlocks between threads.
        if self._try_lock(offset):
            return
        logger.debug("waiting for another run, which is making the same entry of the store")
        while not stop.wait(_POLL_SECONDS):
            if self._try_lock(offset):
                return

    def _try_lock(self, offset: int) -> bool:
        """Take the lock, and return False only if another process holds it."""
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, offset)
        except OSError as error:
            # Any other error means that the file system has no locks, and then nobody waits.
            return error.errno not in (errno.EACCES, errno.EAGAIN)
        return True
