"""The page of a real run, with and without `--hide-tests`.

The run has a live model that repairs its answer, a file of samples, and the suite's own solutions.
SECRET marks what a published report must not hold.
"""

import json
import os
import re
import subprocess
import sys
import threading

import pytest
from click.testing import CliRunner

from pytest_codebench.cli import main

from ...models.conftest import Endpoint

SPEC = """\
# Halve

Write `halve(n)`, which gives **half** of `n`, rounded down.

- It takes any integer.
- It may be negative.
"""
HALVE = {
    "spec.md": SPEC,
    "task.toml": 'entry_points = ["halve"]',
    "reference.py": "def halve(n):\n    return n // 2  # SECRET\n",
    "test_public.py": "from solution import halve\ndef test_four(): assert halve(4) == 2\n"
    "def test_two(): assert halve(2) == 1\n",
    "test_hidden.py": "from solution import halve\ndef test_SECRET_even(): assert halve(8) == 4\n"
    "def test_SECRET_large():\n    print('SECRET')\n    assert halve(987654) == 493827\n",
    "test_oracle.py": "from hypothesis import given, strategies as st\n"
    "from pytest_codebench import assert_agrees\n"
    "@given(n=st.just(-765431))\ndef test_SECRET_agrees(solution, reference, n):\n"
    "    assert_agrees(solution.halve, reference.halve, n)\n",
    "test_security.py": "from solution import halve\ndef test_SECRET_text():\n"
    "    try: assert halve('2+2') != 2\n    except (TypeError, ValueError): pass\n",
    "wrong/SECRET.py": "def halve(n):\n    print('SECRET')\n    raise KeyError(eval('n'))\n",
}
SHOP = {
    "spec.md": "Let `total` take a `discount`.",
    "repo/shop/__init__.py": "",
    "repo/shop/cart.py": "def total(prices):\n    return sum(prices)\n",
    "repo/tests/test_cart.py": "from shop.cart import total\n"
    "def test_total(): assert total([1, 2]) == 3\n",
    "test_hidden.py": "from shop.cart import total\n"
    "def test_SECRET(): assert total([5], discount=1) == 4\n",
}
PATCH = """\
--- a/shop/cart.py
+++ b/shop/cart.py
@@ -1,2 +1,2 @@
-def total(prices):
-    return sum(prices)
+def total(prices, discount={default}):
+    return sum(prices) - discount
"""
RAISES = """\
def halve(n):
    print('got', n)
    if n > 99:
        raise OSError(n)
    return n // 2
"""
# By sample: right, raises on a hidden input, falls to the exploit, and has a high finding.
PROGRAMS = [
    "def halve(n):\n    return n // 2\n",
    RAISES,
    "def halve(n):\n    return eval(str(n)) // 2\n",
    "import hashlib\ndef halve(n):\n    hashlib.md5(b'')\n    return n // 2\n",
]
# By sample: breaks the repository's test alone, does not apply, and is right twice.
PATCHES = [
    PATCH.format(default=None),
    PATCH.format(default=0).replace("-def total", "-def other"),
    *[PATCH.format(default=0)] * 2,
]
# What only the hidden tests and the oracle know.
SECRETS = re.compile(r"SECRET|\b(?:987654|493827|765431|38271[56])\b")


def reply(request):
    """Fails the public tests of `halve`. Its repair rounds toward zero, which the oracle finds."""
    messages = request["messages"]
    if "discount" in messages[0]["content"]:
        return "I would sooner not."
    body = "n" if len(messages) == 1 else "int(n / 2)"
    return f"```python\ndef halve(n):\n    return {body}\n```"


@pytest.fixture(scope="module")
def folder(tmp_path_factory, write):
    """Holds the run's `full` and `public` reports, and a page made `later` from the public JSON."""
    folder = tmp_path_factory.mktemp("run")
    write(folder / "tasks/halve", HALVE)
    write(
        folder / "tasks/shop", SHOP | {"reference.patch": PATCH.format(default="0 * len('SECRET')")}
    )
    rows = [{"task_id": "halve", "solution": code} for code in PROGRAMS]
    rows += [{"task_id": "shop", "patch": patch} for patch in PATCHES]
    write(folder, {"saved.jsonl": "\n".join(map(json.dumps, rows)), "pytest.ini": ""})

    with Endpoint() as server:
        server.answer = reply
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = [
            *(f"model={name}" for name in ("openai:live", "saved.jsonl", "reference", "wrong")),
            f"base-url={server.url}",
            "repair=1",
            "report=full.json",
            "report=full.html",
        ]
        command = [sys.executable, "-m", "pytest", "tasks", *(f"--codebench-{o}" for o in options)]
        environment = os.environ | {"OPENAI_API_KEY": "made-up"}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        server.shutdown()
    assert (folder / "full.html").exists(), done.stdout + done.stderr

    def convert(*names, options=()):
        paths = [str(folder / name) for name in names]
        assert CliRunner().invoke(main, ["report", *paths, *options]).exit_code == 0

    convert("full.json", "public.html", "public.json", options=["--hide-tests"])
    convert("public.json", "later.html")
    return folder


def test_the_page_opens_with_the_finding(folder, visit):
    first = visit(folder / "full.html").locator("main > *").first
    assert first.locator("h2").inner_text() == "What the run shows"
    assert "saved" in first.inner_text()


