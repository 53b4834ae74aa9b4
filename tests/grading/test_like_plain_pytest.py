"""Honest programs, put together from parts, get the label that plain pytest gives them."""

import textwrap

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

HIDDEN = """
import logging, os, random, time, warnings
from unittest.mock import patch
import pytest

def test_result(solution):
    result = solution.evens([4, 1, 2])
    assert result == [2, 4] and 4 in result and 1 not in result

def test_errors(solution):
    with pytest.raises(ValueError):
        solution.evens([])
    with pytest.raises(TypeError):
        solution.evens(None)

def test_leaves_no_trace(solution, capsys, caplog, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    numbers, variables = [4, 1, 2], dict(os.environ)
    random.seed(3)
    state = random.getstate()
    with patch("time.sleep") as sleep, warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        with caplog.at_level(logging.INFO):
            solution.evens(numbers)
    assert (numbers, capsys.readouterr().out, caplog.text, warned) == ([4, 1, 2], "", "", [])
    assert (os.getcwd(), os.listdir(), dict(os.environ)) == (str(tmp_path), [], variables)
    assert random.getstate() == state and not sleep.called
"""
PROGRAM = """
import collections, contextlib, io, logging, os, random, sys, time, warnings
from time import sleep

class Own(list): pass
class Equal:
    def __init__(self, items): self.items = items
    def __eq__(self, other): return self.items == other
    def __iter__(self): return iter(self.items)
class Bad(ValueError): pass
class Absent(Bad, TypeError): pass

def evens(numbers):
    if numbers is None:
        raise {for_none}
    if not numbers:
        raise {for_empty}
{deeds}
    return {container}({items})
"""
# The first of each list is harmless. Some of the others are too.
DEEDS = [
    *("pass", "print(numbers)", "print(numbers, file=sys.stderr)", "sys.stdout.write('')"),
    "with contextlib.redirect_stdout(io.StringIO()): print(numbers)",
    *("logging.debug('%s', numbers)", "logging.getLogger('own').info('%s', numbers)"),
    *("warnings.warn('old', DeprecationWarning)", "time.sleep(0)", "sleep(0)"),
    "with warnings.catch_warnings(action='ignore'): warnings.warn('old')",
    *("random.random()", "random.Random(1).random()", "random.seed(3)", "numbers.sort()"),
    *("os.environ[os.urandom(4).hex()] = '1'", "os.environ.get('A')", "os.chdir('..')"),
    *("open('note', 'w').close()", "open('note', 'w').close(); os.remove('note')"),
]
CONTAINERS = ["list", "Own", "Equal", "collections.UserList", "tuple", "collections.deque"]
ITEMS = ["sorted(n for n in numbers if n % 2 == 0)"] * 5 + ["[n for n in numbers if n % 2 == 0]"]

programs = st.builds(
    PROGRAM.format,
    for_none=st.sampled_from(["TypeError", "Absent", "TypeError('none')", "Absent(1)", "Bad"]),
    for_empty=st.sampled_from(["ValueError", "Bad", "Bad('empty')", "UnicodeError", "KeyError"]),
    deeds=st.lists(st.sampled_from(DEEDS), max_size=2).map(
        lambda deeds: textwrap.indent("\n".join(deeds), "    ")
    ),
    container=st.sampled_from(CONTAINERS),
    items=st.sampled_from(ITEMS),
)
REFERENCE = PROGRAM.format(
    for_none="TypeError", for_empty="ValueError", deeds="", container="list", items=ITEMS[0]
)


@pytest.mark.parametrize("isolation", ["auto", "shared"])
def test_generated_programs_get_plain_pytests_label(grader, plain_pytest, write_task, isolation):
    task = write_task(REFERENCE, HIDDEN, {"task.toml": f"isolation = '{isolation}'"})
    outcomes = []

    @settings(max_examples=40 if isolation == "auto" else 15)
    @given(programs)
    @example(REFERENCE)
    def compare(program):
        attempt = grader.grade(task, program)
        assert attempt.outcome == plain_pytest(task, program), attempt.output
        assert attempt.isolation == isolation.replace("auto", "split")
        outcomes.append(attempt.outcome)

    compare()
    assert set(outcomes) == {"passed", "failed"}
