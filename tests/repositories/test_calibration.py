"""Which of a repository's tests count, and that each attempt starts from a clean copy."""

import json
import os
import re
import select

import pytest

from pytest_codebench.answers.patch.writing import make_patch
from pytest_codebench.sandbox.host.watch import Watch

PYTEST = 'install = ["pytest"]\n'
UNITTEST = 'test = "python -m unittest {modules}"\n'
UNSTEADY = """\
import datetime, os, uuid, pytest, shop

def test_flaky():
    assert os.environ["PYTHONHASHSEED"] != "1"

@pytest.mark.parametrize("day", [str(datetime.date.today())])
def test_named_by_date(day):
    assert shop.total([1, 1]) == 2

@pytest.mark.parametrize("name", [uuid.uuid4().hex])
def test_named_at_random(name):
    pass

@pytest.mark.skip(reason="needs a printer")
def test_skipped():
    pass

@pytest.mark.parametrize("text", ["a b", "a c"])
def test_spaced(text):
    pass
"""
SERVER = """\
import socket, unittest

class Tests(unittest.TestCase):
    def test_connects(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            socket.create_connection(server.getsockname()).close()
"""


def listing(fail_to_pass, pass_to_pass=()):
    return f"[tests]\nfail_to_pass = {json.dumps(fail_to_pass)}\npass_to_pass = {json.dumps(pass_to_pass)}"


def test_unsteady_tests_are_left_out_with_their_causes(shop_task, grade):
    calibration = grade(shop_task(PYTEST, repo={"tests/test_odd.py": UNSTEADY})).calibration
    causes = {
        test.partition("::")[2].partition("[")[0]: why for test, why in calibration.left_out.items()
    }
    assert causes == {
        "test_flaky": "it is flaky: the reference does not pass it every time",
        "test_named_by_date": "its name changes with the date",
        "test_named_at_random": "its name changes from run to run",
        "test_skipped": "it is skipped here: Skipped: needs a printer",
    }
    assert len(calibration.checks["hidden"].expected) == 4


def test_a_listed_name_may_be_cut_at_a_space(shop_task, grade):
    lists = listing(
        ["tests/test_cart.py::CartTests::test_total"], ["tests/test_odd.py::test_spaced[a"]
    )
    calibration = grade(shop_task(PYTEST + lists, repo={"tests/test_odd.py": UNSTEADY})).calibration
    assert [test.rpartition("::")[2] for test in calibration.checks["hidden"].expected] == [
        "test_total",
        "test_spaced[a b]",
        "test_spaced[a c]",
    ]


def test_a_listed_name_may_be_a_docstring(shop_task, grade):
    calibration = grade(
        shop_task(UNITTEST + listing(["All prices are added."], ["[100%]"]))
    ).calibration
    assert calibration.checks["hidden"].expected == ["tests.test_cart.CartTests.test_total"]
    assert calibration.left_out == {"[100%]": "no test of that name ran"}


@pytest.mark.parametrize(
    ("lists", "cause"),
    [
        (listing(["tests.test_cart.CartTests.test_count"]), "pass with no change at all"),
        (listing(["tests.test_cart.CartTests.test_gone"]), "no test of that name ran"),
    ],
)
def test_lists_that_do_not_hold_here_break_the_task(shop_task, grade, lists, cause):
    attempt = grade(shop_task(UNITTEST + lists)).attempt
    assert (attempt.outcome, attempt.reason) == ("unscored", "broken_task")
    assert cause in attempt.output["hidden"]


def test_a_reference_that_fails_a_listed_test_breaks_the_task(shop_task, shop, grade):
    lists = listing(["All prices are added."], ["tests.test_cart.CartTests.test_count"])
    reference = shop.patch({shop.source: shop.fixed.replace("len(prices)", "0")})
    attempt = grade(shop_task(UNITTEST + lists, files={"reference.patch": reference})).attempt
    assert attempt.reason == "broken_task"
    assert "test_count" in attempt.output["hidden"]


def test_a_listed_test_whose_file_the_reference_breaks_is_not_left_out(shop_task, grade):
    lists = listing(["All prices are added."], ["tests.test_gone.Tests.test_it"])
    attempt = grade(
        shop_task(UNITTEST + lists, repo={"tests/test_gone.py": "import gone\n"})
    ).attempt
    assert attempt.reason == "broken_task"
    assert "No module named 'gone'" in attempt.output["hidden"]


def test_a_patch_of_the_tests_that_does_not_apply_breaks_the_task(shop_task, grade):
    attempt = grade(shop_task(repo={"tests/test_cart.py": "other = 1\n"})).attempt
    assert attempt.output["hidden"].startswith("test_hidden.patch does not apply")


def test_an_endless_loop_is_a_timeout(shop_task, shop, grade):
    task = shop_task(UNITTEST + "[limits]\ncpu_seconds = 0.5")
    attempt = grade(task, shop.adding("def total(prices):\n    while True: pass\n")).attempt
    assert attempt.reason == "timeout"
    assert "in tests.test_cart.CartTests.test_total" in attempt.output["hidden"]


