"""In CI an unexpected skip fails the run."""

import shutil
from pathlib import Path

import pytest

from . import unexpected_skips

TESTS = Path(__file__).parent
SKIPS = """
    import pytest, unittest

    @pytest.mark.skip(reason="no")
    def test_marked(): pass

    def test_called(): pytest.skip("no")

    def test_import(): pytest.importorskip("not_installed")

    @pytest.mark.xfail
    def test_xfail(): assert 0

    @pytest.mark.xfail(run=False)
    def test_xfail_not_run(): pass

    def test_xfail_called(): pytest.xfail("no")

    class Case(unittest.TestCase):
        def test_unittest(self): self.skipTest("no")
    """
NEEDS_DATA = "def test_it(data): pass"
CLAIMS_TO_NEED_DATA = """
    import pytest
    def test_it(): pytest.skip("the published samples and labels are not in ../shared/data")
    """


@pytest.fixture
def run(pytester, monkeypatch):
    """Runs test files, given by name, in a checkout that has this suite's own `conftest.py`."""
    tests = pytester.path / "checkout" / "tests"
    tests.mkdir(parents=True)
    for name in "conftest.py", "unexpected_skips.py":
        shutil.copy(TESTS / name, tests)
    monkeypatch.setenv(unexpected_skips.SWITCH, "1")
    monkeypatch.chdir(tests.parent)

    def run(*options, **files):
        pytester.makepyfile(**{f"checkout/tests/{name}": text for name, text in files.items()})
        return pytester.runpytest_subprocess("--import-mode=importlib", "tests", *options)

    return run


@pytest.mark.parametrize("workers", ["-n0", "-n1"])
def test_every_kind_of_skip_fails(run, workers):
    whole_file = "import pytest\npytest.importorskip('not_installed')"
    options = [workers, "--continue-on-collection-errors"]
    result = run(*options, test_skips=SKIPS, test_file=whole_file, test_data=NEEDS_DATA)
    result.assert_outcomes(failed=5, errors=3, skipped=1)
    result.stdout.fnmatch_lines(["unexpected skip: could not import 'not_installed'*"])


def test_an_xfail_alone_fails_the_run(run):
    result = run(test_it="import pytest\n@pytest.mark.xfail\ndef test_it(): assert 0")
    assert result.ret == pytest.ExitCode.TESTS_FAILED


def test_a_listed_reason_must_be_true_of_the_machine(run, pytester):
    (pytester.path / "shared" / "data").mkdir(parents=True)
    run(test_it=CLAIMS_TO_NEED_DATA).assert_outcomes(failed=1)


def test_a_developers_run_still_skips(run, monkeypatch):
    monkeypatch.delenv(unexpected_skips.SWITCH)
    run(test_skips=SKIPS).assert_outcomes(skipped=4, xfailed=3)


def test_ci_switches_the_rule_on():
    assert f"export {unexpected_skips.SWITCH}=1\n" in (TESTS.parent / ".ci" / "run").read_text()


@pytest.mark.parametrize("reason", unexpected_skips.EXPECTED)
def test_each_listed_reason_is_given_by_a_test(reason):
    files = [TESTS / "conftest.py", *TESTS.glob("*/**/*.py")]
    assert any(reason in path.read_text(errors="replace") for path in files)
