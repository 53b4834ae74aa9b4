"""A prompt holds the relevant parts of a file that is too large to send whole."""

import pytest

from pytest_codebench.answers.patch.context import for_prompt
from pytest_codebench.answers.patch.writing import make_patch

METHODS = "".join(
    f"    def step_{n}(self):\n        return {n} * 'padding'\n\n" for n in range(4000)
)
LARGE = f"import os\n\n\nclass Till:\n{METHODS}"


@pytest.fixture(scope="module")
def task(shop_task):
    repo = {"shop/till.py": LARGE, "shop/notes.py": "# A note.\n" * 300}
    fixed = LARGE.replace("return 2500 *", "return 1 *")
    files = {
        "spec.md": "`step_77` must agree with the others.",
        "task.toml": 'context = ["shop/notes.py", "shop/till.py"]\n[environment]',
        "reference.patch": make_patch({"shop/till.py": LARGE}, {"shop/till.py": fixed}),
    }
    return shop_task(repo=repo, files=files)


@pytest.mark.parametrize("budget", [1500, 3300, 5000, 100_000])
def test_what_must_change_and_what_the_spec_names_are_shown(task, budget):
    shown = for_prompt(task, budget)
    text = shown.files["shop/till.py"]
    assert "    def step_2500(self):\n        return 2500 * 'padding'\n" in text
    assert "def step_77(" in text
    assert "class Till:\n" in text
    assert "are not shown ...]" in text
    assert "shop/till.py" in shown.excerpted
    assert len(shown.tree) + sum(map(len, shown.files.values())) <= budget


def test_a_file_that_fits_is_shown_whole(task):
    assert for_prompt(task, 100_000).files["shop/notes.py"] == "# A note.\n" * 300
    assert for_prompt(task, 1_000_000).files["shop/till.py"] == LARGE
