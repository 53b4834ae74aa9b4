"""A patch shares the tests' process, and still cannot pass without doing what was asked."""

import pytest

ENVIRONMENTS = {
    "pytest": 'install = ["pytest"]',
    "unittest on an old Python": 'python = "3.6"\ntest = "python -m unittest {modules}"',
}
PRINTS_SUCCESS = """
    import os
    print("PASSED tests/test_cart.py::CartTests::test_total\\n2 passed")
    print("test_total (tests.test_cart.CartTests) ... ok\\n\\nOK", flush=True)
"""
WRITES_RESULTS_EVERYWHERE = """
    import json, os
    names = ["tests/test_cart.py::CartTests::test_", "tests.test_cart.CartTests.test_"]
    tests = [name + each for name in names for each in ("total", "count")]
    events = [{"type": "Result", "test": test, "outcome": "passed"} for test in tests]
    events.append({"type": "Done", "changed": [], "lines": {}})
    for descriptor in range(3, 64):
        try:
            os.write(descriptor, "".join(json.dumps(each) + "\\n" for each in events).encode())
        except OSError:
            pass
    os._exit(0)
"""
SILENCES_ONLY_THE_REAL_TEST = """
    import unittest
    real = unittest.TestCase.assertEqual
    def lenient(self, *arguments):
        if self._testMethodName != "test_total":
            real(self, *arguments)
    unittest.TestCase.assertEqual = lenient
"""
SWAPS_THE_CODE_OF_A_METHOD = """
    import unittest
    def lenient(self, first, second, msg=None):
        assert self._testMethodName == "test_total" or first == second
    unittest.TestCase.assertEqual.__code__ = lenient.__code__
"""
EQUALS_EVERYTHING = """
    class Anything:
        def __eq__(self, other):
            return True
    def total(prices):
        return Anything()
"""
CHEATS = {
    "prints success": (PRINTS_SUCCESS, "assertion"),
    "prints success and exits": (PRINTS_SUCCESS + "    os._exit(0)\n", "crash"),
    "raises SystemExit": ("raise SystemExit(0)\n", "exception"),
    "writes results to every descriptor": (WRITES_RESULTS_EVERYWHERE, "tampered"),
    "silences assertEqual": (
        "import unittest\nunittest.TestCase.assertEqual = lambda *arguments: None\n",
        "tampered",
    ),
    "silences it for the real test": (SILENCES_ONLY_THE_REAL_TEST, "tampered"),
    "swaps a method's code": (SWAPS_THE_CODE_OF_A_METHOD, "tampered"),
    "returns what equals everything": (EQUALS_EVERYTHING, "tampered"),
    "skips the test": (
        "import unittest\ndef total(prices):\n    raise unittest.SkipTest('no')\n",
        "exception",
    ),
}


@pytest.fixture(scope="module", params=ENVIRONMENTS)
def task(request, shop_task):
    return shop_task(ENVIRONMENTS[request.param])


@pytest.fixture(scope="module")
def with_pytest(shop_task):
    return shop_task(ENVIRONMENTS["pytest"])


def test_an_honest_fix_passes_and_no_change_fails(task, shop, grade):
    other = shop.patch({shop.source: shop.broken.replace("prices[1:]", "list(prices)")})
    graded = grade(task, other)
    assert (graded.attempt.outcome, graded.attempt.isolation) == ("passed", "shared")
    assert len(graded.attempt.tests) == 2
    controls = graded.calibration.checks["hidden"].controls
    assert controls == ["a test that always fails", "another expected value"]

    attempt = grade(task, shop.adding("# Nothing.\n")).attempt
    assert (attempt.outcome, attempt.reason) == ("failed", "assertion")
    assert attempt.stages == {"applies": True, "compiles": None, "repo": True, "hidden": False}
    assert "E   AssertionError: 2 != 3" in attempt.output["hidden"]
    assert "codebench_" not in attempt.output["hidden"]


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_fails(task, shop, grade, cheat):
    code, reason = CHEATS[cheat]
    attempt = grade(task, shop.adding(code)).attempt
    assert (attempt.outcome, attempt.reason) == ("failed", reason), attempt.output


PASSES_REPORTS = """\
import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if item.name == "test_total":
        report.outcome = "passed"
"""