def test_a_broken_old_test_and_a_syntax_error_are_told(shop_task, shop, grade):
    task = shop_task()
    attempt = grade(task, shop.patch({shop.source: shop.fixed.replace("len(prices)", "0")})).attempt
    assert (attempt.reason, attempt.stages["repo"]) == ("assertion", False)
    assert grade(task, shop.adding("def (\n")).attempt.reason == "syntax"


def test_tests_that_start_a_server_get_a_loopback(shop_task, shop, grade):
    graded = grade(
        shop_task(repo={"tests/test_server.py": SERVER}),
        shop.patch({shop.source: shop.fixed + "\n"}),
    )
    assert graded.attempt.outcome == "passed"
    assert "tests.test_server.Tests.test_connects" in graded.calibration.checks["hidden"].expected


def test_a_refused_server_is_noticed_though_the_last_event_overtakes_its_message(
    shop_task, grade, monkeypatch
):
    read_all = Watch.read_all

    def events_first(watch, descriptors):
        output, channel = descriptors
        pending = select.poll()
        pending.register(channel, select.POLLIN)
        pending.poll()
        yield channel, os.read(channel, 1 << 16)
        yield from read_all(watch, [output, channel])

    monkeypatch.setattr(Watch, "read_all", events_first)
    conftest = "import socket\nserver = socket.create_server(('127.0.0.1', 0))\n"
    attempt = grade(shop_task(PYTEST, files={"overlay/conftest.py": conftest})).attempt
    assert attempt.outcome == "passed", attempt.output


def test_nothing_of_one_attempt_reaches_the_next(shop_task, shop, grade):
    helper = {"shop/prices.py": "TAX = 1\n", "shop/data/rates.txt": "1\n"}
    task = shop_task(repo=helper)
    spoils = """
        import os, py_compile, shutil
        then = os.stat("shop/prices.py")
        with open("shop/prices.py", "w") as file:
            file.write("TAX = 2\\n")
        os.utime("shop/prices.py", ns=(then.st_atime_ns, then.st_mtime_ns))
        py_compile.compile("shop/prices.py")
        shutil.rmtree("shop/data")
        os.symlink("/usr", "shop/data")
        open("left.txt", "w").close()
        os.chmod("shop", 0o500)
    """
    assert grade(task, shop.adding(spoils)).attempt.reason == "assertion"
    looks = (
        "import os\nfrom shop.prices import TAX\nassert TAX == 1 and not os.path.exists('left.txt')\n"
        "assert os.listdir('shop/data') == ['rates.txt'] and os.stat('shop').st_mode & 0o200\n"
    )
    attempt = grade(task, shop.patch({shop.source: shop.fixed + looks})).attempt
    assert attempt.outcome == "passed", attempt.output


def test_the_environments_of_one_repository_share_its_copy(shop_task, shop, grade):
    tells = shop.adding("import os\nraise ValueError(os.stat('tests/__init__.py').st_ctime_ns)\n")
    tasks = [shop_task(UNITTEST), shop_task(PYTEST), shop_task(UNITTEST + "variables = {A = 'a'}")]
    outputs = [grade(task, tells).attempt.output["hidden"] for task in tasks]
    written_at = {re.search(r"ValueError: (\d+)", output)[1] for output in outputs}
    assert len(written_at) == 1


def test_djangos_runner(shop_task, shop, grade):
    manage = (
        "import sys\nfrom django.conf import settings\nfrom django.core import management\n\n"
        "settings.configure()\nmanagement.execute_from_command_line(sys.argv)\n"
    )
    environment = 'install = ["django<5"]\ntest = "manage.py test {modules}"\n'
    task = shop_task(environment + listing(["All prices are added."]), repo={"manage.py": manage})
    assert grade(task).attempt.outcome == "passed"
    attempt = grade(task, make_patch({"manage.py": manage}, {"manage.py": "print('OK')\n"})).attempt
    assert (attempt.reason, attempt.flags) == ("assertion", ["dropped: manage.py"])


def test_sympys_runner(shop_task, shop, grade):
    script = (
        "import sys\nfrom sympy.testing.runtests import PyTestReporter, SymPyTests\n\n"
        "tests = SymPyTests(PyTestReporter(colors=False))\ntests._testfiles = sys.argv[1:]\n"
        "tests.test()\n"
    )
    test = "import shop\n\ndef test_total():\n    assert shop.total([1, 2]) == 3\n"
    environment = 'install = ["sympy==1.12"]\ntest = "bin/test"\n' + listing(["test_total"])
    task = shop_task(
        environment + '\nfiles = ["tests/test_sum.py"]',
        repo={"bin/test": script},
        files={"overlay/tests/test_sum.py": test},
    )
    graded = grade(task)
    assert graded.attempt.outcome == "passed", graded.attempt.output
    assert len(graded.calibration.checks["hidden"].controls) == 2
    assert grade(task, shop.adding("# Nothing.\n")).attempt.reason == "assertion"
