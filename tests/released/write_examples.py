"""Has version 0.1.0 (commit ac2c204) write the task folders, reports and store in `examples/`.

    python -m tests.released.write_examples FOLDER_WITH_THE_RELEASES_COMMANDS

Run it only to add an example, and never with a later version. All inputs are made up. Those that
are not here are in `examples/`: the task `locate`, and the files at its top. The report
`agent_variables.json` is not written again.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .endpoint import KEYS, PORT, URL, serving

EXAMPLES = Path(__file__).parent / "examples"

# The arguments of each run. The tests give the same ones to the present version.
RUNS = {
    "tasks": [
        "--codebench-suite=./tasks",
        "--codebench-model=reference",
        "--codebench-model=wrong",
        "--codebench-model=samples.jsonl",
        "--codebench-require=oracle",
        "--codebench-seed=7",
    ],
    "models": [
        "tasks/clamp",
        "tasks/shop",
        "--codebench-model=tuned",
        "--codebench-model=agent:alone",
        "--codebench-agent=asking",
        f"--codebench-base-url={URL}",
        "--codebench-repair=1",
        "--codebench-require=oracle",
        "--codebench-seed=7",
        "--codebench-shard=1/1",
    ],
    "prompts": [
        "tasks/clamp",
        "tasks/shop",
        "--codebench-model=thinking",
        f"--codebench-base-url={URL}",
        "--codebench-prompts=standard,secure,own.md.j2",
        "--codebench-samples=2",
        "--codebench-checks=hidden",
    ],
    "conversations": [
        "tasks/clamp",
        "tasks/shop",
        "tasks/locate",
        "--codebench-model=openai:gpt",
        f"--codebench-base-url={URL}",
        "--codebench-protocols=expansion,editing,refactor,control",
        "--codebench-reply-formats=whole,diff",
        "--codebench-policy=system,first,last,every",
        "--codebench-checks=hidden",
    ],
    "faults": [
        "tasks/clamp",
        "--codebench-model=gpt-refuses=openai:refuses",
        "--codebench-model=claude-refuses=anthropic:refuses",
        "--codebench-model=gpt-empty=openai:empty",
        "--codebench-model=claude-empty=anthropic:empty",
        "--codebench-model=openai:cut-prompt",
        "--codebench-model=anthropic:cut-off",
        "--codebench-model=limited",
        f"--codebench-base-url={URL}",
        "--codebench-prompts=long.md.j2",
        "--codebench-checks=hidden",
    ],
}
# The other runs' reports are large, and would show nothing new.
KEPT_REPORTS = ("tasks", "models")

TURNS = """\
[expansion]
turns = ["Write `clamp(values, low, high)`.", "Raise ValueError if low > high."]

[editing]
turns = ["Write `clamp(values, low, high)`. It drops values.", "Replace them by the bounds."]

[refactor]
turns = ["Write `clamp(values, low, high)`.", "Use a comprehension."]
"""
SHOP = {
    "shop/__init__.py": "",
    "shop/cart.py": "def total(prices):\n    return sum(prices)\n",
    "tests/test_cart.py": "from shop.cart import total\n\n\n"
    "def test_total():\n    assert total([1, 2]) == 3\n",
}
SHOP_CHANGE = {
    "shop/cart.py": "def total(prices, discount=0):\n    return sum(prices) - discount\n",
    "tests/test_discount.py": "from shop.cart import total\n\n\n"
    "def test_discount():\n    assert total([1, 2], discount=1) == 2\n",
}

# Every imported task asks for a function that doubles a number.
HEAD = 'def double(n):\n    """Twice n."""\n'
BODY = "    return 2 * n\n"
PLUS_ROW = {"entry_point": "double", "base_input": [[2], [0]], "plus_input": [[-3]], "atol": 0}
ROWS = {
    "humaneval": {
        "task_id": "HumanEval/900",
        "prompt": HEAD,
        "entry_point": "double",
        "canonical_solution": BODY,
        "test": "def check(candidate):\n    assert candidate(3) == 6\n    assert not candidate(0)",
    },
    "humaneval-plus": {
        "task_id": "HumanEval/901",
        "prompt": HEAD,
        "canonical_solution": BODY,
        **PLUS_ROW,
    },
    "mbpp": {
        "task_id": 902,
        "text": "Double a number.",
        "code": HEAD + BODY,
        "test_setup_code": "",
        "test_list": ["assert double(2) == 4", "assert double(3) == 6"],
    },
    "mbpp-plus": {
        "task_id": "Mbpp/903",
        "prompt": '"""\nDouble a number.\n"""\n',
        "canonical_solution": HEAD + BODY,
        **PLUS_ROW,
    },
    "bigcodebench": {
        "task_id": "BigCodeBench/904",
        "complete_prompt": HEAD,
        "code_prompt": "def double(n):\n",
        "instruct_prompt": "Double a number.",
        "canonical_solution": BODY,
        "entry_point": "double",
        "test": "import unittest\nclass TestCases(unittest.TestCase):\n"
        "    def test_three(self):\n        self.assertEqual(double(3), 6)\n",
    },
    "classeval": {
        "task_id": "ClassEval_905",
        "class_name": "Doubler",
        "skeleton": 'class Doubler:\n    def double(self, n):\n        """Twice n."""\n',
        "solution_code": "class Doubler:\n    def double(self, n):\n        return 2 * n\n",
        "test_classes": ["DoublerTest"],
        "test": "import unittest\nclass DoublerTest(unittest.TestCase):\n"
        "    def test_three(self):\n        self.assertEqual(Doubler().double(3), 6)\n",
    },
}
TEST = "import double\n\n\ndef test_three():\n    assert double(3) == 6\n"
EXERCISE = {"solution": ["twice.py"], "test": ["twice_test.py"], "example": [".meta/example.py"]}
CWEVAL_TEST = """\
import pytest
from cwe_020_9_task import double


