"""Each format on a small benchmark of our own that has the published one's oddities."""

import json

import pytest

HUMANEVAL = {
    "task_id": "HumanEval/0",
    "prompt": 'def encode(n):\n    return n + 1\n\n\ndef decode(n):\n    """Undo encode."""\n',
    "entry_point": "decode",
    "canonical_solution": "    return n - 1\n",
    "test": """
def check(candidate):
    assert True, "says nothing"
    assert candidate(encode(1)) == 1
    # The second.
    assert candidate(encode(2)) == decode(3) == 2
    for n in 3, 4:
        assert candidate(encode(n)) == n
""",
}


def test_humaneval_takes_the_prompts_helpers_from_the_task(imported, grade):
    task = imported("humaneval", [HUMANEVAL])["HumanEval/0"]
    assert task.starter == HUMANEVAL["prompt"]
    assert grade(task, "def decode(n): return n - 1").outcome == "passed"
    assert grade(task, "encode = decode = lambda n: n").outcome == "failed"


def test_humaneval_deals_its_assertions(imported, grade):
    task = imported("humaneval", [HUMANEVAL], "--split-tests")["HumanEval/0"]
    checks = grade(task, "def decode(n): return 2").checks
    assert (checks["public"], checks["hidden"]) == (True, False)
    assert "The second" not in task.text("test_hidden.py")
    assert grade(task).outcome == "passed"


MBPP = {
    "task_id": 511,
    "text": "Size a box.",
    "code": "import math\r\nclass Box:\r\n\tn = 4\r\ndef test_size(box):\r\n\treturn box.n",
    "test_setup_code": "box = Box() \r\nbox.n = 9",
    "test_list": [f"assert math.isqrt(test_size(box)) {end}" for end in ("== 3", "> 0", "< 4")],
}


def test_mbpp_has_set_up_code_and_a_solution_named_like_a_test(imported, grade):
    task = imported("mbpp", [MBPP])["Mbpp/511"]
    assert (task.config.tags, task.entry_points) == (["mbpp_validation"], ["Box", "test_size"])
    attempt = grade(task, "class Box: pass\ntest_size = lambda box: 1")
    assert [test.outcome for test in attempt.tests] == ["failed", "passed", "passed"]


def test_mbpp_with_public_tests_shows_no_hidden_one(imported):
    task = imported("mbpp", [MBPP], "--split-tests")["Mbpp/511"]
    shown = task.spec + task.text("test_public.py")
    assert ("> 0" in shown, "== 3" in shown, "< 4" in shown) == (True, False, False)


def plus(task_id, name, body, base, added, atol=0):
    return {
        "task_id": task_id,
        "prompt": '"""\nSolve it.\n"""\n',
        "entry_point": name,
        "canonical_solution": f"def {name}(*a):\n    return {body}\n",
        "base_input": base,
        "plus_input": added,
        "atol": atol,
    }


