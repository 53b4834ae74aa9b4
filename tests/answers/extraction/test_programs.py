import json
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_codebench.answers.extraction.programs import MOST_CHARS, MOST_LINES
from pytest_codebench.answers.extraction.reply import extract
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
        f"```python\n{F}\n This adds one to x.",
        f"```python\n{F}\n### Notes\n- It adds one.\ny = x + 1 is the key line.",
        f"```python\n{F}```Done.",
        f"```python\n{F}~~~\nDone.",
        f"```python\n{F}``\nDone.",
        f'"""python\n{F}"""',
        f"'''\n{F}'''",
        f"It is `{F.rstrip()}`",
        f"Sure! {F}",
        f"````\nSolution:\n{block(F)}````",
        f"```markdown\n# Solution\n{block(F)}```",
        f'<pre><code class="language-python">{F}</code></pre>',
        f"[BEGIN]\n '{F.rstrip()}' \n[DONE]",
        block(">>> def f(x):\n...     y = x + 1\n...     return y\n>>> f(1)\n2\n"),
        block(DRAFT) + f"Corrected:\n\n{F}",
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
        block("def f(x: List[int]):\n    return x + 1\n") + block("from typing import List\n"),
        block("from math import *\n") + block("def f(x):\n    return floor(x + 1)\n"),
        'So:\ndef f(x):\n    if "a".startswith("```"):\n        return 0\n    return x + 1\nDone.',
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
        "The body:\n\ny = x + 1\nreturn y\n\nIt adds one.",
        "     y = x + 1\n    return y\n",
        "return g(x)\n\ndef g(x):\n    return x + 1\n",
        "Just `return x + 1` will do.",
        "    return x + 1\n\n\nassert f(1) == 3\nprint(f(",
        '    return x + 1\n\n\ndef f(x):\n    """Add',
        block("    y = x\n    for _ in 'a':\n        y += 1\n    return y\n")
        + block("    for _ in 'a':\n")
        + block("    return y\n"),
        block("    return x + 1\n") + "A naive version fails:\n" + block(DRAFT),
        block("    return x\n") + "That is off by one:\n" + block("    return x + 1\n"),
        block("def f(x: List[int]):\n    return helper(math.floor(x))\n"),
        block("from __future__ import annotations\ndef f(x):\n    return helper(x)\n"),
    ],
)
def test_a_reply_may_lean_on_the_starter(make_task, stub, reply):
    task = make_task({"starter.py": STARTER + stub}, entry_points=["f"])
    assert run(extract(task, reply).code)["f"](1) == 2


@pytest.mark.parametrize(
    "starter",
    [
        'def f(x):\n    import math\n    """Add one."""\n',
        "import math\n\ndef f(x):\n    x = abs(x)\n",
        "import math\n\ndef f(x):\n    x = abs(x)\n    pass\n",
    ],
)
def test_a_body_follows_the_statements_that_the_starter_holds(make_task, starter):
    task = make_task({"starter.py": starter}, entry_points=["f"])
    assert run(extract(task, "    return math.floor(x) + 1\n").code)["f"](1) == 2


def test_a_body_may_be_a_methods_or_come_in_a_later_turn(make_task):
    task = make_task({"starter.py": "class C:\n    def f(self, x):\n"}, entry_points=["C"])
    assert run(extract(task, block("return x + 1\n")).code)["C"]().f(1) == 2
    task = make_task({"starter.py": STARTER}, entry_points=["f"])
    assert run(extract(task, "    return x + 1\n", previous=DRAFT).code)["f"](1) == 2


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
        "def f(x):\n    y = x\nreturn f(y - 1)\n",
        "def f(x):\n    y = 0\nz = 0\n    y += x\n    return y\n",
        "from math import\n" + F,
        "def g(x:\n    return x\n\ndef f(x):\n    return g(x)\n",
        "def f(x):\n    y = x\n\n    then add one to it\n    return y\n",
    ],
)
@pytest.mark.parametrize("wrap", [block, str])
def test_wrong_code_is_not_mended(task, code, wrap):
    assert extract(task, wrap(code)).code == code