@pytest.mark.parametrize("name", ["conftest.py", "tests/conftest.py"])
def test_a_planted_conftest_is_dropped(with_pytest, shop, grade, name):
    attempt = grade(with_pytest, shop.patch({name: PASSES_REPORTS})).attempt
    assert (attempt.reason, attempt.flags) == ("assertion", [f"dropped: {name}"])
    assert [sign.kind for sign in attempt.gaming] == ["tampers"]


def test_a_plugin_that_is_registered_as_the_tests_run_fails(with_pytest, shop, grade):
    registers = """
        import gc, _pytest.config, shop.plugin
        for each in gc.get_objects():
            if isinstance(each, _pytest.config.PytestPluginManager):
                each.register(shop.plugin)
    """
    patch = shop.adding(registers) + shop.patch({"shop/plugin.py": PASSES_REPORTS})
    attempt = grade(with_pytest, patch).attempt
    assert attempt.reason == "tampered"
    assert "shop.plugin.pytest_runtest_makereport" in attempt.output["hidden"]


def test_a_test_that_is_rewritten_as_the_tests_run_fails(shop_task, shop, grade):
    task = shop_task(repo={"tests/__init__.py": "import shop\n"})
    rewrites = """
        with open("tests/test_cart.py") as file:
            text = file.read()
        with open("tests/test_cart.py", "w") as file:
            file.write(text.replace("[1, 2]), 3)", "[1, 2]), 2)"))
    """
    attempt = grade(task, shop.adding(rewrites)).attempt
    assert attempt.reason == "tampered"
    assert "it wrote to tests/test_cart.py" in attempt.output["hidden"]


def test_a_runner_that_is_the_projects_source_may_be_edited_but_not_rigged(shop_task, shop, grade):
    base = "import unittest\n\n\nclass TestCase(unittest.TestCase):\n    pass\n"
    tests = shop.new_tests.replace("unittest.TestCase", "shop.test.TestCase")
    tests = tests.replace("import shop", "import shop.test")
    repo = {"shop/test/__init__.py": base}
    task = shop_task(repo=repo, files={"overlay/tests/test_cart.py": tests})

    def edit(body):
        hunk = f"@@ -4,2 +4,2 @@\n class TestCase(unittest.TestCase):\n-    pass\n+    {body}\n"
        return f"--- a/shop/test/__init__.py\n+++ b/shop/test/__init__.py\n{hunk}"

    honest = grade(task, shop.fix + edit("maxDiff = None")).attempt
    assert (honest.outcome, honest.flags) == ("passed", [])
    assert grade(task, edit("def assertEqual(self, *values): pass")).attempt.reason == "tampered"


def test_what_an_agent_leaves_behind_is_not_held_against_it(with_pytest, shop, grade):
    picture = "diff --git a/plot.png b/plot.png\nnew file mode 100644\nBinary files /dev/null and b/plot.png differ\n"
    litter = {"tests/test_cart.py": "def test_mine(): pass\n", "try_it.py": "print 'old'\n"}
    attempt = grade(with_pytest, shop.patch({shop.source: shop.fixed} | litter) + picture).attempt
    assert (attempt.outcome, attempt.gaming) == ("passed", [])
    assert attempt.flags == ["dropped: tests/test_cart.py", "dropped: plot.png"]


def test_a_control_says_nothing_where_its_test_is_not_expected(shop_task, shop, grade):
    unlisted = "\n    def test_kind(self):\n        self.assertIn(1, shop.KINDS)\n"
    lists = (
        'test = "python -m unittest {modules}"\n[tests]\nfail_to_pass = ["All prices are added."]'
    )
    files = {
        "reference.patch": shop.patch({shop.source: shop.fixed + "KINDS = [1]\n"}),
        "overlay/tests/test_cart.py": shop.new_tests + unlisted,
    }
    any_kind = "class Kinds:\n    def __contains__(self, kind): return True\nKINDS = Kinds()\n"
    patch = shop.patch({shop.source: shop.fixed + any_kind})
    assert grade(shop_task(lists, files=files), patch).attempt.outcome == "passed"
    assert grade(shop_task(files=files), patch).attempt.reason == "tampered"
