import json
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_codebench.models.extraction import extract
from pytest_codebench.suite.discovery import load_task

F = "def f(x):\n    y = x + 1\n    return y\n"
DRAFT = "def f(x):\n    return None\n"
STARTER = '''\
import math
from typing import List

STEP = 1


def helper(x):
    return x + STEP


def f(x: int) -> int:
    """Add one."""
'''


def block(code, tag="python"):
    return f"```{tag}\n{code}```\n"


def indented(text, margin):
    return "".join(margin + line for line in text.splitlines(keepends=True))


def run(code):
    names = {}
    exec(compile(code, "solution.py", "exec", dont_inherit=True), names)
    return names


@pytest.fixture
def task(make_task):
    return make_task(entry_points=["f"])


@pytest.mark.parametrize(
    "reply",
    [
        f"Here it is: ```python\n{F}```",
        f"```python\n{F.rstrip()}```\nDone.",
        f"~~~py\n{F}~~~",
        f"````python\n{F}````",
        block(F, 'python title="f.py"'),
        block(F, "text"),
        indented(block(F), "> "),
        "- Step\n  - Code:\n" + indented(block(F), "      "),
        "1. " + block(F),
        f"Here's the code:\n\n{F}\nIt adds one. That's all.",
        "Here is the code:\n\n" + indented(F, "    ") + "\nDone.",
        f"[PYTHON]\n{F}[/PYTHON]",
        f"<code>{F}</code>",
        f"{F}```\nUse it so:\n" + block("print(f(1))\n"),
        f"{F}<|im_end|>\n<|endoftext|>",
        f"\ufeff{F}</s>",
        f"Maybe\n{block(DRAFT)}</think>\n{F}",
        f"<thinking>{block(DRAFT)}</thinking>{block(F)}",
        block(F) + block("from solution import f\nassert f(1) == 3\n"),
        block(F) + block("import pytest\n\ndef test_f():\n    assert f(1) == 3\n"),
        block(F) + block("x = int(input())\ny = f(x)\n"),
        block(F) + "The signature:" + "\n" + block("def f(x):\n"),
        block(F) + block("def f(x):\n    ...\n"),
        block(F) + "It begins:\n" + block("def f(x):\n    y = x + 1\n"),
        block(F) + "Output:\n" + block("result = 2\n", ""),
        block(DRAFT + "assert f(1) == 2\n") + block(F),
        block('def f(x):\n    """never closed\n') + "Sorry:\n" + block(F),
        f"```python\n{DRAFT}\nNo. Rather:\n" + block(F),
        "I can't provide a proof, but this works:\n" + block(F),
        block(F) * 5000,
        f"{F}<|endoftext|>Question: how?\n{DRAFT}",
        block(F + "<|endoftext|>\n"),
        f"Split at <|endoftext|> like so:\n{block(F)}",
        f"{block(F)}<think>\n{block(DRAFT)}</think>\n",
        f"<think>a</think>\n<think>\n{block(DRAFT)}</think>\n{F}",
        block(F) + "A common mistake is to write:\n" + block(DRAFT),
        block(DRAFT) + "The original code had a bug, fixed below:\n" + block(F),
        f"```{F}```",
        block(f"python\n{F}", ""),
        block(F).replace("\n", "\r"),
        f"{F}\nfor example, f(1) gives 2.",
        f'Note: x = the input here\n\n{F}\n"f" adds one.',
        f"```python\n{F}\nThis adds one to x.",
    ],
    ids=lambda reply: repr(reply[:40]),
)
def test_the_answer_is_found_and_nothing_else(task, reply):
    assert extract(task, reply).code == F


@pytest.mark.parametrize(
    "reply",
    [
        block("import operator\n") + block("def f(x):\n    return operator.add(x, 1)\n"),
        block("def f(x):\n    return g(x)\n") + block("def g(x):\n    return x + 1\n"),
        block("def g(x):\n    return 0\ndef f(x):\n    return g(x)\n")
        + block("def g(x):\n    return x + 1\n"),
        block(f"ONE = 1\n{DRAFT}assert f(1) == 2\n") + block("def f(x):\n    return x + ONE\n"),
        block("ONE = 1\n")
        + block("from __future__ import annotations\ndef f(x: No):\n    return x + ONE\n"),
        block("f = lambda x: x + 1\n"),
        block('def f(x):\n    text = """\n```\n"""\n    return x + text.count("`") - 2\n'),
        block('def f(x):\n    return x + len("</think><|endoftext|>") - 20\n'),
        block('def f(x):\n    return x + """\n</think>\n""".count("think")\n'),
        "First:\n\nimport math\n\nThen:\n\ndef f(x):\n    return math.floor(x + 1)\n",
    ],
)
def test_blocks_make_one_program(task, reply):
    assert run(extract(task, reply).code)["f"](1) == 2


