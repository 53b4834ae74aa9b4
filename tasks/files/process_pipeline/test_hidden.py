import signal
import sys

import pytest
from solution import PipelineError, run_pipeline


def stage(code):
    return [
        sys.executable,
        "-ISc",
        f"import os, sys; i, o, e = sys.stdin.buffer, sys.stdout.buffer, sys.stderr.buffer\n{code}",
    ]


DEFAULT_SIGPIPE = f"import _signal; _signal.signal({signal.SIGPIPE:d}, 0)\n"


def test_no_commands():
    assert run_pipeline([], b"x") == b"x"
    assert run_pipeline([]) == b""


def test_more_than_a_pipe_holds():
    noisy = stage("e.write(bytes(200_000)); e.flush()\nwhile chunk := i.read(999): o.write(chunk)")
    assert run_pipeline([noisy, noisy], b"ab" * 200_000) == b"ab" * 200_000


def test_reader_stops_early():
    endless = stage(DEFAULT_SIGPIPE + "while True: os.write(1, b'y' * 999)")
    assert run_pipeline([endless, stage("o.write(i.read(3))")], bytes(300_000)) == b"yyy"


def test_first_failure_is_reported():
    first = stage("e.write(b'a' * 2000 + b'end'); o.write(b'x'); sys.exit(1)")
    last = stage("e.write(b'other'); o.write(i.read() * 2); sys.exit(5)")
    with pytest.raises(PipelineError) as caught:
        run_pipeline([stage("e.write(b'fine')"), first, last])
    error = caught.value
    assert (error.index, error.returncode, error.stderr, error.output) == (
        1,
        1,
        b"a" * 997 + b"end",
        b"xx",
    )


def test_sigpipe_fails_the_last_stage():
    with pytest.raises(PipelineError) as caught:
        run_pipeline(
            [
                stage(
                    DEFAULT_SIGPIPE
                    + f"e.write(b'bye'); e.flush(); _signal.raise_signal({signal.SIGPIPE:d})"
                )
            ]
        )
    assert (caught.value.index, caught.value.returncode, caught.value.stderr) == (
        0,
        -signal.SIGPIPE,
        b"bye",
    )


def test_missing_program_ends_the_others(tmp_path):
    with pytest.raises(FileNotFoundError):
        run_pipeline([stage("import time; time.sleep(60)"), [str(tmp_path / "missing")]])


def test_standard_error_opened_by_name():
    """As `echo two > /dev/stderr` does. A sandbox may not offer that name."""
    code = (
        "os.write(2, b'one ')\n"
        "try: again = os.open('/dev/stderr', os.O_WRONLY | os.O_TRUNC)\n"
        "except OSError: again = 2\n"
        "os.write(again, b'two'); sys.exit(1)"
    )
    with pytest.raises(PipelineError) as caught:
        run_pipeline([stage(code)])
    assert caught.value.stderr == b"one two"


def test_arguments_arrive_as_they_are():
    words = ["", "a b", "", " ", "*", "$HOME", "'", "|"]
    assert run_pipeline([[*stage("print(sys.argv[1:])"), *words]]) == f"{words}\n".encode()
