import subprocess

import pytest

import pytest_codebench

CLAMP = {
    "spec.md": "Write `clamp(n)`, which keeps n between 1 and 9.",
    "reference.py": "def clamp(n: int) -> int:\n    return max(1, min(n, 9))\n",
    "test_hidden.py": (
        "def test_it(solution):\r\n"
        "    assert [solution.clamp(n) for n in (3, 5, 40)] == [3, 5, 9]\r\n"
        "    assert solution.clamp(-4) >= -4"
    ),
}
NO_FLOOR = "def clamp(n):\n    return min(n, 9)\n"
STACK = {
    "spec.md": "Write `Stack` with `push` and `pop`, which raises IndexError if it is empty.",
    "reference.py": (
        "class Stack:\n    def __init__(self):\n        self._items = []\n"
        "    def push(self, item):\n        self._items.append(item)\n"
        "    def pop(self):\n        return self._items.pop(-1)\n"
    ),
    "test_hidden.py": (
        "def test_it(solution):\n    stack = solution.Stack()\n    stack.push(1)\n"
        "    assert stack.pop() == 1\n"
    ),
    "test_oracle.py": (
        "from hypothesis import given, strategies as st\n"
        "@given(items=st.lists(st.integers(0, 9), max_size=3))\n"
        "def test_it(solution, items):\n    stack = solution.Stack()\n"
        "    for item in items:\n        stack.push(item)\n"
        "    assert [stack.pop() for _ in items] == items[::-1]\n"
    ),
}


@pytest.fixture
def harden(codebench, tmp_path, monkeypatch):
    """Harden a task, apply the patch and give its hidden tests."""
    monkeypatch.chdir(tmp_path)

    def run(task, *options):
        before = (task / "test_hidden.py").read_bytes()
        assert codebench("harden", task, "--inputs=100", "--extra=0", *options).exit_code == 0
        assert (task / "test_hidden.py").read_bytes() == before
        subprocess.run(["git", "apply", "--whitespace=nowarn", "harden.patch"], check=True)
        return (task / "test_hidden.py").read_text()

    return run


def outcomes(task, *programs):
    with pytest_codebench.Grader(checks=["hidden"], workers=1) as grader:
        return [grader.grade(task, code=code).outcome for code in programs]


def test_turns_an_oracle_failure_into_a_hidden_test(harden, make_task, tmp_path):
    task = make_task(tmp_path / "a task", {}, like="merge_ranges")
    tests = harden(task)
    assert "wrong/forgets_nested.py" in tests and "REVIEW" not in tests
    programs = [(task / name).read_text() for name in ("reference.py", "wrong/forgets_nested.py")]
    assert outcomes(task, *programs) == ["passed", "failed"]


def test_repeats_the_calls_of_an_object(harden, make_task, tmp_path):
    task = make_task(tmp_path / "stack", STACK)
    assert "subject = solution.Stack()\n    subject.push(" in harden(task)
    queue = STACK["reference.py"].replace("pop(-1)", "pop(0)")
    assert outcomes(task, STACK["reference.py"], queue) == ["passed", "failed"]


def test_guesses_inputs_without_an_oracle_and_marks_them(harden, make_task, tmp_path):
    task = make_task(tmp_path / "clamp", CLAMP)
    tests = harden(task, "--extra=30")
    assert tests.count("REVIEW") == tests.count("def test_hardened") >= 30
    assert 0 < tests.count("# Catches") < 30
    assert outcomes(task, CLAMP["reference.py"], NO_FLOOR) == ["passed", "failed"]


def test_keeps_only_what_known_good_solutions_pass(harden, make_task, tmp_path):
    task = make_task(tmp_path / "clamp", CLAMP)
    good = "def clamp(n):\n    return min(n, 9) if n < 0 else max(1, min(n, 9))\n"
    make_task(tmp_path / "good", {"clamp.py": good})
    assert "clamp(-" not in harden(task, "--good=good").partition("test_hardened")[2]
    assert outcomes(task, good) == ["passed"]


def test_catches_a_models_programs_round_after_round(harden, make_task, tmp_path, serve):
    task = make_task(tmp_path / "clamp", CLAMP)
    sly = "def clamp(n):\n    return 0 if n == 6 else max(1, min(n, 9))\n"
    told = []

    def model(messages):
        told.append(messages[-1]["content"])
        return f"```python\n{sly if len(told) > 1 else 'def clamp(n): ...'}\n```"

    assert "assert solution.clamp(6) == 6" in harden(task, *serve(model))
    assert len(told) == 3 and CLAMP["spec.md"] in told[0]
    assert "does not pass" in told[1] and "clamp(6)" in told[2]
