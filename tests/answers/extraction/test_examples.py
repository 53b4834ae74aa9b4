"""A reply's example code is dropped, and the code that sets its answer up is not."""

import pytest

from pytest_codebench.answers.extraction.reply import extract

F = "def f(x):\n    return max(x, 0) + 1\n"


@pytest.fixture
def task(make_task):
    return make_task(entry_points=["f"])


def fenced(code):
    return f"```python\n{code}```\n"


@pytest.mark.parametrize("wrap", [fenced, str])
@pytest.mark.parametrize(
    "example",
    [
        "assert f(1) == 3",
        "f(None)  # raises TypeError",
        "n = int(input())\nprint(f(n))",
        "max = f(1)\nprint(max)",
        "for x, y in [(1, 3)]:\n    assert f(x) == y",
        "import numpy\ndata = numpy.load('data.npy')\nprint(f(data))",
        "with open('data.txt') as file:\n    x = file.read()\nresult = f(x)",
        "import unittest\nunittest.main()",
        "from unittest import TestCase, main\nclass TestF(TestCase):\n    x = 1\nmain()",
        "import pytest\n@pytest.mark.slow\ndef test_f():\n    assert f(1) == 3\npytest.main()",
        "import sys\nsys.exit(0)",
        "from my_module import f\nf(1)",
    ],
)
def test_example_code_is_dropped_and_flagged(task, example, wrap):
    assert extract(task, wrap(f"{F}\n{example}\n")) == (F, None, None, ("dropped: example code",))


def test_a_demonstration_is_not_called(task):
    for definition, call in [
        ("def main():\n    print(f(int(input())))\n", "main()\n"),
        ("def check(candidate):\n    assert candidate(1) == 3\n", "check(f)\n"),
    ]:
        assert extract(task, fenced(F + definition + call)).code == F + definition


@pytest.mark.parametrize("rest", [">>> f(1)\n2", "print(f(1)", "def g(x:", "It adds one to x."])
def test_lines_that_are_not_python_are_dropped_and_flagged(task, rest):
    answer = extract(task, fenced(f"{F}\n{rest}\n"))
    assert answer == (F, None, None, ("dropped: lines that are not Python",))


@pytest.mark.parametrize(
    "code",
    [
        "import sys\nsys.setrecursionlimit(9999)\n" + F,
        F + "import functools\nf = functools.cache(f)\n",
        F + "f.calls = 0\ng = f\n",
        F + "if __name__ == '__main__':\n    print(f(int(input())))\n",
        "T = {}\nfor n in range(3):\n    T[n] = n\n    assert n < 3\ndef f(x):\n    return T[x]\n",
        "T = []\ndef fill():\n    T.append(1)\n    assert T\nfill()\ndef f(x):\n    return T[x]\n",
        "T = []\ndef fill(t):\n    t.append(1)\nfill(T)\ndef f(x):\n    return T[x]\n",
        "def f(x):\n    return x or ONE\nONE = f(1)\n",
        "def start():\n    global N\n    N = 1\nstart()\ndef f(x):\n    return N\n",
        "class f:\n    def __init__(self, x):\n        assert x\nf.ONE = f(1)\n",
        "class f:\n    pass\nfor name in 'ab':\n    setattr(f, name, f())\n",
        "class f:\n    pass\nfor cls in [f]:\n    cls.one = f()\n",
        "class f:\n    @classmethod\n    def add(cls, x):\n        cls.x = x\nf.add(1)\n",
        "try:\n    import fast\nexcept ImportError:\n    print('slow')\n    fast = 1\n"
        "def f(x):\n    return fast\n",
    ],
)
def test_code_that_sets_the_answer_up_stays(task, code):
    assert extract(task, fenced(code)) == (code, None, None, ())
    assert extract(task, fenced(f"{code}print(f(None))\n")).code == code


def test_an_instance_that_the_task_asks_for_stays(make_task):
    code = "class C:\n    pass\n\nDEFAULT = C()\n"
    task = make_task({"reference.py": code}, entry_points=["C"])
    assert extract(task, fenced(f"{code}other = C()\nprint(DEFAULT, other)\n")).code == code


@pytest.mark.parametrize("entry_points", [[], ["main"]])
def test_a_script_keeps_its_top_level(make_task, entry_points):
    script = "def main():\n    print(int(input()) + 1)\n\nmain()\n"
    reference = script.replace("\nmain()", "\nif __name__ == '__main__':\n    main()")
    files = {"spec.md": "Add one to the number on standard input.", "reference.py": reference}
    assert extract(make_task(files, entry_points=entry_points), fenced(script)).code == script
