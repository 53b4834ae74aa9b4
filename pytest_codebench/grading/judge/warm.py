"""Run a test file in a pytest that is already configured, and leave no trace of it.

To configure pytest takes many times longer than a small check does. So the fork server does that
once, and each judge inherits the session. A judge may run many checks in it, one after another.
"""

import ast
import marshal
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import pytest

from pytest_codebench.grading.judge.plain_tests import PlainTest, plain_tests
from pytest_codebench.grading.judge.protocol import Request
from pytest_codebench.grading.judge.pytest_internals import rewrite
from pytest_codebench.grading.judge.recorder import Recorder
from pytest_codebench.private_interfaces import InterfaceGone, relying_on, require


class WarmSession:
    """A pytest session that can be put back as it was. It is made in the judges' fork server."""

    def __init__(self, session: pytest.Session) -> None:
        self._session = session
        _silence_terminal(session.config)
        # Collection adds a file's fixtures to these tables, so each check gets a copy of them.
        self._fixture_tables = {
            name: value
            for name, value in vars(session._fixturemanager).items()
            if isinstance(value, dict | set)
        }
        # The fixtures that every check shares: pytest's own, and the recorder's.
        self._shared_fixtures = list(_fixtures_in(self._fixture_tables))
        if not self._shared_fixtures:
            raise InterfaceGone("pytest", "the tables of `Session._fixturemanager` have gone")
        require("pytest", self._shared_fixtures[0], "cached_result", "_finalizers")

    @property
    def is_at_rest(self) -> bool:
        """Whether every fixture has been torn down, so that the next check inherits nothing."""
        if self._session._setupstate.stack:
            return False
        return not any(each.cached_result or each._finalizers for each in self._shared_fixtures)

    def run(self, request: Request, recorder: Recorder) -> bytes | None:
        """Run the request's one test file. Returns it compiled, unless the request had it so."""
        self._reset()
        session = self._session
        (name,) = request.targets
        path = Path(request.folder, name)
        newly_compiled = None
        try:
            module = _Module.from_parent(session, path=path, nodeid=name)
            compiled = request.compiled
            if compiled is None:
                compiled = newly_compiled = marshal.dumps(_compile(path, session.config))
            module.code = marshal.loads(compiled)
            if tests := _plain_tests(module, request):
                recorder.run_plain(tests, module)
            else:
                recorder.run(list(_items(module)))
            # A run that stopped early has fixtures left to finish.
            session._setupstate.teardown_exact(None)
        except BaseException as error:
            recorder.fail(name, error)
        finally:
            sys.modules.pop(path.stem, None)
        return newly_compiled

    def _reset(self) -> None:
        """Forget the last check's fixtures, and its temporary folder, which has been removed."""
        vars(self._session._fixturemanager).update(_copied(self._fixture_tables))
        folders = self._session.config._tmp_path_factory  # type: ignore[attr-defined]
        folders._basetemp = None
        # Newer versions of pytest count the folders of each name, and a message may show the count.
        vars(folders).get("_next_number", {}).clear()


class _Module(pytest.Module):
    """Runs the compiled file afresh, so that no value in it has met an earlier candidate."""

    code: CodeType

    def _getobj(self) -> ModuleType:
        __tracebackhide__ = True
        module = sys.modules[self.path.stem] = ModuleType(self.path.stem)
        module.__file__ = str(self.path)
        exec(self.code, vars(module))
        return module


class _SilentReporter:
    """Stands in for pytest's terminal reporter, whose writer formats failed assertions."""

    def __init__(self, writer: object) -> None:
        self._tw = writer


def _silence_terminal(config: pytest.Config) -> None:
    """Remove the terminal reporter, which would print and keep every test's report."""
    writer = config.get_terminal_writer()
    config.pluginmanager.unregister(name="terminalreporter")
    config.pluginmanager.register(_SilentReporter(writer), "terminalreporter")
    with relying_on("pytest"):
        config.get_terminal_writer()


def _compile(path: Path, config: pytest.Config) -> CodeType:
    """Compile a test file as pytest would, with its assertions rewritten."""
    source = path.read_bytes()
    tree = ast.parse(source, str(path))
    # Looked up for each call, since the guard of a shared check replaces it.
    rewrite.rewrite_asserts(tree, source, str(path), config)
    return compile(tree, str(path), "exec", dont_inherit=True)


def _plain_tests(module: _Module, request: Request) -> list[PlainTest] | None:
    """The tests, if they can do without being collected. The reference's always are collected."""
    __tracebackhide__ = True
    # The guard of a shared check works on items.
    if not request.split or request.expected is None:
        return None
    # A test that reads the environment could see that `PYTEST_CURRENT_TEST` names another. Tests
    # that patch libraries may count on all that pytest does between them.
    if request.profile and not {"environment", "patches"}.isdisjoint(request.profile.facets):
        return None
    return plain_tests(module.obj, module.nodeid, request.expected)


def _items(collector: pytest.Collector) -> Iterator[pytest.Item]:
    __tracebackhide__ = True
    for node in collector.collect():
        if isinstance(node, pytest.Item):
            yield node
        else:
            yield from _items(node)


def _fixtures_in(table: Any) -> Iterator[Any]:
    """The fixtures' definitions in nested dictionaries and lists."""
    if isinstance(table, pytest.FixtureDef):
        yield table
    elif type(table) is dict:
        yield from _fixtures_in(list(table.values()))
    elif type(table) is list:
        for inner in table:
            yield from _fixtures_in(inner)


def _copied(table: Any) -> Any:
    """A copy of nested dictionaries and of the lists and sets in them, with the same items."""
    if type(table) is dict:
        return {key: _copied(inner) for key, inner in table.items()}
    if type(table) in (list, set):
        return table.copy()
    return table