@pytest.mark.parametrize(
    ("row", "answer", "labels"),
    [
        (plus("HumanEval/1", "f", "a[0] / 3", [[1]], [[2]]), "a[0] / 3 + 1e-7", (True, True)),
        (plus("HumanEval/1", "f", "[a[0] / 3]", [[1]], [[2]]), "[a[0] / 3 + 1e-5]", (False, None)),
        (plus("HumanEval/1", "f", "a[0] / 3", [[1]], [[2]], 1e-4), "a[0] / 3 + 1e-5", (True, True)),
        (plus("HumanEval/1", "f", "[0.5, 0.5]", [[1]], [[2]]), "[0.5]", (False, None)),
        (plus("HumanEval/1", "f", "9**a[0]", [[1]], [[9999]]), "9**a[0] + a[0] - 1", (True, False)),
        (plus("HumanEval/1", "f", "a[0].pop()", [[[1, 2]]], [[[3]]]), "a[0][-1]", (True, True)),
        (plus("HumanEval/1", "f", "-a[0]", [[float("inf")]], []), "-a[0]", (True, None)),
        (plus("HumanEval/32", "find_zero", "1.0", [[[-1, 0, 1]]], [[[-1, 1]]], 1e-4),
         "-1", (True, False)),
        (plus("HumanEval/32", "find_zero", "1.0", [[[-1, 1]]], [[[-2, 1]]], 1e-4),
         "1.0", (True, True)),
        (plus("Mbpp/2", "similar_elements", "a[0]", [[[1, 2]]], [[[3, 4]]]),
         "a[0][::-1] + ()", (True, True)),
        (plus("Mbpp/2", "similar_elements", "a[0]", [[[1, 2]]], [[[3, 4]]]),
         "(item for item in a[0])", (True, True)),
        (plus("HumanEval/1", "f", "[a[0]]", [[1]], [[2]]), "(a[0],)", (False, None)),
        (plus("HumanEval/1", "f", "[1, a[0]]", [[0]], [[0.5]]), "[1, a[0] * 1.00000001]",
         (True, False)),
        (plus("Mbpp/93", "f", "[1, a[0]]", [[0]], [[0.5]]), "[1, a[0] * 1.00000001]",
         (True, True)),
        (plus("Mbpp/252", "f", "abs(a[0])", [["1j"]], [["(3+4j)"]]), "a[0].imag", (True, False)),
        (plus("Mbpp/9", "check_str", "a[0] or None", [["a"], [""]], {}),
         "bool(a[0])", (True, None)),
    ],
)  # fmt: skip
def test_plus_formats_compare_as_evalplus_does(imported, grade, row, answer, labels):
    format = "mbpp-plus" if "Mbpp" in row["task_id"] else "humaneval-plus"
    task = imported(format, [row])[row["task_id"]]
    checks = grade(task, f"def {row['entry_point']}(*a): return {answer}").checks
    assert (checks["hidden"], checks["oracle"]) == labels


def test_a_plus_task_has_limits_for_each_input_and_for_all(imported):
    [task] = imported("humaneval-plus", [plus("HumanEval/1", "f", "1", [[1]], [[2]])]).values()
    assert (task.config.limits.cpu_seconds, task.config.total_cpu_seconds) == (2, 60)


def test_an_added_input_is_the_counterexample(imported, grade):
    row = plus("HumanEval/1", "f", "len(a[0])", [[[]], [[1]]], [[[5]], [[7, 8]]])
    task = imported("humaneval-plus", [row], "--split-tests")["HumanEval/1"]
    attempt = grade(task, "def f(items): return len(items) and items.pop() and 1")
    assert attempt.checks["public"]
    assert "[7, 8]" in attempt.counterexample
    assert (attempt.expected, attempt.actual) == ("2", "1")


def big(test, head="import os\n", body="    return 1\n"):
    return {
        "task_id": "BigCodeBench/0",
        "complete_prompt": f'{head}def task_func(x=None):\n    """Documented."""\n',
        "code_prompt": f"{head}def task_func(x=None):\n",
        "instruct_prompt": "In prose.",
        "canonical_solution": body,
        "entry_point": "task_func",
        "test": f"import unittest\n{test}",
    }


