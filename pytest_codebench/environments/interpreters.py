"""Find the Python that a task asks for: on this machine, or else by a download."""

import json
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from uv import find_uv_bin

from pytest_codebench.environments.supervision import BuildFailed
from pytest_codebench.suite.cache import cache_folder, locked

logger = logging.getLogger(__name__)

_DOWNLOAD_SECONDS = 900
_START_SECONDS = 60
# In the order of preference. Each takes the same arguments.
_CONDA_PROGRAMS = ("micromamba", "mamba", "conda")
_DESCRIBE = """\
import json, platform, site, sys
assert platform.python_implementation() == "CPython"
print(json.dumps([sys.executable, platform.python_version(), sys.prefix, site.getsitepackages()]))
"""


class Interpreter(NamedTuple):
    """An installation of Python. It is never a virtual environment."""

    executable: str
    # Such as `3.9.18`.
    version: str
    prefix: str
    # The folders of the packages that are installed in it, which no task may see.
    sites: tuple[str, ...]

    @property
    def release(self) -> str:
        """Such as `3.9`."""
        return self.version.rpartition(".")[0]


def own() -> Interpreter:
    """The one that runs this code."""
    return behind(getattr(sys, "_base_executable", sys.executable))


def behind(python: str) -> Interpreter:
    """The installation that this program, which may be a virtual environment's, belongs to."""
    found = _describe(Path(os.path.realpath(python)))
    if found is None:
        raise BuildFailed(f"{python} is not CPython, which environments need")
    return found


@cache
def sites_of(python: str) -> list[str]:
    """The real paths of the folders of packages that this program imports from."""
    command = [python, "-I", "-c", "import site; print(*site.getsitepackages(), sep='\\n')"]
    done = subprocess.run(command, capture_output=True, timeout=_START_SECONDS)
    folders = os.fsdecode(done.stdout).splitlines()
    return [os.path.realpath(folder) for folder in folders if os.path.isdir(folder)]


def installed(version: str) -> Interpreter | None:
    """A Python of this machine whose version is `version` or begins with it."""
    for path in _places(".".join(version.split(".")[:2])):
        found = _describe(Path(os.path.realpath(path))) if path.is_file() else None
        if found and f"{found.version}.".startswith(f"{version}."):
            return found
    return None


def find(version: str | None) -> Interpreter:
    """An `installed` one, or else one that uv or conda downloads. None asks for our own."""
    if version is None:
        return own()
    if found := installed(version):
        return found
    with locked(cache_folder() / "pythons" / version):
        failures = _download_once(version, cache_folder() / "pythons")
    if found := installed(version):
        return found
    raise BuildFailed(
        f"it needs Python {version}, which is not on this machine and cannot be downloaded "
        f"({'; '.join(failures)}): install it with uv, pyenv or conda"
    )


def _places(release: str) -> Iterator[Path]:
    """Where such a Python may be. The order is fixed, so that every run chooses the same."""
    program = f"python{release}"
    home = Path(os.path.expanduser("~"))
    yield Path(sys.base_prefix, "bin", program)

    data = Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share")
    collections = [
        cache_folder() / "pythons",
        Path(os.environ.get("UV_PYTHON_INSTALL_DIR") or data / "uv/python"),
        Path(os.environ.get("PYENV_ROOT") or home / ".pyenv", "versions"),
    ]
    for collection in collections:
        yield from sorted(collection.glob(f"*/bin/{program}"), reverse=True)
    for folder in os.get_exec_path():
        # What a shim starts depends on the working folder.
        if os.path.basename(folder) != "shims":
            yield Path(folder, program)
    with suppress(OSError):
        for line in (home / ".conda/environments.txt").read_text("utf-8").splitlines():
            yield Path(line, "bin", program)


@cache
def _describe(executable: Path) -> Interpreter | None:
    try:
        done = subprocess.run(
            [executable, "-I", "-S", "-c", _DESCRIBE],
            capture_output=True,
            check=True,
            timeout=_START_SECONDS,
        )
        path, version, prefix, sites = json.loads(done.stdout)
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return Interpreter(os.path.realpath(path), version, os.path.realpath(prefix), tuple(sites))


@cache
def _download_once(version: str, folder: Path) -> list[str]:
    """Try each way until one works, and say why the others did not. Many tasks may ask."""
    commands = takewhile(lambda _: not installed(version), _downloads(version, folder))
    return [_download(version, command) for command in commands]


def _downloads(version: str, folder: Path) -> Iterator[list[str]]:
    yield [find_uv_bin(), "python", "install", "--no-bin", f"--install-dir={folder}", version]
    conda = next(filter(None, map(shutil.which, _CONDA_PROGRAMS)), None)
    if conda:
        channel = ["--override-channels", "--channel=conda-forge"]
        prefix = f"--prefix={folder}/conda-{version}"
        yield [conda, "create", "--yes", "--quiet", *channel, prefix, f"python={version}"]


def _download(version: str, command: list[str]) -> str:
    """Returns what to tell the user if it has not worked."""
    program = os.path.basename(command[0])
    logger.info("downloading Python %s with %s", version, program)
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_DOWNLOAD_SECONDS
        )
    except subprocess.TimeoutExpired:
        return f"{program} took over {_DOWNLOAD_SECONDS} s"
    lines = done.stderr.decode(errors="replace").strip().splitlines()
    return f"{program}: {lines[-1].strip() if lines else 'no cause given'}"
