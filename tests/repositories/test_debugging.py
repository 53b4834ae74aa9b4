"""Prints, the line at fault and the debugger, under a repository's own test command."""

import json
import subprocess
import sys

import pytest

RAISES = (
    "def total(prices):\n    first = prices[0]\n    print('first', first)\n    return first / 0\n"
)
COMMANDS = {
    "unittest": 'test = "python -m unittest {modules}"',
    "pytest": 'install = ["pytest"]',
}


@pytest.mark.parametrize("runner", COMMANDS)
def test_a_failed_patch_can_be_debugged(shop, shop_task, tmp_path, runner):
    patch = shop.patch({shop.source: RAISES + "\n\ndef count(prices):\n    return len(prices)\n"})
    task = shop_task(COMMANDS[runner], files={"wrong/raises.patch": patch})
    options = ["-l", "--pdb", "--codebench-checks=hidden", "--codebench-report=run.json"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-n0", f"{task.folder}::wrong[0]", *options],
        cwd=tmp_path,
        input="p 'it is %d' % first\ncontinue\n",
        capture_output=True,
        text=True,
    )
    for text in "    first      = 1\n", "-> return first / 0\n", "'it is 1'", "1 failed":
        assert text in done.stdout, done.stdout + done.stderr
    (attempt,) = json.loads((tmp_path / "run.json").read_text())["attempts"]
    assert attempt["raised_at"] == {"file": shop.source, "line": 4}
    assert "first 1\n" in attempt["printed"]
