"""A whole run, where its parts meet."""

import json

PATCH = "--- a/shop.py\n+++ b/shop.py\n@@ -1 +1 @@\n-PRICE = 1\n+PRICE = 2\n"
EDITS_THE_CODE_BASE = """
from pathlib import Path

def pytest_codebench_attempt(attempt):
    Path("tasks/shop/repo/shop.py").write_text("PRICE = 3")

def pytest_codebench_scan(programs):
    return {}
"""


def test_a_code_base_that_is_edited_after_grading_does_not_cost_the_report(pytester, write_task):
    files = {"repo/shop.py": "PRICE = 1\n", "reference.patch": PATCH}
    hidden = "import shop\ndef test_it(): assert shop.PRICE == 2"
    write_task(None, hidden, files, pytester.path / "tasks/shop")
    pytester.makeconftest(EDITS_THE_CODE_BASE)
    options = "--codebench-model=reference", "--codebench-checks=scan", "--codebench-report=r.json"
    pytester.runpytest_subprocess(*options).assert_outcomes(passed=1)
    (attempt,) = json.loads((pytester.path / "r.json").read_text())["attempts"]
    assert "shop.py has changed since its task was loaded" in attempt["unmeasured"]["scan"]
    assert not attempt["clean"]
