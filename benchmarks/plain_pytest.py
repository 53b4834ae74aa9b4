"""Grade real programs both with this plugin and with plain pytest, and list where they differ.

The programs are CodeAssay's, from CLONE, and two models' for BigCodeBench's standard-library tasks,
from DATA. Plain pytest runs each in a process of its own, inside bubblewrap (`bwrap`), with the
task's limits. Its results are kept, so a second run resumes. Where the labels differ, plain pytest
is run again several times, and a program that gets both labels from it is reported as flaky.
Exits 1 if any other differs.
"""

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
            "HOME": scratch,
            "TMPDIR": scratch,
        }
        seconds = limits["cpu_seconds"] + limits["idle_seconds"]
        try:
            done = subprocess.run(command, env=environment, capture_output=True, timeout=seconds)
        except subprocess.TimeoutExpired:
            return False
    # A program that exits with 0 in the middle of a test leaves no summary.
    return done.returncode == 0 and b" passed" in done.stdout[-200:]


def plain_label(work: Path, task: Path, program: str) -> bool:
    """Whether plain pytest passes the program. The result is kept in `work`."""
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


def read_programs(folders: dict[str, Path], files: dict[str, Path]) -> dict[tuple[str, str], str]:
    """By model and task. The references stand under the model `reference`."""
    programs = {}
    for task, folder in folders.items():
        programs["reference", task] = (folder / "reference.py").read_text()
    for model, path in files.items():
        for row in imported.read_rows(path):
            if row["task_id"] in folders:
                programs[model, row["task_id"]] = row["solution"]
    return programs


def is_flaky(attempt: dict, folder: Path, program: str) -> bool:
    """Whether plain pytest, which gave another label, also gives ours at times. Prints which."""
    again = [passes_plain_pytest(folder, program) for _ in range(REPEATS)]
    passed_here = attempt["outcome"] == "passed"
    flaky = passed_here in again
    verdict = "flaky" if flaky else "DIFFERS"
    print(
        f"{verdict}: {attempt['model']} {attempt['task']} {attempt['outcome']} "
        f"here, and passes {sum(again)} of {REPEATS} plain runs: {imported.why(attempt)}"
    )
    return flaky


def compare(work: Path, name: str, folders: dict[str, Path], files: dict[str, Path]) -> int:
    """Returns how many labels differ that no flaky test explains."""
    programs = read_programs(folders, files)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        futures = {
            (model, task): pool.submit(plain_label, work, folders[task], program)
            for (model, task), program in programs.items()
        }
    plain = {key: future.result() for key, future in futures.items()}

    models = ["reference", *(f"{model}={path}" for model, path in files.items())]
    report = imported.grade(work, f"{name}-plain", list(folders.values()), models, "hidden")
    working = {
        attempt["task"]
        for attempt in report["attempts"]
        if attempt["model"] == "reference" and attempt["outcome"] == "passed"
    }
    for task in sorted(folders):
        if (task in working) != plain["reference", task]:
            print(f"{task}: the reference passes only {'here' if task in working else 'there'}")

    agreeing = flaky = differing = 0
    for attempt in report["attempts"]:
        model, task = attempt["model"], attempt["task"]
        works_on_both_sides = task in working and plain["reference", task]
        if model == "reference" or not works_on_both_sides:
            continue
        if (attempt["outcome"] == "passed") == plain[model, task]:
            agreeing += 1
        elif is_flaky(attempt, folders[task], programs[model, task]):
            flaky += 1
        else:
            differing += 1

    compared = agreeing + flaky + differing
    split = sum(report["tasks"][task]["isolation"] == "split" for task in working)
    print(f"{name}: {agreeing} of {compared} labels agree, and {flaky} more are flaky")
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
