"""Calls from many threads, and the judge that they leave behind."""

from pytest_codebench import Grader

HIDDEN = """
import os, threading
from solution import echo, leave

def test_each_thread_gets_its_own_replies():
    got = {}
    def call(number):
        # The last is larger than a socket's buffer.
        got[number] = [echo(bytes([number]) * size) for size in (0, 1, 100, 1 << 20)]
    threads = [threading.Thread(target=call, args=(number,)) for number in range(6)]
    for thread in threads: thread.start()
    for thread in threads: thread.join()
    assert got == {n: [bytes([n]) * size for size in (0, 1, 100, 1 << 20)] for n in range(6)}

def test_the_folder_is_followed(tmp_path):
    os.chdir(tmp_path)
    os.mkdir("\\u00e9")
    assert leave("\\u00e9") == str(tmp_path)
    assert os.getcwd() == str(tmp_path / "\\u00e9")
"""
PROGRAM = """
import os
def echo(data): return data
def leave(folder):
    before = os.getcwd()
    os.chdir(folder)
    return before
"""
LINGERING = """
import os, threading, time
from solution import f

def test_it():
    def linger():
        time.sleep(0.1)
        while True:
            open("left_behind", "w").close()
            time.sleep(0.01)
    if f():
        threading.Thread(target=linger, daemon=True).start()
    else:
        time.sleep(0.5)
        assert not os.listdir()
"""


def test_threads_share_the_bridge(grader, write_task):
    task = write_task(PROGRAM, HIDDEN)
    wrong = PROGRAM.replace("return data", "return data[:100]")
    attempts = [grader.grade(task, code) for code in (PROGRAM + "\n", wrong, PROGRAM + "\n\n")]
    assert [attempt.outcome for attempt in attempts] == ["passed", "failed", "passed"]
    assert {attempt.isolation for attempt in attempts} == {"split"}


def test_a_thread_that_lives_on_meets_no_later_attempt(write_task):
    task = write_task("def f(): return 0", LINGERING)
    with Grader("hidden", workers=1) as grader:
        attempts = [grader.grade(task, f"def f(): return {lingers}") for lingers in (True, False)]
    assert [attempt.outcome for attempt in attempts] == ["passed", "passed"]
