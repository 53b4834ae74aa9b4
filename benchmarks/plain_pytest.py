"""Grade real programs both with this plugin and with plain pytest, and list where they differ.

The programs are CodeAssay's, from CLONE, and two models' for BigCodeBench's standard-library tasks,
from DATA. Plain pytest runs each in a process of its own, inside bubblewrap (`bwrap`), with the
task's limits. Its results are kept, so a second run resumes. Where the labels differ, plain pytest
is run again several times, and a program that gets both labels from it is reported as flaky.
Exits 1 if any other differs.
"""

import gzip
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import codeassay
import imported

REPEATS = 12
CONFINED = (
    "bwrap --ro-bind / / --dev /dev --proc /proc --unshare-all --cap-drop ALL --die-with-parent"
)


def passes_plain_pytest(task: Path, program: str) -> bool:
    config = tomllib.loads((task / "task.toml").read_text())
    limits = config["limits"]
    with tempfile.TemporaryDirectory() as scratch:
        tests, work = Path(scratch, "task"), Path(scratch, "work")
        work.mkdir()
        shutil.copytree(task, tests, ignore=shutil.ignore_patterns("reference.py", "spec.md"))
        (tests / "solution.py").write_text(program)
        for alias in config.get("aliases", ()):
            path = tests / f"{alias.replace('.', '/')}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_text("import sys\nsys.modules[__name__] = sys.modules['solution']\n")
        memory = limits.get("memory_mb", 2048) << 20
        command = ["prlimit", f"--data={memory}", f"--cpu={limits['cpu_seconds']:.0f}"]
        command += [*CONFINED.split(), "--bind", scratch, scratch, "--chdir", work]
        command += [sys.executable, "-m", "pytest", "-q", "-x", "--tb=no", tests / "test_hidden.py"]
        environment = {
            "PATH": f"{os.path.dirname(sys.executable)}:/usr/bin:/bin",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTHONHASHSEED": "0",
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            **dict.fromkeys(("HOME", "TMPDIR"), scratch),
        }
        seconds = limits["cpu_seconds"] + limits["idle_seconds"]
        try:
            done = subprocess.run(command, env=environment, capture_output=True, timeout=seconds)
        except subprocess.TimeoutExpired:
            return False
    # A program that exits with 0 in the middle of a test leaves no summary.
    return done.returncode == 0 and b" passed" in done.stdout[-200:]


def plain_label(work: Path, task: Path, program: str) -> bool:
    content = sys.version + (task / "test_hidden.py").read_text() + program
    kept = work / "plain-pytest" / hashlib.sha256(content.encode()).hexdigest()
    if not kept.exists():
        kept.parent.mkdir(exist_ok=True)
        label = passes_plain_pytest(task, program)
        # Two models may have written the same program, so the file appears whole or not at all.
        with tempfile.NamedTemporaryFile("w", dir=kept.parent, delete=False) as file:
            json.dump(label, file)
        os.replace(file.name, kept)
    return json.loads(kept.read_text())


def compare(work: Path, name: str, folders: dict[str, Path], files: dict[str, Path]) -> int:
    """Returns how many labels differ that no flaky test explains."""
    programs = {("reference", id): (f / "reference.py").read_text() for id, f in folders.items()}
    for model, path in files.items():
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
            rows = [row for row in map(json.loads, file) if row["task_id"] in folders]
        programs |= {(model, row["task_id"]): row["solution"] for row in rows}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        labels = pool.map(lambda key: plain_label(work, folders[key[1]], programs[key]), programs)
        plain = dict(zip(programs, labels, strict=True))
    models = ["reference", *(f"{model}={path}" for model, path in files.items())]
    report = imported.grade(work, f"{name}-plain", list(folders.values()), models, "hidden")
    attempts = report["attempts"]
    working = {a["task"] for a in attempts if (a["model"], a["outcome"]) == ("reference", "passed")}
    for task in sorted(folders):
        if (task in working) != plain["reference", task]:
            print(f"{task}: the reference passes only {'here' if task in working else 'there'}")
    compared = [
        a
        for a in attempts
        if a["model"] != "reference" and a["task"] in working and plain["reference", a["task"]]
    ]
    flaky = differing = 0
    for attempt in compared:
        task, key = attempt["task"], (attempt["model"], attempt["task"])
        ours = attempt["outcome"] == "passed"
        if ours != plain[key]:
            again = [passes_plain_pytest(folders[task], programs[key]) for _ in range(REPEATS)]
            flaky += ours in again
            differing += ours not in again
            print(
                f"{'flaky' if ours in again else 'DIFFERS'}: {' '.join(key)} {attempt['outcome']} "
                f"here, and passes {sum(again)} of {REPEATS} plain runs: {imported.why(attempt)}"
            )
    split = sum(report["tasks"][task]["isolation"] == "split" for task in working)
    agreeing = len(compared) - flaky - differing
    print(f"{name}: {agreeing} of {len(compared)} labels agree, and {flaky} more are flaky")
    print(f"{name}: {split} of {len(working)} working tasks run split")
    return differing


def main() -> int:
    parser = imported.parser(__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("data", type=Path)
    given = parser.parse_args()
    work, data = given.work, given.data.absolute()

    source = data / "tasks/BigCodeBench-2024-06.jsonl.gz"
    suite = imported.import_suite("bigcodebench", source, work / "bigcodebench")
    folders = {t["id"]: Path(t["folder"]) for t in imported.listed(suite) if not t["requires"]}
    samples = sorted((data / "bigcodebench").glob("*.jsonl.gz"))
    files = {path.name.removesuffix(".jsonl.gz"): path for path in samples}
    differing = compare(work, "bigcodebench", folders, files)

    suite = imported.import_suite("codeassay", given.clone, work / "codeassay")
    folders = {task["id"]: Path(task["folder"]) for task in imported.listed(suite)}
    files = codeassay.write_samples(given.clone, work / "codeassay-samples")
    differing += compare(work, "codeassay", folders, files)
    return bool(differing)


if __name__ == "__main__":
    sys.exit(main())