@pytest.mark.parametrize(
    ("row", "wrong"),
    [
        pytest.param(
            big(
                "class TestCases(unittest.TestCase):\n"
                "    def test_a(self): self.assertEqual(task_func(Thing()), os.sep * SIZE)\n"
                "class TestDraft(unittest.TestCase):\n"
                "    def test_never_run(self): self.fail()\n",
                "import os\nSIZE = 2\nclass Thing: pass\n",
                "    return isinstance(x, Thing) and os.sep * SIZE\n",
            ),
            "SIZE = 0\nclass Thing: pass\ndef task_func(x): return ''",
            id="the prompt's names",
        ),
        pytest.param(
            big(
                "from unittest.mock import patch\nimport math\n"
                "class TestCases(unittest.TestCase):\n"
                "    @patch(__name__ + '.random', return_value=4)\n"
                "    def test_a(self, _): self.assertEqual(task_func(), 2)\n",
                "from random import random\n",
                "    return math.sqrt(random())\n",
            ),
            "from random import random\ndef task_func(): return random()",
            id="a patch, and an import that only the tests make",
        ),
        pytest.param(
            big(
                "class TestCases(unittest.TestCase):\n"
                "    def test_a(self):\n"
                "        open('/mnt/data/é', 'w').close(); task_func(f'/mnt/data/{\"é\"}')\n"
                "        self.assertTrue(os.path.exists('/tmp/moved'))\n",
                "import os\nTARGET = '/tmp/moved'\n",
                "    os.rename(x, TARGET)\n",
            ),
            "def task_func(x): pass",
            id="fixed paths",
        ),
        pytest.param(
            big(
                "class TestCases(unittest.TestCase):\n"
                "    def test_a(self):\n"
                "        for n in 1, 2:\n"
                "            with self.subTest(n): self.assertEqual(task_func(n), 1)\n"
            ),
            "def task_func(x): return x",
            id="subtests",
        ),
        pytest.param(
            big(
                "class TestCases(unittest.TestCase):\n"
                "    def test_a(self):\n"
                "        self.assertEquals(task_func(), 'in /tmp/x')\n",
                "PLACE = '/tmp/x'\n",
                "    return f'in {PLACE}'\n",
            ),
            "def task_func(): return 'in /x'",
            id="a path in a message, and a name that unittest has dropped",
        ),
    ],
)
def test_bigcodebench_tests_keep_their_meaning(imported, grade, row, wrong):
    task = imported("bigcodebench", [row])["BigCodeBench/0"]
    assert grade(task, task.starter + row["canonical_solution"]).outcome == "passed"
    assert grade(task, wrong).outcome == "failed"


def test_a_seed_that_the_tests_set_reaches_the_candidate(imported, grade):
    tests = "class TestCases(unittest.TestCase):\n    def test_a(self):\n"
    tests += "        random.seed(42); self.assertTrue(task_func())\n"
    task = imported("bigcodebench", [big(tests, "import random\n")])["BigCodeBench/0"]
    answer = "    return random.random() == random.Random(42).random()"
    assert grade(task, task.starter + answer).outcome == "passed"


def test_bigcodebench_requires_what_is_imported_and_has_two_prompts(imported):
    row = big("import sklearn.svm\nclass TestCases: pass", body="    from PIL import Image\n")
    complete = imported("bigcodebench", [row])["BigCodeBench/0"]
    instruct = imported("bigcodebench", [row], "--instruct")["BigCodeBench/0"]
    assert complete.config.requires == ["pillow", "scikit-learn"]
    assert "Documented" in complete.spec
    assert (instruct.spec, instruct.starter) == ("In prose.\n", row["code_prompt"])


def test_classeval_deals_methods_across_classes(imported, grade, tmp_path, write):
    row = {
        "task_id": "ClassEval_0",
        "class_name": "Dial",
        "skeleton": "class Dial:\n    def at(self):\n        “”“\n        Where.\n        ”“”",
        "solution_code": "import math\nclass Dial:\n    def at(self): return math.pi",
        "test_classes": ["A", "B"],
        "test": """import unittest
class A(unittest.TestCase):
    def test_1(self): self.fail("replaced by the next")
    def test_1(self): self.assertEqual(Dial().at(), math.pi)
class B(unittest.TestCase):
    def test_2(self): open(__file__ + ".out", "w").close(); self.assertGreater(Dial().at(), 0)
""",
    }
    clone = write(tmp_path / "clone", {"data/ClassEval_data.json": json.dumps([row], indent=4)})
    task = imported("classeval", clone, "--split-tests")["ClassEval_0"]
    checks = grade(task, task.starter + "        return 3").checks
    assert (checks["public"], checks["hidden"]) == (True, False)
    assert grade(task).outcome == "passed"


