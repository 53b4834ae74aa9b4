"""Collect a test file into a pytest that is already configured, and leave no trace of it."""

import ast
import marshal
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import pytest
from _pytest.assertion import rewrite

from pytest_codebench.grading.judge.protocol import Request
from pytest_codebench.grading.judge.recorder import Recorder


class _Module(pytest.Module):
    """Runs the compiled file afresh, so that no value in it has met an earlier candidate."""

    code: CodeType

    def _getobj(self) -> ModuleType:
        __tracebackhide__ = True
        module = sys.modules[self.path.stem] = ModuleType(self.path.stem)
        module.__file__ = str(self.path)
        exec(self.code, vars(module))
        return module


class _Quiet:
    """Keeps the writer that assertions are formatted with, and prints nothing."""

    def __init__(self, writer: object) -> None:
        self._tw = writer


class WarmSession:
    def __init__(self, session: pytest.Session) -> None:
        self._session = session
        writer, plugins = session.config.get_terminal_writer(), session.config.pluginmanager
        plugins.unregister(name="terminalreporter")
        plugins.register(_Quiet(writer), "terminalreporter")
        self._fixtures = {
            name: value
            for name, value in vars(session._fixturemanager).items()
            if isinstance(value, dict | set)
        }
        self._lasting = list(_definitions(self._fixtures))

    @property
    def is_at_rest(self) -> bool:
        """Whether no fixture has kept anything."""
        kept = (fixture.cached_result or fixture._finalizers for fixture in self._lasting)
        return not self._session._setupstate.stack and not any(kept)

    def run(self, request: Request, recorder: Recorder) -> bytes | None:
        """Returns the compiled file, if this run had to make it."""
        session = self._session
        vars(session._fixturemanager).update({k: _copied(v) for k, v in self._fixtures.items()})
        session.config._tmp_path_factory._basetemp = None  # type: ignore[attr-defined]
        (name,) = request.targets
        path, compiled = Path(request.folder, name), None
        try:
            module = _Module.from_parent(session, path=path, nodeid=name)
            if request.compiled is None:
                compiled = marshal.dumps(_compile(path, session.config))
            module.code = marshal.loads(request.compiled or compiled or b"")
            items = list(_items(module))
            recorder.run(items)
            # A run that stopped early has fixtures left to finish.
            session._setupstate.teardown_exact(None)
        except BaseException as error:
            recorder.fail(name, error)
        finally:
            sys.modules.pop(path.stem, None)
        return compiled


def _compile(path: Path, config: pytest.Config) -> CodeType:
    source = path.read_bytes()
    tree = ast.parse(source, str(path))
    # Looked up now, since the guard of a shared check wraps it.
    rewrite.rewrite_asserts(tree, source, str(path), config)
    return compile(tree, str(path), "exec", dont_inherit=True)


def _items(collector: pytest.Collector) -> Iterator[pytest.Item]:
    __tracebackhide__ = True
    for node in collector.collect():
        if isinstance(node, pytest.Item):
            yield node
        else:
            yield from _items(node)


def _definitions(value: Any) -> Iterator[Any]:
    if isinstance(value, pytest.FixtureDef):
        yield value
    elif type(value) in (dict, list):
        for inner in value.values() if type(value) is dict else value:
            yield from _definitions(inner)


def _copied(value: Any) -> Any:
    if type(value) is dict:
        return {key: _copied(inner) for key, inner in value.items()}
    return value.copy() if type(value) in (list, set) else value