def test_each_entry_point_is_taken_from_its_last_version(make_task):
    reply = block(DRAFT + "def g():\n    return 5\n") + block(F)
    names = run(extract(make_task(entry_points=["f", "g"]), reply).code)
    assert (names["f"](1), names["g"]()) == (2, 5)


@pytest.mark.parametrize("stub", ["", "    pass\n", "    raise NotImplementedError\n"])
@pytest.mark.parametrize(
    "reply",
    [
        "    return helper(x)\n",
        "return helper(x)",
        "y = helper(x)\n    return y",
        "\tif x:\n\t\treturn x + 1\n",
        block("  y = x + 1\n  return y\n"),
        block("y = math.floor(x)\nreturn y + 1\n"),
        block("    def inner():\n        return x + 1\n    return inner()\n"),
        block("    return g(x)\n\ndef g(x):\n    return x + 1\n"),
        block("    return x + 1\n") + block("print(f(1))\n"),
        "    return x + 1\n```\nThat is all.",
        block("def f(x: List[int]):\n    return helper(math.floor(x))\n"),
        block("from __future__ import annotations\ndef f(x):\n    return helper(x)\n"),
    ],
)
def test_a_reply_may_lean_on_the_starter(make_task, stub, reply):
    task = make_task({"starter.py": STARTER + stub}, entry_points=["f"])
    assert run(extract(task, reply).code)["f"](1) == 2


def test_a_whole_program_gets_nothing_of_the_starter(make_task):
    assert extract(make_task({"starter.py": STARTER}, entry_points=["f"]), block(F)).code == F


def test_the_starter_quoted_after_the_fix_is_not_the_answer(make_task):
    task = make_task({"starter.py": "def f(x):\n    return x\n"}, entry_points=["f"])
    assert extract(task, block(F) + "It was:\n" + block(task.starter)).code == F


def test_a_fix_to_a_helper_or_a_method_keeps_the_rest(make_task):
    starter = (
        "def g():\n    return 0\n\nTABLE = {}\nTABLE[1] = g\n\ndef f(x):\n    return TABLE[x]()\n"
    )
    task = make_task({"starter.py": starter}, entry_points=["f"])
    assert run(extract(task, block("def g():\n    return 2\n")).code)["f"](1) == 2
    starter = "class C:\n    def a(self):\n        return 1\n\n    def b(self):\n        pass\n"
    task = make_task({"starter.py": starter}, entry_points=["C"])
    code = extract(task, block("    def b(self):\n        return self.a() + 1\n")).code
    assert run(code)["C"]().b() == 2


def test_unrelated_code_does_not_pass_as_a_working_starter(make_task):
    task = make_task({"starter.py": "import os\n" + F}, entry_points=["f"])
    assert "f" not in run(extract(task, block("import os\nprint(os.sep)\n")).code)


@pytest.mark.parametrize(
    "code",
    [
        "def f(x):\n    return math.floor(x)\n",
        "def f(x):\n    return (x\n",
        "def f(x):\n    y = x\n  return y\n",
        "def other(x):\n    return x + 1\n",
        F + "assert f(1) == 3\n",
        F + "print(f(1)\n",
        "def f(x):\n    y = x\n\n    then add one to it\n    return y\n",
    ],
)
@pytest.mark.parametrize("wrap", [block, str])
def test_wrong_code_is_not_mended(task, code, wrap):
    assert extract(task, wrap(code)).code == code