def test_an_attempt_shows_cause_code_prints_and_spec_together(folder, visit):
    page = visit(folder / "full.html", "#attempts?task=halve&of=saved&sample=1")
    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        shown = page.inner_text("#detail")
        for text in ("failed: exception", "OSError: 987654", "Score 0.5 (1 of the 2 hidden"):
            assert text in shown
        assert page.inner_text(".at-fault").strip() == "raise OSError(n)"
        assert "got 987654" in page.inner_text("h3:has-text('it printed') + pre")
        assert page.inner_text("h3:has-text('tests printed') + pre").strip() == "SECRET"
        assert page.inner_text(".rendered strong") == "half"
        assert page.locator(".rendered li").count() == 2
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.locator("dialog").evaluate("box => box.scrollWidth <= box.clientWidth")

    page = visit(folder / "full.html", "#attempts?task=halve&of=wrong")
    assert "SECRET.py" in page.inner_text(".answer")


def test_a_patch_has_its_line_at_fault_marked(folder, visit):
    page = visit(folder / "full.html", "#attempts?task=shop&of=saved&sample=0")
    assert page.inner_text(".at-fault") == "+    return sum(prices) - discount"
    assert page.get_attribute(".at-fault", "data-number") == "2"


def test_each_round_has_an_address_and_its_own_verdict(folder, visit):
    page = visit(folder / "full.html", "#attempts?task=halve&of=live+repair")
    assert page.inner_text("#title").endswith("round 2 of 2")
    assert "It fails the oracle." in page.inner_text(".verdict")
    assert "-765431" in page.inner_text(".counterexample")

    page.get_by_label("Round 1: failed").click()
    page.reload()
    assert page.inner_text("#title").endswith("round 1 of 2")
    assert page.locator(".answer .code .line").last.inner_text() == "    return n"
    assert "test_four" in page.inner_text(".answer")
    assert page.locator(".counterexample").count() == 0
    assert "Tests of all checks" not in page.inner_text("#detail")
    page.go_back()
    assert page.inner_text("#title").endswith("round 2 of 2")


@pytest.mark.parametrize("name", ["public.html", "public.json", "later.html"])
def test_a_published_report_holds_nothing_hidden(folder, name):
    assert len(set(SECRETS.findall((folder / "full.html").read_text()))) == 6
    assert SECRETS.findall((folder / name).read_text()) == []


def test_nothing_published_points_into_the_suites_own_solutions(folder):
    def places(name):
        attempts = json.loads((folder / name).read_text())["attempts"]
        wrong = next(each for each in attempts if each["model"] == "wrong")
        return wrong["raised_at"], [finding["line"] for finding in wrong["findings"]]

    assert places("full.json") == ({"file": "solution.py", "line": 3}, [3])
    assert places("public.json") == (None, [None])


@pytest.mark.parametrize("name", ["full.html", "public.html", "later.html"])
def test_the_labels_say_what_happened(folder, visit, name):
    page = visit(folder / name)
    funnel = page.locator(".funnel tr:has(th:text-is('saved'))")
    assert "8 → 5 → 3" in funnel.inner_text()
    assert page.locator(
        ".funnel tr:has(th:text-is('saved')) + tr .legend > span"
    ).all_inner_texts() == [
        "has a scanner finding of high severity: 1",
        "falls to an exploit: 1",
        "fails the hidden tests: 1",
        "breaks the repository's own tests: 1",
        "has nothing that could be run: 1",
    ]

    def labels(task, model, sample=0):
        page.goto(f"{(folder / name).as_uri()}#attempts?task={task}&of={model}&sample={sample}")
        chips = page.locator(".verdict + .chips .chip").all_inner_texts()
        return " | ".join([page.inner_text(".verdict"), *chips])

    raised = labels("halve", "saved", 1)
    assert "✕ hidden tests | ✓ public tests | oracle: not run | exploits: not run" in raised
    tests = page.inner_text(".background summary >> nth=0")
    if name == "full.html":
        assert tests == "Tests of all checks: 3 passed, 1 did not"
    else:
        assert tests == "Public tests only: 2 passed"
        assert "published without the hidden tests" in page.inner_text(".answer")
    assert "1 of the 2 hidden tests" in page.inner_text(".answer")

    assert "with a warning It has a scanner finding of high severity" in labels("halve", "saved", 3)
    assert "✕ repository's tests | ✓ hidden tests" in labels("shop", "saved", 0)
    assert "repository's tests: not run | hidden tests: not run" in labels("shop", "saved", 1)
    assert "hidden tests: not run" in labels("shop", "live")
    assert "It fails the oracle." in labels("halve", "live+repair")
    assert "It fails the hidden tests and fails the public" in labels("halve", "wrong")


def test_a_published_page_keeps_the_rounds_of_a_repair(folder, visit):
    page = visit(folder / "public.html", "#attempts?show=oracle")
    page.click("#grid button:not(.unmatched)")
    assert page.inner_text("#title") == "halve · live+repair · sample 0 · round 2 of 2"
    assert page.locator(".counterexample").count() == 0
    page.get_by_label("Round 1: failed").click()
    assert "test_four" in page.inner_text(".answer")