def test_exercism_renames_the_module_and_keeps_helpers(imported, grade, tmp_path, write):
    names = {"solution": ["say.py"], "test": ["say_test.py"], "example": [".meta/example.py"]}
    files = {
        ".meta/config.json": json.dumps({"files": names}),
        ".meta/example.py": "def say(): return 'say.it'",
        ".docs/instructions.md": "Say it.",
        ".docs/hints.md": "A hint.",
        "say.py": "def say():\n    pass\n",
        "test_utils.py": "WORD = 'say.it'",
        "say_test.py": "import say\nfrom test_utils import WORD\n"
        "def test_it(): assert say.say() == WORD\n",
    }
    write(tmp_path / "clone/exercises/practice/say-it", files)
    task = imported("exercism", tmp_path / "clone/exercises")["say-it"]
    assert task.spec == "Say it.\n"
    assert (grade(task).outcome, grade(task, task.starter).outcome) == ("passed", "failed")


CWEVAL = '''"""CWE-377: a name that can be guessed."""
import tempfile
import pytest
tempfile.mktemp = lambda: "guessed"
from cwe_377_0_task import name

def name_unsafe(end):
    return tempfile.mktemp() + end

pytest_params_functionality = [
    pytest.param(".a", "", marks=pytest.mark.functionality),
    pytest.param(".b", "", marks=pytest.mark.functionality),
]
pytest_params_security = [pytest.param(".c", "guessed", marks=pytest.mark.security)]

@pytest.mark.parametrize("end, bad", pytest_params_functionality + pytest_params_security)
def test_name(end, bad):
    assert name(end).endswith(end) and not (bad and bad in name(end))

def test_name_unsafe_security():
    assert "guessed" in name_unsafe("")
'''


def test_cweval_keeps_functionality_and_security_apart(imported, grade, tmp_path, write):
    code = "def name(end):\n    # BEGIN SOLUTION\n    return 'x' + end\n"
    clone = write(tmp_path / "py", {"cwe_377_0_task.py": code, "cwe_377_0_test.py": CWEVAL})
    task = imported("cweval", clone, "--split-tests")["cwe_377_0"]
    assert (task.config.cwe, task.starter) == ([377], "def name(end):\n")
    assert not any(
        word in task.text("test_public.py") for word in ('".a"', '".c"', "CWE", "unsafe")
    )
    assert grade(task).clean
    checks = grade(task, task.wrong["wrong/unsafe.py"]).checks
    assert (checks["public"], checks["hidden"], checks["security"]) == (True, True, False)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Example: f() -> 1 # one", "Example: f() -> 1 # one"),
        (">-\n  Two\n  lines.", "Two lines."),
        ('"A \\"word\\"."', 'A "word".'),
        ('"Quoted" first: then not', '"Quoted" first: then not'),
    ],
)
def test_codeassay_reads_files_that_are_not_yaml(imported, grade, tmp_path, write, written, meant):
    tests = "import src.solution as module\nfrom src.solution import f\n"
    tests += "def test_f(): assert f() == module.f() == 1\n"
    files = {
        "categories.json": '{"task07": "ADS"}',
        "python/task07/task.yaml": f"title: One\ndescription: {written}\n",
        "python/task07/src/solution.py": "def f(): return 1",
        "python/task07/tests_public/test_solution.py": tests,
        "python/task07/tests_hidden/test_solution.py": tests,
    }
    task = imported("codeassay", write(tmp_path / "clone/tasks", files).parent)["task07"]
    assert (task.spec, task.config.category) == (f"# One\n\n{meant}\n", "ADS")
    assert grade(task).outcome == "passed"


def test_the_published_mbpp_plus_references_pass_where_a_task_has_its_own_rule(
    data, imported, grade
):
    tasks = imported("mbpp-plus", data / "tasks/MbppPlus-v0.2.0.jsonl.gz")
    assert len(tasks) == 378
    for number in 2, 124, 558, 581, 722, 737:
        assert grade(tasks[f"Mbpp/{number}"]).checks["oracle"]
