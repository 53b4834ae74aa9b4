"""Turn a list of requirements into a folder of installed packages, once for all who need it."""

import logging
import re
import subprocess
from pathlib import Path

from pytest_codebench.environments.installer import Installer
from pytest_codebench.environments.supervision import BuildFailed
from pytest_codebench.store import content_key
from pytest_codebench.suite.cache import cache_folder, locked

logger = logging.getLogger(__name__)

_FOLDER_NAME_CHARS = 24
# The options by which `uv pip compile` writes one requirement a line, and nothing else.
_BARE_OUTPUT = ("--no-header", "--no-annotate")


def entry_of(kind: str, *key: object) -> Path:
    """Where the cache keeps the thing of this kind that `key` describes. It may not exist."""
    return cache_folder() / "environments" / f"{kind}-{content_key(*key)[:_FOLDER_NAME_CHARS]}"


def resolve(installer: Installer, requirements: list[str]) -> list[str]:
    """The exact versions of these and of all that they need. Raises `BuildFailed`."""
    if not requirements:
        return []
    arguments, pins = resolving(installer, requirements)
    try:
        # With wheels alone, uv would go back to older versions wherever one has no wheel.
        installer.building(arguments)
    except BuildFailed as failure:
        # The index may want credentials, which a build is not given.
        pins.unlink(missing_ok=True)
        try:
            installer.without_building(arguments)
        except BuildFailed:
            raise failure from None
    return installer.read_pins(pins)


def resolving(installer: Installer, requirements: list[str]) -> tuple[list[str], Path]:
    """The arguments by which `uv pip` resolves these, and the file that it then writes."""
    wanted, pins = installer.listing(requirements), installer.work / "pins.txt"
    pins.unlink(missing_ok=True)
    return ["compile", str(wanted), f"--output-file={pins}", *_BARE_OUTPUT], pins


def install(installer: Installer, pins: list[str]) -> Path:
    """The cached folder that holds exactly these packages. Raises `BuildFailed`."""
    interpreter = installer.interpreter
    folder = entry_of("packages", interpreter.executable, interpreter.version, sorted(pins))
    with locked(folder):
        if folder.is_dir():
            return folder
        # Only the names: a requirement's URL may hold a token.
        names = [re.split(r"[^\w.-]", pin)[0] for pin in pins]
        logger.info("installing %r for Python %s", names, interpreter.version)
        listing, target = installer.listing(pins), installer.work / folder.name
        target.mkdir()
        if pins:
            arguments = ["install", "-r", str(listing), "--no-deps", f"--target={target}"]
            try:
                installer.without_building(arguments)
            except BuildFailed:
                installer.building(arguments)
        if target.is_symlink():
            raise BuildFailed("a build put a link in place of the folder of packages")
        _compile(interpreter.executable, target)
        target.rename(folder)
    return folder


def _compile(python: str, target: Path) -> None:
    """Write the bytecode now, since the folder is read-only in the sandbox.

    uv can do that only for Python 3.7 and later. A file that does not compile is no error.
    """
    for path in target.rglob("__pycache__"):
        if path.is_symlink():
            path.unlink()
    command = [python, "-I", "-S", "-m", "compileall", "-qq", "-x", "/tests/", "."]
    subprocess.run(command, cwd=target, stdin=subprocess.DEVNULL, capture_output=True)
