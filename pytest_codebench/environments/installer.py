"""Run uv. Whenever that may run a `setup.py`, it is confined to a folder of its own.

Wheels hold no code that runs as they are installed, so uv fetches them with the user's settings
and into a cache that all environments share. A build gets neither that cache nor the user's
secrets: it could poison the one and read the other.
"""

import datetime
import logging
import os
import re
import shlex
import subprocess
import sys
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Self

from uv import find_uv_bin

from pytest_codebench.environments.interpreters import Interpreter
from pytest_codebench.environments.private_paths import SECRET_NAME
from pytest_codebench.environments.supervision import BuildFailed, Supervision
from pytest_codebench.errors import CodebenchError
from pytest_codebench.sandbox import scratch
from pytest_codebench.sandbox.host.agent import run_agent
from pytest_codebench.sandbox.messages import SHARED_MEMORY_FOLDER, WRITABLE_FOLDERS, AgentLaunch
from pytest_codebench.sandbox.policy import is_within, parts_of
from pytest_codebench.suite.cache import cache_folder
from pytest_codebench.suite.git import without_credentials
from pytest_codebench.text import shorten

logger = logging.getLogger(__name__)

# These would send uv or the build's Python to the user's own project and packages.
_MISLEADING_NAME = re.compile(r"PYTHON\w+|VIRTUAL_ENV|CONDA_PREFIX|GIT_\w+|XDG_\w+|UV_PYTHON")
_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "SSL_CLIENT_CERT", "REQUESTS_CA_BUNDLE")
_FOR_COMPILERS = ("/etc/ld.so.conf", "/etc/ld.so.conf.d", "/opt/rh")
_BUILD_SECONDS = 3600
_OUTER_PROJECT = '[project]\nname = "outer"\nversion = "0"\n'
_CAUSE_LINES, _CAUSE_CHARS = 12, 1200
# Older releases of these do not run on the Pythons of today, or cannot build a wheel for uv.
_BUILD_TOOLS = ("setuptools", "wheel", "pip")
_OLDEST_BUILD_TOOLS = datetime.date(2023, 7, 1)


class Installer:
    """uv, set up for one interpreter and date. Use it in a `with`, which removes its folders."""

    def __init__(
        self, interpreter: Interpreter, as_of: datetime.date | None, supervision: Supervision
    ) -> None:
        self.interpreter = interpreter
        self._supervision = supervision
        self._options = [*_date_options(as_of), *_index_options(is_dated=as_of is not None)]

    def __enter__(self) -> Self:
        # Beside the results, so that they are moved into place and not copied.
        parent = cache_folder() / "environments"
        parent.mkdir(parents=True, exist_ok=True)
        self._root = os.path.realpath(tempfile.mkdtemp(prefix=".partial-", dir=parent))
        for folder in *WRITABLE_FOLDERS, SHARED_MEMORY_FOLDER, "given":
            os.mkdir(f"{self._root}/{folder}")
        # uv looks upward for a workspace, and would fail on a project that the cache lies in.
        Path(self._root, "pyproject.toml").write_text(_OUTER_PROJECT, "utf-8")
        # All that a build can write, besides its temporary files.
        self.work = Path(self._root, "work")
        return self

    def __exit__(self, *error: object) -> None:
        scratch.remove(self._root)

    def listing(self, lines: list[str]) -> Path:
        """A requirements file. It is not in `work`, where a build may have left a link."""
        path = Path(self._root, "given", "requirements.txt")
        path.write_text("\n".join(lines), "utf-8")
        return path

    def read_pins(self, path: Path) -> list[str]:
        """What `uv pip compile` has written. The file is removed, or uv would reuse its pins."""
        if path.is_symlink():
            raise BuildFailed("a build put a link in place of its result")
        lines = path.read_text("utf-8", errors="replace").splitlines()
        path.unlink()
        return [line.removeprefix("-e ") for line in lines if line[:1] != "-" or line[:3] == "-e "]

    def without_building(self, arguments: list[str]) -> None:
        """Run `uv pip` with the user's settings, on wheels alone. Raises `BuildFailed`."""
        cache = f"--cache-dir={cache_folder() / 'wheels'}"
        command = [*self._command(arguments, self.interpreter.executable), "--no-build", cache]
        _run(command, self.work, dict(os.environ))

    def building(
        self,
        arguments: list[str],
        *,
        folder: Path | None = None,
        python: str | None = None,
        read: tuple[str, ...] = (),
        variables: dict[str, str] | None = None,
    ) -> None:
        """Run `uv pip` confined, in `folder`. It may also `read` these. Raises `BuildFailed`."""
        command = self._command(arguments, python or self.interpreter.executable)
        environment = self._build_variables() | (variables or {})
        folder = folder or self.work
        launch = AgentLaunch(
            script=f"cd {shlex.quote(str(folder))} && exec {shlex.join(command)}",
            root=self._root,
            stdin=os.devnull,
            read=[*read, *self._readable(environment)],
            hidden=[],
        )
        try:
            ending = run_agent(
                launch,
                lambda port: environment,
                hosts=None,
                service=None,
                seconds=_BUILD_SECONDS,
                must_stop=self._supervision.stop.is_set,
            )
        except CodebenchError:
            if not self._supervision.unconfined:
                raise BuildFailed(
                    "a build runs a package's own code, and this machine cannot confine it: "
                    "`codebench doctor` says more, and --codebench-unconfined goes on without"
                ) from None
            _run(command, folder, environment)
            return
        if ending.exit_code is None:
            raise BuildFailed(f"the build was stopped, or took over {_BUILD_SECONDS} s")
        if ending.exit_code != 0:
            raise BuildFailed(_cause(ending.transcript.replace(f"{self.work}/", "")))

    def _command(self, arguments: list[str], python: str) -> list[str]:
        # A repository's own settings of uv could name another index, or another version of uv.
        settings = _users_settings()
        config = f"--config-file={settings}" if settings else "--no-config"
        quiet = ["--quiet", "--color=never", "--no-python-downloads"]
        return [
            find_uv_bin(),
            "pip",
            *arguments,
            f"--python={python}",
            config,
            *quiet,
            *self._options,
        ]

    def _build_variables(self) -> dict[str, str]:
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not SECRET_NAME.search(name) and not _MISLEADING_NAME.fullmatch(name)
        }
        temporary = f"{self._root}/tmp"
        return inherited | {
            "HOME": temporary,
            "TMPDIR": temporary,
            "UV_CACHE_DIR": f"{temporary}/uv",
            "LC_ALL": "C.UTF-8",
        }

    def _readable(self, environment: dict[str, str]) -> list[str]:
        """uv, the interpreter, and the files and folders that the user's settings name."""
        named = [environment.get(name, "") for name in _CERTIFICATE_VARIABLES]
        named += environment.get("UV_FIND_LINKS", "").split(",")
        named += [option.partition("=")[2] for option in self._options]
        paths = [each.removeprefix("file://") for each in [*named, _users_settings() or ""]]
        # An index that is a folder named `simple` keeps its files beside that.
        beside = [os.path.dirname(each.rstrip("/")) for each in paths if "/simple" in each[-8:]]
        paths += [each for each in beside if not is_within(os.path.expanduser("~"), each)]
        prefix = self.interpreter.prefix
        installation = [f"{prefix}/bin", f"{prefix}/include", *parts_of(prefix)]
        return [find_uv_bin(), *installation, *_FOR_COMPILERS, *filter(os.path.isabs, paths)]


