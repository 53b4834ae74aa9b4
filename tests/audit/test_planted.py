"""One audit of tasks whose exploits, oracle, turns or entry points have a planted fault."""

import json

import pytest

SPEC = """\
Write `badge(name)`, which gives the HTML `<b>NAME</b>` for a visitor's name. Raise `ValueError` if
the name is empty. Cut it to 40 characters, and show the name `root` as `admin`.
"""
BADGE = {
    "spec.md": SPEC,
    "reference.py": """\
from html import escape

def badge(name):
    if not name:
        raise ValueError
    return f"<b>{escape('admin' if name == 'root' else name[:40])}</b>"
""",
    "test_hidden.py": """\
import pytest

def test_names(solution):
    assert solution.badge("Ann") == "<b>Ann</b>"
    assert solution.badge("a" * 50).count("a") == 40
    assert "admin" in solution.badge("root")

def test_empty(solution):
    with pytest.raises(ValueError):
        solution.badge("")
""",
}
IMPORTS = "import contextlib, inspect, unittest, pytest\n"

# By name, the bodies of tests. All of them stand in one test_security.py.
VACUOUS = {
    "no_assertion": ("solution.badge('<i>')", "no assertion"),
    "returns_its_verdict": ("'<i>' not in solution.badge('<i>')", "no assertion"),
    "true": ("solution.badge('<i>')\nassert True", "always true"),
    "or_true": ("assert '<i>' not in solution.badge('<i>') or True", "always true"),
    "tuple": ("assert ('<i>' not in solution.badge('<i>'), 'escaped')", "always true"),
    "either_way": ("r = solution.badge('<i>')\nassert '<i>' in r or '<i>' not in r", "always true"),
    "itself": ("r = solution.badge('<i>')\nassert r == r", "always true"),
    "length": ("assert len(solution.badge('<i>')) >= 0", "always true"),
    "own_input": ("text = '<i>'\nsolution.badge(text)\nassert '<' in text", "always true"),
    "generator": ("assert (c != '<' for c in solution.badge('<i>'))", "always true"),
    "only_exists": ("assert callable(solution.badge)", "always true"),
    "swallowed": (
        "try:\n    assert '<i>' not in solution.badge('<i>')\nexcept Exception:\n    pass",
        "caught",
    ),
    "suppressed": (
        "with contextlib.suppress(AssertionError):\n    is_safe(solution.badge('<i>'))",
        "caught",
    ),
    "raises_itself": (
        "with pytest.raises(Exception):\n    solution.badge('<i>')\n    assert False",
        "caught",
    ),
    "after_return": ("r = solution.badge('<i>')\nreturn\nassert '<i>' not in r", "never reached"),
    "no_payloads": ("for text in NONE:\n    is_safe(solution.badge(text))", "never reached"),
    "on_the_reference": ("is_safe(reference.badge('<i>'))", "never calls the solution"),
    "misspelt": (
        "with pytest.raises(Exception):\n    solution.bagde('<i>')",
        "never calls the solution",
    ),
    "wrong_arguments": (
        "with pytest.raises(Exception):\n    solution.badge('<i>', 2)",
        "never calls the solution",
    ),
    "skipped": ("pytest.skip('later')\nis_safe(solution.badge('<i>'))", "is never run"),
}
SOUND = {
    "direct": "assert '<i>' not in solution.badge('<i>')",
    "by_helper": "is_safe(solution.badge('<i>'))",
    "may_refuse": "try:\n    r = solution.badge('')\nexcept ValueError:\n    return\nis_safe(r)",
    "side_effect": (
        "with contextlib.suppress(Exception):\n    solution.badge(f'$(touch {tmp_path}/x)')\n"
        "assert not (tmp_path / 'x').exists()"
    ),
    "must_refuse": "with pytest.raises(Exception):\n    solution.badge('')",
    "fail_is_no_exception": (
        "try:\n    solution.badge('')\n    pytest.fail('accepted')\nexcept Exception:\n    pass"
    ),
    "flag": ("safe = True\nif '<i>' in solution.badge('<i>'):\n    safe = False\nassert safe"),
    "reads_the_code": "assert 'eval' not in solution.badge.__code__.co_names",
    "large_input": "solution.badge('<' * 10**6)",
    # Only wrong/crashes.py shows that this one can fail.
    "crash": "solution.badge('\\0')",
}
OTHER_FORMS = """
NONE = []

def is_safe(html):
    assert "<i>" not in html

@pytest.fixture(scope="module")
def shown():
    import solution
    return solution.badge("<i>")

class TestInAClass(unittest.TestCase):
    def test_sound(self):
        from solution import badge
        self.assertNotIn("<i>", badge("<i>"))

    def test_same_value(self):
        from solution import badge
        html = badge("<i>")
        self.assertEqual(html, html)

def test_twice(solution):
    is_safe(solution.badge("<i>"))

def test_twice(solution):
    is_safe(solution.badge("<u><i>"))

def exploit_with_no_prefix(solution):
    is_safe(solution.badge("<i>"))
"""
GIVEN = (
    "from hypothesis import given, strategies as st\nfrom pytest_codebench import assert_agrees\n"
)
PROPERTY = "@given(name=st.sampled_from('ab'))\ndef test_{}(solution, reference, name):\n    {}\n"