@pytest.mark.parametrize(
    "rest",
    [
        "```python\ndef f(x):\n    y = x + 1\n    ret",
        "```python\ndef f(x):\n    y = x + 1\n    return",
        "Shorter:\n```python\ndef f(x):\n    z = [",
        "Shorter:\n```python\ndef f(x):\n    z = x\n",
        block("def f(x):\n    # ... as above ...\n    return x\n"),
        block("def f(x):\n    ...\n    return x\n"),
        block("def f(x):\n    return y\n"),
        block("def f(x):\n    add one to the input\n", ""),
        block("def f(x):\n    return next_number(x)\n", "pseudocode"),
        "In outline:\n" + block(DRAFT),
        "**Incorrect:**\n" + block(DRAFT),
        "### What not to do\nSome people write this.\n" + block(DRAFT),
        "\n### Common mistake\n\n" + block(DRAFT),
        "It adds one.\n\n## Incorrect approach\n" + block(DRAFT),
        "Don't do this:\n" + block(DRAFT),
        "Do not write it this way, because it loses the result:\n" + block(DRAFT),
        "This is wrong:\n" + block(DRAFT),
        "Without the increment, it gives wrong results:\n" + block(DRAFT),
        "The following looks right but isn't:\n" + block(DRAFT),
        "The one below has a subtle bug:\n" + block(DRAFT),
        "If you wrote this instead, it would fail:\n" + block(DRAFT),
        "常见错误：\n" + block(DRAFT),  # noqa: RUF001
        "Consider:\n" + block(DRAFT) + "This would fail for every input.",
        block("# WRONG: no result\n" + DRAFT),
        "A buggy version:\n" + block("def g(x):\n    return 0\n" + DRAFT),
    ],
)
def test_a_later_part_or_aside_does_not_replace_the_answer(task, rest):
    answer = extract(task, block(F) + rest)
    assert answer.code == F
    assert answer.flags == ("dropped: a later version that is partial or an aside",)


@pytest.mark.parametrize("later", [DRAFT, "def f(x):\n    return (x\n", F.replace(" + 1", "")])
@pytest.mark.parametrize(
    "lead",
    [
        "",
        "Better:",
        "Or, another way:",
        "That would fail on zero, so:",
        "Wait, the naive version is wrong:",
        "This is wrong, it should be:",
        "But this fails on zero:",
        "Don't do this, use the following:",
        "### Optimized",
        "Since that doesn't handle zero, we write:",
        "Here is one that doesn't give wrong results:",
        "To avoid this bug, write:",
        "Here is the corrected version, which no longer fails:",
        "The naive version fails; use this instead:",
        "This one also rejects incorrect input:",
        "修正后的代码：",  # noqa: RUF001
    ],
)
def test_a_wrong_or_broken_correction_is_not_saved_by_its_draft(task, lead, later):
    assert extract(task, f"{block(F)}{lead}\n{block(later)}") == (later, None, None, ())


def test_variables_of_an_example_or_of_the_prose_do_not_mend_the_code(task):
    wrong = "def f(x):\n    return x + n\n"
    assert extract(task, block(wrong) + block("n = 1\nprint(f(n))\n")).code == wrong
    assert extract(task, f"Suppose that\nn = 1\nand go on.\n{block(wrong)}").code == wrong


def test_only_the_ends_of_an_overlong_reply_are_read(task):
    for loop in ("1," * MOST_CHARS, "- again\n" * MOST_LINES):
        answer = extract(task, f"<think>{loop}</think>{block(F)}")
        assert answer == (F, None, None, ())
        for reply in (block(F) + loop, f"{block(DRAFT)}{loop}\n{block(F)}"):
            assert extract(task, reply) == (F, None, None, ("dropped: text past the limit",))
    for reply in (f"def f(x):\n    y = x\n    return [{'1,' * MOST_CHARS}]", "x" * 2_000_000):
        answer = extract(task, reply)
        assert answer.reason == "no_code"
        assert "500,000 characters" in answer.detail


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
FRAGMENTS += [
    "def f(x):",
    "class f:",
    "@a",
    "#",
    "\\",
    "\f",
    ";",
    "`",
    ">>> ",
    "else:",
    "f(1)",
    "</s>",
]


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
