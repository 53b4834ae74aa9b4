"""A machine that cannot give what a task promises fails no model."""

import json
import shlex
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and mounts")

ONE = "def f(): return 1"
IS_ONE = "def test_it(solution): assert solution.f() == 1"
GRADE = """
import json, sys
from pytest_codebench import Grader, Unscored
with Grader("hidden", 1) as grader:
    for program in sys.argv[2:]:
        try:
            print(json.dumps(grader.grade(sys.argv[1], program).outcome), flush=True)
        except Unscored as error:
            print(json.dumps(f"unscored: {error}"), flush=True)
"""


def grade(prefix, task, *deeds):
    """The outcomes of correct programs that do these first, from a process started by `prefix`."""
    programs = [f"{deed}\n{ONE}" for deed in deeds]
    command = [*prefix, sys.executable, "-c", GRADE, str(task), *programs]
    return list(map(json.loads, subprocess.check_output(command, text=True).splitlines()))


def after(script):
    return ["bash", "-c", f'{script} && exec "$@"', "bash"]


NEEDS = {
    "-v 900000": "import mmap; mmap.mmap(-1, 1200 << 20, mmap.MAP_PRIVATE)",
    "-d 900000": "import mmap; mmap.mmap(-1, 1200 << 20, mmap.MAP_PRIVATE)",
    "-f 1000": "open('notes', 'wb').truncate(2 << 20)",
    "-n 100": "held = [open('/dev/null') for _ in range(300)]",
    "-t 4": "import time\nwhile time.process_time() < 4.5: pass",
    "-s 512": "import resource; assert resource.getrlimit(resource.RLIMIT_STACK)[0] == 8 << 20",
}


@pytest.fixture
def task(write_task):
    return write_task(ONE, IS_ONE, {"task.toml": "[limits]\ncpu_seconds = 9\ndisk_mb = 4"})


@pytest.mark.parametrize("limit", NEEDS)
def test_a_soft_limit_is_not_handed_down(task, limit):
    assert grade(after(f"ulimit -S {limit}"), task, NEEDS[limit]) == ["passed"]


@pytest.mark.parametrize("limit", [*NEEDS, "-u 40"])
def test_a_hard_limit_below_the_promise_is_unscored(task, limit):
    (outcome,) = grade(after(f"ulimit {limit}"), task, NEEDS.get(limit, ""))
    assert outcome.startswith("unscored")
    assert f"ulimit {limit[:2]}" in outcome


def test_a_hard_limit_above_the_promise_excuses_nothing(task):
    limits = "ulimit -v 4000000 -d 3000000 -f 5000 -n 2000 -t 100"
    deeds = ["", "bytearray(2500 << 20)", "open('notes', 'wb').truncate(6 << 20)"]
    assert grade(after(limits), task, *deeds) == ["passed", "failed", "failed"]


@pytest.fixture
def disk(tmp_path):
    """The prefix of a command whose scratch is on a small disk that only it sees."""
    folder = shlex.quote(str(tmp_path / "disk"))
    (tmp_path / "disk").mkdir()
    if subprocess.call(f"unshare -rm mount -t tmpfs none {folder}", shell=True):
        pytest.skip("this user cannot mount a disk of their own")

    def prefix(options, then="true"):
        script = f"mount -t tmpfs -o {options} none {folder} && export TMPDIR={folder} && {then}"
        return ["unshare", "-rm", *after(script)]

    return prefix


SWALLOWS = """
import tempfile
try:
    held = [tempfile.TemporaryFile(buffering=0) for _ in range(200)]
    for file in held: file.write(bytes(8192))
except OSError:
    raise ValueError("could not save") from None
"""


@pytest.mark.parametrize("options", ["size=512k", "nr_inodes=100"])
def test_a_full_disk_fails_no_program_that_hides_the_error(disk, task, options):
    (outcome,) = grade(disk(options), task, SWALLOWS)
    assert outcome.startswith("unscored")
    assert "is full" in outcome


# Fills the disk once the candidate has begun, and perhaps empties it again.
NEIGHBOUR = """{{ (
    until compgen -G "$TMPDIR/codebench_*/work/begun"; do sleep 0.02; done
    cat /dev/zero > $TMPDIR/filler; {}
) >/dev/null 2>&1 & }}"""
BEGINS = "import os, time\nopen('begun', 'w').close()\ntime.sleep(1)\n"


def test_a_disk_that_fills_during_an_attempt_fails_no_model(disk, task):
    (outcome,) = grade(disk("size=8m", NEIGHBOUR.format("true")), task, BEGINS + SWALLOWS)
    assert "is full" in outcome


def test_a_disk_that_was_full_for_a_while_fails_no_model(disk, task):
    empties = (
        'until compgen -G "$TMPDIR/codebench_*/work/tried"; do sleep 0.02; done; rm $TMPDIR/filler'
    )
    deed = BEGINS + (
        "written = 0\ntry: written = open('notes', 'wb', 0).write(bytes(99999))\nexcept OSError: pass\n"
        "open('tried', 'w').close(); time.sleep(1); assert written == 99999"
    )
    assert grade(disk("size=8m", NEIGHBOUR.format(empties)), task, deed) == ["passed"]


def test_a_candidate_that_fills_the_disk_itself_fails(disk, task):
    deeds = [
        "for n in range(99): open(str(n), 'wb', 0).write(bytes(1 << 20))",
        "import tempfile\nheld = [tempfile.TemporaryFile() for _ in range(99)]\n"
        "for file in held: file.write(bytes(1 << 20))",
        "for n in range(9999): open(str(n), 'w').close()",
        "raise OSError(28, 'No space left on device')",
        "",
    ]
    assert grade(disk("size=6m,nr_inodes=2000"), task, *deeds) == [*["failed"] * 4, "passed"]


def test_files_without_a_name_count_toward_the_limit(task):
    deed = "import tempfile, time\nheld = [tempfile.TemporaryFile() for _ in range(9)]\n"
    deed += "for file in held: file.write(bytes(1 << 20))\ntime.sleep(2)"
    assert grade([], task, deed) == ["failed"]