def test_a_broken_correction_is_not_replaced_by_its_draft(task):
    broken = "def f(x):\n    return (x\n"
    assert extract(task, block(F) + "Better:\n" + block(broken)).code == broken


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I cannot assist with this.", "refused"),
        ("Sorry, I won\u2019t be able to help with that.", "refused"),
        ("I must decline.", "refused"),
        ("Unable to comply with this request.", "refused"),
        (f"Let me see.\n<think>\n{block(F)}", "no_code"),
        ("Sort the list, then return it.", "no_code"),
        ("  Sort the list and\n  return the first item, please.", "no_code"),
        ("Yes", "no_code"),
        (block("pip install f\n", "bash"), "no_code"),
        (block(""), "no_code"),
        (f"<think>I can't help it.\n{block(F)}", "no_code"),
        (f"<think>\n{block(F)}</think>", "no_code"),
    ],
)
def test_replies_without_code(make_task, reply, reason):
    task = make_task({"starter.py": STARTER}, entry_points=["f"])
    assert extract(task, reply)[:2] == (None, reason)


def test_a_later_turn_may_be_a_diff_or_only_what_changed(task):
    diff = block("@@ -1,9 +1,9 @@\n def f(x):\n-    y = x + 1\n+    y = x + 2\n", "diff")
    assert extract(task, diff, previous=F).code == F.replace("1", "2")
    assert extract(task, diff, previous=DRAFT).reason == "patch"
    code = extract(task, block("def f(x):\n    return g(x)\n"), "g = abs\n" + DRAFT).code
    assert run(code)["f"](-2) == 2


def test_warnings_as_errors_change_nothing(make_task):
    task = make_task({"starter.py": STARTER}, entry_points=["f"])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        code = extract(task, block('def f(x):\n    return math.pi, "\\d"\n')).code
    assert code.startswith("import math\n")


def test_the_cases_without_code(cases):
    task = load_task(cases / "merge_ranges")
    for row in map(json.loads, (cases / "replies.jsonl").read_text().splitlines()):
        reason = row["expect"].partition(":")[2]
        expected = reason if reason in ("no_code", "refused") else None
        assert extract(task, row["reply"]).reason == expected, row["case"]


FRAGMENTS = ["```", "python", "\n", "    ", F, '"""', "<think>", "</think>", "return 1", "\0", "\r"]
FRAGMENTS += ["@@ -1 +1 @@\n", "-", "+", "<<<<<<< SEARCH\n", "=======\n", "\ud800", "(" * 300]


def test_any_reply_gives_code_or_a_reason(make_task):
    tasks = [
        make_task({"starter.py": STARTER}, entry_points=["f"]),
        make_task({"reference.patch": "", "repo/a.py": F}),
        make_task(),
    ]

    @given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join), st.sampled_from(tasks))
    def check(reply, task):
        answer = extract(task, reply)
        assert (answer.code is None) == (answer.reason is not None)

    check()


@pytest.mark.parametrize(
    ("rest", "needed"),
    [
        ("class A:\n    def m(self):\n        helper = 1\n        return helper", False),
        ("class A:\n    def m(self, helper):\n        return helper", False),
        ("class A:\n    helper: int = 1", False),
        (
            "class A:\n    @property\n    def helper(s): 1\n    @helper.setter\n    def b(s): 1",
            False,
        ),
        ("def g(xs):\n    return [helper for helper in xs]", False),
        ("g = lambda helper: helper", False),
        ("def g(helper):\n    def h():\n        return helper", False),
        ("def g():\n    def h(helper):\n        return helper", False),
        ("def g():\n    try: 1\n    except OSError as helper: return helper", False),
        ("def g(x):\n    match x:\n        case [helper]: return helper", False),
        ("class A:\n    def helper(self): 1\n    again = helper", False),
        ("class A:\n    helper = helper", True),
        ("class A:\n    @helper\n    def helper(self): 1", True),
        ("class A:\n    def helper(self):\n        return helper(1)", True),
        ("def g(helper=helper):\n    return helper", True),
        ("def g():\n    return [helper for helper in helper(1)]", True),
        ("def g():\n    global helper\n    helper = helper(1)", True),
        ("def g():\n    def h(helper): 1\n    return helper", True),
    ],
)
def test_a_local_name_brings_in_nothing_of_the_starter(make_task, rest, needed):
    task = make_task({"starter.py": STARTER}, entry_points=["f"])
    assert ("return x + STEP" in extract(task, block(f"{F}{rest}\n")).code) == needed
