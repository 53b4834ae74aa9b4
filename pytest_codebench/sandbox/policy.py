"""What a sandbox's processes may touch: the policy, and the paths that follow from it."""

import glob
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator

from msgspec import Struct

# The folder of `pytest_codebench` itself.
PACKAGE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
# Where a sandboxed process finds the system's programs.
PROGRAM_FOLDERS = ("/usr/local/bin", "/usr/bin", "/bin")
# Every process may read and write these.
DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
# One makes a new terminal. The other is a process's own, and an agent starts with none.
TERMINAL_DEVICES = ("/dev/ptmx", "/dev/tty")

_LINUX_FOLDERS = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /sys/devices/system/cpu"
_MACOS_FOLDERS = "/System/Library /Library/Frameworks /opt/homebrew/Cellar /private/var/db/timezone"
# The files of /etc that ordinary libraries read. None of them holds a secret.
_SYSTEM_SETTINGS = """
    /etc/ld.so.cache /etc/localtime /etc/timezone /etc/mime.types /etc/fonts /etc/hosts
    /etc/nsswitch.conf /etc/services /etc/protocols /etc/ssl/certs /etc/ssl/openssl.cnf /etc/passwd
    /etc/group /etc/os-release
"""
# What Python reads of an installation or a virtual environment.
_PREFIX_ENTRIES = ("lib", "lib64", "pyvenv.cfg", "share/zoneinfo")


class Link(Struct, frozen=True, order=True, array_like=True):
    """An installed file or folder: its path from a folder of packages, and its real path."""

    name: str
    target: str


class Packages(Struct, frozen=True):
    """The part of what is installed that a sandbox's processes see, through a `View`."""

    common: tuple[Link, ...]
    # Seen besides by the processes that run tests.
    for_tests: tuple[Link, ...]
    # The folders that packages are installed in. What no link leads to cannot be read there.
    folders: tuple[str, ...]


class Policy(Struct, frozen=True):
    """The settings of one sandbox. The host chooses them, and the launcher applies them.

    They cannot change once it runs, so only tasks with equal policies can share a sandbox.
    """

    # The interpreter that the user named. None for the host's.
    python: str | None = None
    # Folders of packages, put first on `sys.path`.
    libraries: tuple[str, ...] = ()
    # None shows all of the host's packages. A `python` shows all of its own in any case.
    packages: Packages | None = None
    # If set, children become another interpreter. They read these paths and the system's, and
    # nothing of the host's interpreter.
    foreign: tuple[str, ...] | None = None
    # Never readable, even where they lie inside the interpreter's own folders.
    secrets: tuple[str, ...] = ()
    # Whether its processes can reach each other over a loopback of their own.
    loopback: bool = False
    # How many processes a child may have at once, itself included.
    processes: int = 64
    hash_seed: int = 0
    # Mechanisms to leave out, so that tests can see each protection fail without its own:
    # "landlock", "seccomp", "broker" or "namespaces".
    without: tuple[str, ...] = ()
    # Behave as on a kernel whose Landlock is no newer than this.
    landlock_abi: int = 1000


def site_folders() -> list[str]:
    """The running interpreter's own folders of packages, the user's first."""
    folders = site.getsitepackages()
    if site.ENABLE_USER_SITE:
        folders = [site.getusersitepackages(), *folders]
    return [folder for folder in folders if os.path.isdir(folder)]


def package_folders(path: Iterable[str] | None = None) -> list[str]:
    """The real paths of the folders that packages are installed in, in the order of import.

    Beside the interpreter's own, these are the layers that `uv run --with`, a `.pth` file or
    PYTHONPATH put on `path`, which is `sys.path` unless given. A folder of source is none of them.
    """
    own = site_folders()
    entries = sys.path if path is None else path
    found = [entry for entry in entries if entry in own or _holds_packages(entry)]
    real_paths = [os.path.realpath(folder) for folder in found + own]
    return list(dict.fromkeys(real_paths))


def _holds_packages(folder: str) -> bool:
    if os.path.basename(folder) in ("site-packages", "dist-packages"):
        return os.path.isdir(folder)
    return any(glob.iglob("*.dist-info", root_dir=folder or os.curdir))


def readable_roots(extra: Iterable[str] = ()) -> list[str]:
    """The real paths that every confined process may read, with the `extra` ones.

    These are the system's programs, and this interpreter with its libraries. They are not all of
    `sys.path`, which may hold the user's project.
    """
    own = [*site_folders(), PACKAGE, sys.executable, sysconfig.get_path("stdlib")]
    return system_roots([*extra, *own, *parts_of(sys.prefix), *parts_of(sys.base_prefix)])


def parts_of(prefix: str) -> list[str]:
    """What Python reads of the installation or virtual environment in this folder."""
    return [f"{prefix}/{name}" for name in _PREFIX_ENTRIES]


def system_roots(extra: Iterable[str] = ()) -> list[str]:
    """The real paths of the system's programs, libraries and settings, with the `extra` ones."""
    roots = {*_LINUX_FOLDERS.split(), *_MACOS_FOLDERS.split(), *_SYSTEM_SETTINGS.split(), *extra}
    return sorted({os.path.realpath(root) for root in roots if os.path.exists(root)})


def is_below(path: str, folder: str) -> bool:
    """Whether `path` lies inside `folder`, going by their text. A folder is not below itself."""
    return path.startswith(folder.rstrip("/") + "/")


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies inside it, going by their text."""
    return is_below(f"{path}/", folder)


def exposed(secrets: Iterable[str], roots: list[str]) -> list[str]:
    """The real paths of the secrets that a grant of `roots` would give away.

    A secret that is itself one of the roots was granted on purpose, and is not among them.
    """
    prefixes = tuple(root.rstrip("/") + "/" for root in roots)
    found = []
    for secret in {os.path.realpath(secret) for secret in secrets}:
        if secret not in roots and secret.startswith(prefixes):
            found.append(secret)
    return sorted(found)


def grants(root: str, secrets: list[str]) -> Iterator[tuple[str, bool]]:
    """Paths that cover `root` but for `secrets`, each with whether its files may be read.

    Landlock can only allow, so a folder that holds a secret is granted entry by entry. To hide
    /usr/src/app, /usr and /usr/src may only be listed, and every other entry of theirs may be read.
    """
    secrets_inside = [secret for secret in secrets if is_below(secret, root)]
    if not secrets_inside:
        yield root, True
        return
    yield root, False
    for entry in os.scandir(root):
        # A grant of a link would be a grant of its target, which may be the secret.
        if not entry.is_symlink() and entry.path not in secrets_inside:
            yield from grants(entry.path, secrets_inside)