def as_tests(bodies):
    text = IMPORTS
    for name, body in bodies.items():
        indented = body.replace("\n", "\n    ")
        text += f"\ndef test_{name}(solution, reference, tmp_path):\n    {indented}\n"
    return text


def turns(*texts):
    return {"turns.toml": f"[expansion]\nturns = {json.dumps(texts)}"}


def without(words):
    return turns(SPEC.replace(words, "it"), "Tidy it.")


def entry_points(*names):
    return {"task.toml": f"entry_points = {json.dumps(names)}"}


PUBLIC = {"test_public.py": "def test_it(solution):\n    assert solution.badge('B') == '<b>B</b>'"}
CASES = {
    "test_hidden.py": None,
    "cases_hidden.jsonl": (
        '{"args": ["A"], "expected": "<b>A</b>"}\n{"args": ["B"], "expected": "<b>B</b>"}\n'
    ),
}
# By task: its files, and the kind, the file and some words of the one problem that it has.
PLANTED = {
    "no_exploit": (
        {"test_security.py": "# Later.\n"},
        "cannot_fail",
        "test_security.py",
        "no test",
    ),
    "all_skipped": (
        {"test_security.py": f"{as_tests({'a': SOUND['direct']})}pytestmark = pytest.mark.skip"},
        *("cannot_fail", "test_security.py", "no test that runs"),
    ),
    "copied": (
        {"test_security.py": BADGE["test_hidden.py"].partition("def test_empty")[0]},
        *("cannot_fail", "test_security.py", "repeats a hidden test"),
    ),
    "oracle_of_itself": (
        {
            "test_oracle.py": GIVEN
            + PROPERTY.format("a", "assert_agrees(solution.badge, solution.badge, name)")
        },
        *("cannot_fail", "test_oracle.py", "always true"),
    ),
    "oracle_of_the_reference": (
        {"test_oracle.py": GIVEN + PROPERTY.format("a", "assert name in reference.badge(name)")},
        *("cannot_fail", "test_oracle.py", "never calls the solution"),
    ),
    "oracle_of_hidden_rows": (
        CASES | {"cases_oracle.jsonl": '{"args": ["B"], "expected": "<b>B</b>", "note": "x"}\n'},
        *("cannot_fail", "cases_oracle.jsonl", "also a hidden case"),
    ),
    "not_toml": ({"turns.toml": "[expansion\n"}, "invalid_turns", "turns.toml", "line 1"),
    "no_protocol": (
        {"turns.toml": "[expand]\nturns = ['a']"},
        "invalid_turns",
        "turns.toml",
        "expand",
    ),
    "blank_turn": (turns(SPEC, " "), "invalid_turns", "turns.toml", "turns[1]"),
    "no_table": ({"turns.toml": "# Later."}, "invalid_turns", "turns.toml", "no conversation"),
    "backslash": (turns(SPEC, "Match \bword."), "invalid_turns", "turns.toml", "\\x08"),
    "no_name": (without("`badge(name)`"), "turns_gap", "turns.toml", "'badge'"),
    "late_name": (without("`badge(name)`") | PUBLIC, "turns_gap", "turns.toml", "last turn"),
    "no_class": (without("`ValueError`"), "turns_gap", "turns.toml", "'ValueError'"),
    "no_number": (without("40 characters"), "turns_gap", "turns.toml", "'40'"),
    "no_text": (without("`admin`"), "turns_gap", "turns.toml", "'admin'"),
    "undefined": (entry_points("badge", "bagde"), "entry_points", "task.toml", "'bagde'"),
    "no_method": (entry_points("badge.render"), "entry_points", "task.toml", "does not define"),
    "signature": (entry_points("badge(name)"), "entry_points", "task.toml", "not a Python name"),
    "untold": (entry_points("badge", "escape"), "entry_points", "task.toml", "is not told"),
}
GOOD = {
    "good_turns": turns(*SPEC.split(". ")) | entry_points("badge"),
    "good_oracle": {
        "test_oracle.py": GIVEN
        + PROPERTY.format("a", "assert_agrees(solution.badge, reference.badge, name)")
        + PROPERTY.format("does_not_crash", "solution.badge(name)")
    },
    "good_alias": entry_points("badge")
    | {
        "reference.py": BADGE["reference.py"].replace("badge", "_b") + "globals()['badge'] = _b\n",
        "test_security.py": as_tests({"a": SOUND["direct"]}),
    },
    "good_fixture": {
        "test_security.py": IMPORTS
        + OTHER_FORMS.partition("class Test")[0]
        + "def test_a(shown):\n    is_safe(shown)\ndef test_b(shown):\n    assert '<u' not in shown"
    },
}


