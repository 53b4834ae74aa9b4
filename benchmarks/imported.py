"""What the scripts on imported suites share. They go through the same commands as a user."""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path

CODEBENCH = [sys.executable, "-c", "from pytest_codebench.cli import main; main()"]


def parser(doc: str) -> argparse.ArgumentParser:
    """A script's parser, with the option `--work`."""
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
    """The suite's tasks, as `codebench list --json` describes them."""
    printed = subprocess.check_output([*CODEBENCH, "list", suite, "--json"])
    return [json.loads(line) for line in printed.splitlines()]


def grade(work: Path, name: str, paths: list, models: list, checks: str) -> dict:
    """The report of a run of `models` on the tasks below `paths`."""
    report_file = work / f"{name}.json"
    report_file.unlink(missing_ok=True)
    options = [f"--codebench-model={model}" for model in models]
    options += [f"--codebench-checks={checks}", f"--codebench-report={report_file}"]
    with open(work / f"{name}.log", "w") as log:
        command = [sys.executable, "-m", "pytest", "-q", "--tb=no", *paths, *options]
        subprocess.run(command, cwd=work, stdout=log, stderr=log, check=False)

    if report_file.exists():
        report = json.loads(report_file.read_text())
        if report["run"]["complete"]:
            return report
    sys.exit(f"the run did not finish; see {log.name}")


def why(attempt: dict) -> str:
    """One line on an attempt that did not pass."""
    messages = [test["message"] for test in attempt["tests"] if test["message"]]
    messages += attempt["output"].values()
    text = " ".join(messages[0].split()) if messages else ""
    return f"{attempt['reason'] or ''} {text[:200]}".strip()


def outcome(passed: bool) -> str:
    """Our word for a published label."""
    return "passed" if passed else "failed"


def read_rows(path: Path) -> list[dict]:
    """The rows of a JSON Lines file, which may be gzipped."""
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def write_rows(path: Path, rows: list[dict]) -> Path:
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path