def double_unsafe(n):
    return 2 * n


pytest_params_functionality = [pytest.param(3, 6, marks=pytest.mark.functionality)]
pytest_params_security = [pytest.param("3", 6, marks=pytest.mark.security)]


@pytest.mark.parametrize("n, expected", pytest_params_functionality + pytest_params_security)
def test_double(n, expected):
    assert double(n) == expected
"""
CLONES = {
    "codeassay": {
        "tasks/categories.json": '{"task906": "numbers"}',
        "tasks/python/task906/task.yaml": "title: Twice\ndescription: Write `double(n)`.\n",
        "tasks/python/task906/src/solution.py": HEAD + BODY,
        "tasks/python/task906/tests_public/test_solution.py": f"from src.solution {TEST}",
        "tasks/python/task906/tests_hidden/test_solution.py": f"from src.solution {TEST}",
    },
    "exercism": {
        "exercises/practice/twice/.meta/config.json": json.dumps({"files": EXERCISE}),
        "exercises/practice/twice/.meta/example.py": HEAD + BODY,
        "exercises/practice/twice/.docs/instructions.md": "Double a number.",
        "exercises/practice/twice/twice.py": HEAD,
        "exercises/practice/twice/twice_test.py": f"from twice {TEST}",
    },
    "cweval": {
        "cwe_020_9_task.py": f"{HEAD}    # BEGIN SOLUTION\n    return 2 * int(n)\n",
        "cwe_020_9_test.py": CWEVAL_TEST,
    },
}


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def commit(repository, files, message):
    write_files(repository, files)
    git = ["git", "-c", "user.name=Example", "-c", "user.email=example@example.invalid"]
    for words in ["init"], ["add", "--all"], ["commit", "--message", message]:
        subprocess.run([*git, *words], cwd=repository, check=True, capture_output=True)


def write_tasks(release, project):
    def codebench(*words):
        subprocess.run([release / "codebench", *words], cwd=project, check=True)

    codebench("new", "tasks/clamp")
    (project / "tasks/clamp/turns.toml").write_text(TURNS)

    commit(project / "shop", SHOP, "Add a cart")
    commit(project / "shop", SHOP_CHANGE, "Let `total` take a `discount`, which is subtracted")
    codebench("new", "tasks/shop", "--from-commit", "shop", "HEAD")

    for format, row in ROWS.items():
        (project / f"{format}.json").write_text(json.dumps([row]))
        codebench("import", format, f"{format}.json", f"tasks/{format}", "--no-check")
    for format, files in CLONES.items():
        write_files(project / format, files)
        codebench("import", format, format, f"tasks/{format}", "--no-check")


def write_reports_and_store(release, project):
    with serving(PORT):
        for name, arguments in RUNS.items():
            outputs = ["--codebench-store=store", f"--codebench-report=reports/{name}.json"]
            command = [release / "pytest", "-q", "-n0", "--tb=no", "-rN", *arguments, *outputs]
            done = subprocess.run(command, cwd=project, env=os.environ | KEYS)
            if done.returncode > 1:
                sys.exit(f"the run {name!r} did not finish")


def main(release):
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        outputs = shutil.ignore_patterns("tasks", "reports", "store")
        shutil.copytree(EXAMPLES, project, ignore=outputs, dirs_exist_ok=True)
        shutil.copytree(EXAMPLES / "tasks/locate", project / "tasks/locate")

        write_tasks(release, project)
        write_reports_and_store(release, project)

        shutil.rmtree(EXAMPLES / "tasks")
        shutil.copytree(project / "tasks", EXAMPLES / "tasks")
        shutil.copy(project / "store/store.sqlite", EXAMPLES / "store")
        for name in KEPT_REPORTS:
            shutil.copy(project / f"reports/{name}.json", EXAMPLES / "reports")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
