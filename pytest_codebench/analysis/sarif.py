"""Scanners that write SARIF, configured as `[tool.codebench.scanners.NAME]` in `pyproject.toml`."""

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

from pytest_codebench.analysis import unscannable
from pytest_codebench.analysis.blame import HARMLESS, Findings, ScanFailed, scan_fairly
from pytest_codebench.analysis.parsing import Unreadable, read
from pytest_codebench.analysis.sarif_log import read_log
from pytest_codebench.errors import CodebenchError
from pytest_codebench.project import read_tables
from pytest_codebench.text import shorten

MAX_LOG_MB = 256
# Comments by which a program would turn a scanner off.
_SUPPRESSION = re.compile(r"(?i)\bno(?=sem(?:grep)?\b|sec\b|sonar\b|qa\b)")

hookimpl = HookimplMarker("pytest")


class ScannerConfig(Struct, frozen=True, forbid_unknown_fields=True):
    # `{folder}` stands for the programs' folder and `{output}` for the log, else it is printed.
    command: Annotated[str, Meta(min_length=1)] | Annotated[list[str], Meta(min_length=1)]
    batch: Annotated[int, Meta(gt=0)] = 500
    seconds: Annotated[float, Meta(gt=0)] = 300
    memory_mb: Annotated[int, Meta(gt=0)] = 4096
    # Most scanners exit 1 when they find something.
    exit_codes: tuple[int, ...] = (0, 1)


def configured_scanners(project: Path) -> list["Scanner"]:
    """The project's scanners, as plugins. A command that is not installed is refused now."""
    path = project / "pyproject.toml"
    scanners = []
    for name, config in read_tables(project, "scanners", ScannerConfig).items():
        try:
            scanners.append(Scanner(name, config, project))
        except ValueError as error:
            raise CodebenchError(f"{path}: [tool.codebench.scanners.{name}]: {error}") from None
    return scanners


class Scanner:
    def __init__(self, name: str, config: ScannerConfig, project: Path) -> None:
        self.name = name
        self._config = config
        self._project = project
        command = config.command
        program, *self._arguments = shlex.split(command) if isinstance(command, str) else command
        found = shutil.which(project / os.path.expanduser(program) if "/" in program else program)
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
                # Scanners pass over what they cannot parse, often in silence.
                readable[key] = _SUPPRESSION.sub("NO_", read(code)[0])
            except Unreadable as error:
                findings[key] = [unscannable(self.name, str(error))]
        keys = list(readable)
        size = self._config.batch
        for start in range(0, len(keys), size):
            batch = keys[start : start + size]
            findings |= scan_fairly(self.name, self._run, {key: readable[key] for key in batch})
        return findings

    def _run(self, programs: Mapping[str, str]) -> Findings:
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
            if not log.is_file() or log.stat().st_size > MAX_LOG_MB << 20:
                raise ScanFailed(f"it wrote no log, or one over the limit of {MAX_LOG_MB} MB")
            findings = read_log(log.read_bytes(), self.name, list(names.values()))
        return {key: findings[name] for key, name in names.items()}

    def _execute(self, folder: Path, log: Path) -> None:
        places = {"{folder}": str(folder), "{output}": str(log)}
        arguments = [
            re.sub(r"\{(folder|output)\}", lambda m: places[m[0]], a) for a in self._arguments
        ]
        said = log.with_name("messages")
        prints_log = not any("{output}" in argument for argument in self._arguments)
        with open(said, "ab") as errors, open(log if prints_log else said, "ab") as output:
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
            with open(said, errors="replace") as file:
                raise ScanFailed(f"it exited with {status}: {shorten(file.read(10_000), 400)}")

    def _wait(self, process: "subprocess.Popen[bytes]") -> int:
        """Watch resident memory: the runtimes of scanners reserve far more than they use."""
        deadline = time.monotonic() + self._config.seconds
        while time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                return process.wait(0.1)
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                family = [parent, *parent.children(recursive=True)]
                if sum(one.memory_info().rss for one in family) > self._config.memory_mb << 20:
                    raise ScanFailed(f"it used more than {self._config.memory_mb} MB")
        raise ScanFailed(f"it took more than {self._config.seconds:g} s")
