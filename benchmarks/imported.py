"""What the scripts on imported suites share. They go through the same commands as a user."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

CODEBENCH = [sys.executable, "-c", "from pytest_codebench.cli import main; main()"]


def parser(doc: str) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawTextHelpFormatter)
    made.add_argument(
        "--work",
        type=lambda text: Path(text).absolute(),
        default=Path(tempfile.gettempdir(), "codebench-benchmarks"),
        help="holds the tasks, the reports and the store, so that a second run resumes",
    )
    return made


def import_suite(format: str, source: Path, dest: Path) -> Path:
    subprocess.run([*CODEBENCH, "import", format, source, dest, "--no-check"], check=True)
    return dest


def listed(suite: Path) -> list[dict]:
    printed = subprocess.check_output([*CODEBENCH, "list", suite, "--json"])
    return [json.loads(line) for line in printed.splitlines()]


def grade(work: Path, name: str, paths: list, models: list, checks: str) -> dict:
    """The report of a run of `models` on the tasks below `paths`."""
    report = work / f"{name}.json"
    report.unlink(missing_ok=True)
    options = [f"--codebench-model={model}" for model in models]
    options += [f"--codebench-checks={checks}", f"--codebench-report={report}"]
    with open(work / f"{name}.log", "w") as log:
        command = [sys.executable, "-m", "pytest", "-q", "--tb=no", *paths, *options]
        subprocess.run(command, cwd=work, stdout=log, stderr=log, check=False)
    if not report.exists() or not (result := json.loads(report.read_text()))["run"]["complete"]:
        sys.exit(f"the run did not finish; see {log.name}")
    return result


def why(attempt: dict) -> str:
    """One line on an attempt that did not pass."""
    messages = [test["message"] for test in attempt["tests"] if test["message"]]
    text = " ".join((messages or list(attempt["output"].values()) or [""])[0].split())
    return f"{attempt['reason'] or ''} {text[:200]}".strip()
