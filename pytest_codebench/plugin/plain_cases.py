"""With no model named, each row of a task's case file is an item, run on the task's reference.

A call is made in pytest's own process, so that `--pdb` and `--cov` work. A standard input goes to a
subprocess. Results are converted and compared by the grader's own code.
"""

import __future__

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import pytest

from pytest_codebench.answers.program import SOLUTION, with_prelude
from pytest_codebench.grading.candidate.entry import entry_of
from pytest_codebench.grading.candidate.outcomes import Encoder
from pytest_codebench.grading.comparison import outputs_agree, values_agree
from pytest_codebench.grading.judge.cases.protocol import shown
from pytest_codebench.grading.judge.cases.results import value_of
from pytest_codebench.suite.cases import Case
from pytest_codebench.suite.names import CHECKER
from pytest_codebench.suite.task import Task
from pytest_codebench.text import printable

# As in the sandbox.
_SCRIPT_VARIABLES = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "TZ": "UTC"}


class CaseFileCollector(pytest.File):
    """One of a task's case files. Its rows share one import of the reference, as when graded."""

    # Gives the task, or raises `CollectError`.
    load_task: Callable[[], Task]

    @cached_property
    def task(self) -> Task:
        return self.load_task()

    def collect(self) -> Iterator["CaseItem"]:
        # A file of this name that a task's pytest files read is their data, and has no items.
        for case_file in self.task.case_files.values():
            if case_file.name != self.path.name:
                continue
            for case in case_file.cases():
                item = CaseItem.from_parent(self, name=case.name, case=case, file=self)
                if self.task.reference is None:
                    item.add_marker(pytest.mark.skip(reason="the task has no reference.py"))
                yield item

    @cached_property
    def reference(self) -> ModuleType:
        return self._import("solution", "reference.py", self.task.config.prelude)

    @cached_property
    def checker(self) -> ModuleType | None:
        if CHECKER not in self.task.files:
            return None
        return self._import("checker", CHECKER, prelude="")

    def _import(self, name: str, file: str, prelude: str) -> ModuleType:
        """The prelude is compiled apart, so that a debugger's line numbers are the file's."""
        path = str(self.path.with_name(file))
        above = compile(prelude, "<prelude>", "exec", dont_inherit=True)
        flags = above.co_flags & __future__.annotations.compiler_flag
        code = compile(self.task.text(file) or "", path, "exec", flags, dont_inherit=True)

        module = ModuleType(name)
        module.__file__ = path
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, name, module)
            exec(above, vars(module))
            exec(code, vars(module))
        return module


class CaseItem(pytest.Item):
    """One row. It passes if the reference gives the row's answer."""

    def __init__(self, *, case: Case, file: CaseFileCollector, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._case = case
        self._file = file
        self._task = file.task

    def reportinfo(self) -> tuple[Path, int, str]:
        # pytest counts lines from 0.
        return self.path, self._case.line - 1, self.name

    def runtest(self) -> None:
        # The reference may change its arguments, and the checker its case.
        row = deepcopy(self._case.row)
        if self._case.is_call:
            key, outcome = "expected", self._call()
            got = value_of(outcome)
            if self._task.config.expected_from_reference:
                row[key] = value_of(outcome)
        else:
            key, got = "stdout", self._run_script()

        lines = [f"got:      {shown(got)}"]
        if key in row:
            lines.insert(0, f"expected: {shown(row[key])}")

        agree = values_agree if self._case.is_call else outputs_agree
        if self._file.checker is not None:
            if not self._file.checker.check(row, got):
                self._fail(*lines, f"{CHECKER} does not accept it")
        elif not agree(got, row[key], self._task.config.tolerance):
            self._fail(*lines)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """Start the traceback in the task's own code, if it gets there."""
        for path in __file__, self.path.with_name("reference.py"), self.path.with_name(CHECKER):
            excinfo.traceback = excinfo.traceback.cut(path=path)
        return super().repr_failure(excinfo, style)

    def _call(self) -> bytes:
        """The reference's result, in the form in which a candidate sends it to the judge."""
        encoder = Encoder(converts=True, lists_items=CHECKER in self._task.files)
        module = self._file.reference
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(sys.modules, "solution", module)
            function = entry_of(module, self._task.called or "")
            return encoder.encode(function(*deepcopy(self._case.row["args"])))

    def _run_script(self) -> str:
        """What the reference prints. Its standard error goes to pytest's capture."""
        task, row = self._task, self._case.row
        most_bytes = max(task.config.limits.output_mb << 20, 2 * len(row.get("stdout", "")))
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as stdin:
            program = with_prelude(task.config.prelude, task.reference or "")
            Path(folder, SOLUTION).write_text(program, encoding="utf-8")
            # A file and not a pipe, as when graded: programs ask for its size.
            stdin.write(row["stdin"].encode())
            stdin.seek(0)
            with subprocess.Popen(
                [sys.executable, SOLUTION],
                cwd=folder,
                env=os.environ | _SCRIPT_VARIABLES,
                stdin=stdin,
                stdout=subprocess.PIPE,
            ) as process:
                assert process.stdout
                try:
                    printed = process.stdout.read(most_bytes + 1)
                    if len(printed) > most_bytes:
                        self._fail("the reference prints more than the task's output_mb")
                    status = process.wait()
                finally:
                    # The time limit arrives as an exception.
                    process.kill()
        if status != 0:
            self._fail(f"the reference exited with status {status}")
        return printed.decode(errors="surrogateescape")

    def _fail(self, *lines: str) -> NoReturn:
        row = self._case.row
        if self._case.is_call:
            given = f"{self._task.called}({', '.join(map(shown, row['args']))})"
        else:
            given = f"the standard input is {shown(row['stdin'])}"
        heading = f"{self.path.name}:{self._case.line}: {given}"
        pytest.fail(printable("\n".join([heading, *lines])), pytrace=False)
