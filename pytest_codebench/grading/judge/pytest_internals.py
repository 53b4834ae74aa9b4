"""The private parts of pytest that the judge uses, and a check that they are all there.

The judges' fork server runs the check once, before it has seen any test or candidate. So a pytest
that has changed stops the sandbox from starting, and can give no attempt a wrong label.
"""

import pytest

from pytest_codebench.private_interfaces import InterfaceGone, relying_on, require

with relying_on("pytest"):
    from _pytest._io.saferepr import saferepr
    from _pytest.assertion import rewrite

__all__ = ["check_pytest", "rewrite", "saferepr"]


class _EmptyCollector(pytest.Collector):
    def collect(self) -> list[pytest.Item]:
        return []


def check_pytest(session: pytest.Session) -> None:
    """Raise `InterfaceGone` unless a configured pytest has all that the judge needs."""
    # `warm` imports test files itself, and resets the session between checks.
    require("pytest", pytest.Module, "_getobj")
    require("pytest", session, "_fixturemanager", "_setupstate.stack", "_setupstate.teardown_exact")
    require("pytest", session.config, "_tmp_path_factory._basetemp")

    # The guard of a shared check plants its controls by replacing this function, so pytest must
    # look it up by name for each file.
    require("pytest", rewrite, "rewrite_asserts", "_rewrite_test")
    if "rewrite_asserts" not in rewrite._rewrite_test.__code__.co_names:
        raise InterfaceGone("pytest", "`_rewrite_test` does not call `rewrite_asserts`")

    with relying_on("pytest"):
        test = pytest.Function.from_parent(session, name="test", callobj=lambda: None)
        collector = _EmptyCollector.from_parent(session, name="collector")
        report = session.config.hook.pytest_make_collect_report(collector=collector)
    # `awaiting` calls an `async def` test itself.
    require("pytest", test, "_fixtureinfo.argnames", "funcargs")
    # `cold` explains why a file was not collected, and accepts the reserved option `-n`.
    require("pytest", report, "call.excinfo")
    require("pytest", pytest.OptionGroup, "_addoption")
    # `cold` sends pytest's own report nowhere.
    require("pytest", session.config.get_terminal_writer(), "_file")

    # The bridge knows a test's patches by the module that makes them.
    if pytest.MonkeyPatch.setattr.__module__ != "_pytest.monkeypatch":
        raise InterfaceGone("pytest", "`MonkeyPatch` has left `_pytest.monkeypatch`")