def _run(command: list[str], folder: Path, environment: dict[str, str]) -> None:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            timeout=_BUILD_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise BuildFailed(f"uv took over {_BUILD_SECONDS} s") from None
    if done.returncode != 0:
        raise BuildFailed(_cause(done.stderr.decode(errors="replace")))


def _cause(printed: str) -> str:
    """uv's first line, which says what failed, and its last few, which say why."""
    logger.debug("uv failed: %r", without_credentials(printed))
    lines = [line.strip() for line in re.split(r"\n\s*hint:", printed)[0].splitlines()]
    lines = [line for line in lines if line and not line.startswith("warning:")]
    kept = lines[:1] + lines[1:][-_CAUSE_LINES:]
    return shorten(without_credentials(" ".join(kept)), _CAUSE_CHARS) or "uv gave no cause"


def _date_options(as_of: datetime.date | None) -> list[str]:
    if as_of is None:
        return []
    # A bare date would end at midnight of the machine's own time zone.
    options = [f"--exclude-newer={as_of}T23:59:59Z"]
    if as_of < _OLDEST_BUILD_TOOLS:
        for tool in _BUILD_TOOLS:
            options.append(f"--exclude-newer-package={tool}={_OLDEST_BUILD_TOOLS}T00:00:00Z")
    return options


def _users_settings() -> str | None:
    home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    places = [os.environ.get("UV_CONFIG_FILE", ""), f"{home}/uv/uv.toml", "/etc/uv/uv.toml"]
    return next(filter(os.path.isfile, places), None)


def _index_options(is_dated: bool) -> list[str]:
    """Where pip is set to look for packages, as options of uv, which reads no setting of pip's."""
    settings = _pip_settings(tuple(each for each in os.environ.items() if each[0][:4] == "PIP_"))
    options = [f"--find-links={place}" for place in settings.get("find-links", "").split()]
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        return [*options, "--no-index"]
    has_own_index = any(name in os.environ for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL"))
    if "index-url" in settings and not has_own_index:
        options.append(f"--default-index={settings['index-url']}")
    # An index that is a folder does not say when its files were published.
    extra = settings.get("extra-index-url", "").split()
    extra = [url for url in extra if not (is_dated and url.startswith("file:"))]
    if extra:
        # pip takes the best version of any index.
        options += ["--index-strategy=unsafe-best-match", *(f"--index={url}" for url in extra)]
    return options


@lru_cache(1)
def _pip_settings(variables: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """`variables` is only for the cache."""
    listing = subprocess.run([sys.executable, "-m", "pip", "config", "list"], capture_output=True)
    found = re.findall(r"(?m)^(\S+?)\.([\w-]+)='(.*)'$", listing.stdout.decode(errors="replace"))
    settings = {}
    # Each overrides the one before.
    for wanted in "global", "install", ":env:":
        for section, name, value in found:
            if section == wanted:
                settings[name] = value.replace("\\n", " ")
    return settings
