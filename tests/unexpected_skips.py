"""A pytest plugin that turns an unexpected skip into a failure. `.ci/run` switches it on.

A skipped test looks like a passed one, so a broken installation could turn tests off unnoticed.
A skip is expected only if its reason is listed here, and is true of the machine.
That is checked without the product, so a regression cannot pass itself off as a lesser machine.
An xfail counts as a skip.

`.ci/installed` loads this file without the `dev` extra, so it imports nothing but pytest.
"""

import functools
import os
import platform
import re
import site
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

SWITCH = "FAIL_ON_SKIP"
SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


def _fails(*command):
    try:
        return subprocess.run(command, capture_output=True).returncode != 0
    except FileNotFoundError:
        return True


def _lacks_shared_data():
    return not SHARED_DATA.is_dir()


@functools.cache
def _lacks_namespaces():
    return _fails("unshare", "--map-root-user", "--net", "true")


@functools.cache
def _cannot_mount():
    with tempfile.TemporaryDirectory() as folder:
        mount = ["mount", "-t", "tmpfs", "none", folder]
        return _fails("unshare", "--map-root-user", "--mount", *mount)


def _is_not_x86_64():
    return platform.machine() != "x86_64"


def _is_before_linux_6_15():
    major, minor = re.findall(r"\d+", os.uname().release)[:2]
    return (int(major), int(minor)) < (6, 15)


def _lacks_pip_outside_the_environment():
    folders = [*site.getsitepackages([sys.base_prefix]), "/usr/lib/python3/dist-packages"]
    return not any(Path(folder, "pip").is_dir() for folder in folders)


def _on_every_machine():
    return True


# By the reason that a test gives, whether this machine may skip it. What `.ci/run` installs
# (chromium, pdflatex, playwright, semgrep, transformers) must never be listed.
EXPECTED = {
    "the published samples and labels are not in ../shared/data": _lacks_shared_data,
    "this machine allows no network namespace": _lacks_namespaces,
    "this machine allows no private network": _lacks_namespaces,
    "this user cannot mount a disk of their own": _cannot_mount,
    "calls are restarted on x86-64 only": _is_not_x86_64,
    "this kernel tells only its parent how a process ended": _is_before_linux_6_15,
    "no other interpreter here has pip": _lacks_pip_outside_the_environment,
    # A known wrong label. Its xfail is strict, so the test runs, and fails once that is mended.
    "a stand-in has a `__reduce_ex__` of its own": _on_every_machine,
}


# Both hooks run in the process that makes the report, so they work under xdist too. They are the
# outermost wrappers, because pytest's own wrapper is what turns a failure into an xfail.
@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_if_unexpected((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _fail_if_unexpected((yield))


def _fail_if_unexpected(report):
    if not report.skipped:
        return report

    reason = _reason(report)
    if reason in EXPECTED and EXPECTED[reason]():
        return report

    report.outcome = "failed"
    report.longrepr = (
        f"unexpected skip: {reason}\n"
        "Give this machine what the test needs, or list the reason in tests/unexpected_skips.py."
    )
    # pytest does not count a failure that still has this attribute.
    vars(report).pop("wasxfail", None)
    return report


def _reason(report):
    if hasattr(report, "wasxfail"):
        return report.wasxfail.removeprefix("reason: ")
    _path, _line, message = report.longrepr
    return message.removeprefix("Skipped: ")
