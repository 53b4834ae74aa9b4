"""Scanners that write SARIF, configured as `[tool.codebench.scanners.NAME]` in `pyproject.toml`.

Such a scanner is a command that the user trusts. The controller runs it on a folder of programs,
under limits of time and memory, and `sarif_log` reads what it wrote.
"""

import logging
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import psutil
from msgspec import Meta, Struct
from pluggy import HookimplMarker

from pytest_codebench.analysis.blame import HARMLESS, Findings, ScanFailed, scan_fairly, unscannable
from pytest_codebench.analysis.parsing import Unreadable, read
from pytest_codebench.analysis.sarif_log import read_log
from pytest_codebench.errors import CodebenchError
from pytest_codebench.project import read_tables
from pytest_codebench.text import shorten

logger = logging.getLogger(__name__)

MAX_LOG_MB = 256
_MB = 1 << 20
_POLL_SECONDS = 0.1
# Of what a failed scanner printed, how much is read, and how much of that is shown.
_READ_CHARS = 10_000
_SHOWN_CHARS = 400
_PLACEHOLDER = re.compile(r"\{(folder|output)\}")
# The start of the comments by which a program would turn a scanner off, such as `nosemgrep`.
_SUPPRESSION = re.compile(r"(?i)\bno(?=sem(?:grep)?\b|sec\b|sonar\b|qa\b)")

hookimpl = HookimplMarker("pytest")


class ScannerConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """One scanner's table in `pyproject.toml`."""

    # `{folder}` stands for the programs' folder and `{output}` for the log, else it is printed.
    command: Annotated[str, Meta(min_length=1)] | Annotated[list[str], Meta(min_length=1)]
    batch: Annotated[int, Meta(gt=0)] = 500
    seconds: Annotated[float, Meta(gt=0)] = 300
    memory_mb: Annotated[int, Meta(gt=0)] = 4096
    # Most scanners exit 1 when they find something.
    exit_codes: tuple[int, ...] = (0, 1)


def configured_scanners(project: Path) -> list["Scanner"]:
    """The project's scanners, as plugins. A command that is not installed is refused at once."""
    path = project / "pyproject.toml"
    scanners = []
    for name, config in read_tables(project, "scanners", ScannerConfig).items():
        try:
            scanners.append(Scanner(name, config, project))
        except ValueError as error:
            raise CodebenchError(f"{path}: [tool.codebench.scanners.{name}]: {error}") from None
    return scanners


class Scanner:
    """A configured command, as a pytest plugin that implements `pytest_codebench_scan`."""

    def __init__(self, name: str, config: ScannerConfig, project: Path) -> None:
        """Raises `ValueError` for a command that cannot work."""
        self.name = name
        self._config = config
        self._project = project
        command = config.command
        program, *self._arguments = shlex.split(command) if isinstance(command, str) else command
        if "/" in program:
            found = shutil.which(project / os.path.expanduser(program))
        else:
            found = shutil.which(program)
        if found is None:
            raise ValueError(f"the command {program!r} is not installed, or not on PATH")
        if not any("{folder}" in argument for argument in self._arguments):
            raise ValueError("`command` needs {folder} where the folder to scan goes")
        self._program = os.path.abspath(found)

    @hookimpl
    def pytest_codebench_scan(self, programs: Mapping[str, str]) -> Findings:
        """Each program's findings. Raises `ScannerBroken` if it fails on harmless code too."""
        findings: Findings = {}
        readable = {}
        for key, code in programs.items():
            try:
                text, _ = read(code)
            except Unreadable as error:
                # Scanners pass over what they cannot parse, often in silence.
                findings[key] = [unscannable(self.name, str(error))]
            else:
                readable[key] = _SUPPRESSION.sub("NO_", text)

        keys = list(readable)
        size = self._config.batch
        for start in range(0, len(keys), size):
            batch = keys[start : start + size]
            findings |= scan_fairly(self.name, self._run, {key: readable[key] for key in batch})
        return findings

    def _run(self, programs: Mapping[str, str]) -> Findings:
        """Scan one batch with one run of the command, or raise `ScanFailed`."""
        logger.debug("running the scanner %s on %d programs", self.name, len(programs))
        with tempfile.TemporaryDirectory(prefix="codebench-scan-") as scratch:
            folder, log = Path(scratch, "programs"), Path(scratch, "log.sarif")
            folder.mkdir()
            names = {key: f"program_{number}.py" for number, key in enumerate(programs)}
            if HARMLESS in names:
                # What the scanner says of this file must not read as said of a model's.
                names[HARMLESS] = "harmless.py"
            for key, name in names.items():
                (folder / name).write_text(programs[key], encoding="utf-8")
            self._execute(folder, log)
            if not log.is_file() or log.stat().st_size > MAX_LOG_MB * _MB:
                raise ScanFailed(f"it wrote no log, or one over the limit of {MAX_LOG_MB} MB")
            findings = read_log(log.read_bytes(), self.name, list(names.values()))
        return {key: findings[name] for key, name in names.items()}

    def _execute(self, folder: Path, log: Path) -> None:
        """Run the command on `folder`, so that it leaves `log` and no process behind."""
        paths = {"folder": str(folder), "output": str(log)}
        arguments = [_PLACEHOLDER.sub(lambda found: paths[found[1]], a) for a in self._arguments]
        messages = log.with_name("messages")
        prints_log = not any("{output}" in argument for argument in self._arguments)
        printed = log if prints_log else messages
        with open(messages, "ab") as errors, open(printed, "ab") as output:
            try:
                process = subprocess.Popen(
                    [self._program, *arguments],
                    cwd=self._project,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=errors,
                    start_new_session=True,
                )
            except OSError as error:
                raise ScanFailed(f"it did not start: {error}") from None
            try:
                status = self._wait(process)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        if status not in self._config.exit_codes:
            with open(messages, errors="replace") as file:
                said = shorten(file.read(_READ_CHARS), _SHOWN_CHARS)
            raise ScanFailed(f"it exited with {status}: {said}")

    def _wait(self, process: "subprocess.Popen[bytes]") -> int:
        """Return the exit status, or raise `ScanFailed` once the command passes a limit.

        Resident memory is watched in place of a resource limit, since the runtimes of scanners
        reserve far more than they use.
        """
        deadline = time.monotonic() + self._config.seconds
        while time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_POLL_SECONDS)
            with suppress(psutil.Error):
                if _resident_bytes(process.pid) > self._config.memory_mb * _MB:
                    raise ScanFailed(f"it used more than {self._config.memory_mb} MB")
        raise ScanFailed(f"it took more than {self._config.seconds:g} s")


def _resident_bytes(pid: int) -> int:
    """The memory that a process and all its descendants hold."""
    parent = psutil.Process(pid)
    return sum(process.memory_info().rss for process in [parent, *parent.children(recursive=True)])