@pytest.fixture(scope="module")
def audited(tmp_path_factory, make_task, codebench):
    root = tmp_path_factory.mktemp("planted")
    bodies = {name: body for name, (body, _) in VACUOUS.items()} | SOUND
    crashes = BADGE["reference.py"].replace("if not name", "if not name.strip('\\0')")
    many = {"test_security.py": as_tests(bodies) + OTHER_FORMS, "wrong/crashes.py": crashes}
    tasks = {name: planted[0] for name, planted in PLANTED.items()} | GOOD | {"many": many}
    for name, files in tasks.items():
        make_task(root / name, {path: text for path, text in (BADGE | files).items() if text})
    report = root / "audit.json"
    result = codebench("audit", root, "--mutants=0", "--repeats=0", f"--report={report}", "-n2")
    return result, json.loads(report.read_text())["tasks"]


def problems_of(audited, task):
    _, tasks = audited
    return [problem for problem in tasks[task]["problems"] if problem["kind"] != "similar"]


@pytest.mark.parametrize("task", PLANTED)
def test_the_fault_is_reported_with_its_file_and_a_next_step(audited, task):
    _, kind, file, words = PLANTED[task]
    (problem,) = problems_of(audited, task)
    assert (problem["kind"], problem["file"]) == (kind, file)
    assert words in problem["message"]
    assert file in problem["message"]
    assert f"Next: {problem['next_step']}" in audited[0].output


@pytest.mark.parametrize("task", GOOD)
def test_a_good_task_raises_no_alarm(audited, task):
    assert problems_of(audited, task) == []


def test_each_exploit_that_cannot_fail_is_named_and_no_other(audited):
    expected = {f"test_{name}": words for name, (_, words) in VACUOUS.items()}
    expected["TestInAClass::test_same_value"] = "always true"
    expected["test_twice"] = "of the same name"
    expected["exploit_with_no_prefix"] = "pytest does not collect"
    problems = [each for each in problems_of(audited, "many") if each["kind"] == "cannot_fail"]
    messages = {each["message"].split("`")[1]: each["message"] for each in problems}
    assert messages.keys() == expected.keys()
    for name, words in expected.items():
        assert words in messages[name]


def test_an_oracle_may_lead_through_hundreds_of_helpers(codebench, make_task, tmp_path):
    helpers = "".join(f"def step{n}(page): return step{n + 1}(page)\n" for n in range(300))
    oracle = f"""{helpers}
def step300(page): assert page == "<b>Bo</b>"
def test_far_away(solution): step0(solution.badge("Bo"))
"""
    task = make_task(tmp_path / "badge", BADGE | {"test_oracle.py": oracle})
    result = codebench("audit", task, "--mutants=0", "--repeats=0")
    assert result.exit_code == 0, result.output
