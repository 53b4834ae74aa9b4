"""The fork server of the judges of cases, and what such a judge does with a request."""

import ast
import marshal
import math
import random
import socket
import sys
from collections.abc import Callable
from functools import lru_cache
from importlib.util import module_from_spec
from time import process_time
from types import CodeType, ModuleType
from typing import Any

import msgspec

from pytest_codebench import framing
from pytest_codebench.grading.candidate.entry import entry_of
from pytest_codebench.grading.candidate.loading import TextLoader
from pytest_codebench.grading.candidate.outcomes import headline
from pytest_codebench.grading.comparison import values_agree
from pytest_codebench.grading.judge.cases.protocol import (
    RAISES,
    RESULT,
    RETURNS_NONE,
    Answer,
    Question,
    Request,
    Rules,
    Wrong,
    shown,
)
from pytest_codebench.grading.judge.cases.results import value_of
from pytest_codebench.sandbox.inside.fork_server import ForkServer
from pytest_codebench.text import storable

# The worker holds each question to a time limit, so it is told this often that there is progress.
_PROGRESS_SECONDS = 0.1
_OPERATORS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
}
_NOT_GIVEN = object()

_decode_request = msgspec.msgpack.Decoder(Request).decode


class _TaskFault(Exception):
    """The checker or the reference fails on its own, before it has met a result."""


def start(server: ForkServer) -> None:
    """Become the fork server of judges. The sandbox's launcher calls this."""
    sys.dont_write_bytecode = True
    server.serve(_serve_worker)


def _serve_worker(channel: socket.socket) -> None:
    """The life of one judge. Once it has run a task's code, it is asked about that task only."""
    judge = None
    while message := framing.receive(channel)[0]:
        request = _decode_request(message)
        if judge is None or judge.rules != request.rules:
            judge = _Judge(request.rules)
        if request.is_new_program:
            judge.forget_checker()

        wrong = None
        told_at = process_time()
        for index, question in enumerate(request.questions):
            wrong = judge.judge(index, question)
            if wrong:
                break
            if process_time() - told_at > _PROGRESS_SECONDS:
                told_at = process_time()
                channel.sendall(framing.framed(Answer(is_final=False)))
        channel.sendall(framing.framed(Answer(wrong, cpu_seconds=process_time())))


class _Judge:
    """Judges results by one check's rules."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        sys.path[:0] = rules.folders
        self._check: Callable[[dict[str, Any], Any], Any] | None = None
        self._reference: ModuleType | None = None

    def forget_checker(self) -> None:
        """Its module is run afresh, so that no value in it has met an earlier program's result."""
        self._check = None

    def judge(self, index: int, question: Question) -> Wrong | None:
        """None if the result is right."""
        try:
            if question.assertion:
                wrong = _judge_assertion(question.assertion, _read(question))
            else:
                wrong = self._judge_case(question)
        except _TaskFault as fault:
            wrong = Wrong(0, "broken_task", str(fault))
        except MemoryError:
            wrong = Wrong(0, "memory", "its result is too large to compare")
        except Exception as error:
            wrong = Wrong(0, "unsupported", f"its result cannot be read: {headline(error)}")
        if wrong is None:
            return None
        texts = [text and storable(text) for text in (wrong.expected, wrong.actual)]
        return Wrong(index, wrong.reason, storable(wrong.message), *texts)

    def _judge_case(self, question: Question) -> Wrong | None:
        case = self._case(question)
        expected = case.get("expected" if question.is_call else "stdout", _NOT_GIVEN)
        reason, message, actual = "assertion", "", None
        if question.got is not None:
            got = _read(question)
            if self.rules.checker is None:
                if values_agree(got, expected, self.rules.tolerance):
                    return None
            else:
                message = self._objection(case, got)
                if not message:
                    return None
            actual = shown(got)
        return Wrong(
            0, reason, message, None if expected is _NOT_GIVEN else shown(expected), actual
        )

    def _case(self, question: Question) -> dict[str, Any]:
        """The row as a checker gets it, with its expected value."""
        case: dict[str, Any] = marshal.loads(question.row)
        if not question.is_call:
            return {"stdin": question.given.decode(), **case}
        if question.expected is not None:
            case["expected"] = value_of(question.expected)
        elif self.rules.reference is not None:
            case["expected"] = self._call_reference(marshal.loads(question.given))
        return {"args": marshal.loads(question.given), **case}

    def _objection(self, case: dict[str, Any], got: Any) -> str:
        """Why the checker does not accept a result. Empty if it does."""
        check = self._checker()
        try:
            verdict = check(case, got)
            if verdict:
                return ""
        except MemoryError:
            raise
        except BaseException as error:
            # A wrong result often has a shape that the checker did not think of.
            return f"{RAISES} {headline(error)}"
        return RETURNS_NONE if verdict is None else "checker.py does not accept it"

    def _checker(self) -> Callable[[dict[str, Any], Any], Any]:
        if self._check is None:
            path = f"{self.rules.folders[0]}/checker.py"
            module = sys.modules["checker"] = ModuleType("checker")
            module.__file__ = path
            random.seed(0)
            try:
                exec(_compiled(self.rules.checker, path, "exec"), vars(module))
            except BaseException as error:
                raise _TaskFault(f"checker.py cannot be imported: {headline(error)}") from None
            self._check = vars(module).get("check")
            if not callable(self._check):
                raise _TaskFault("checker.py must define check(case, got)")
        return self._check

    def _call_reference(self, arguments: list[Any]) -> Any:
        """For an expected value that was too large to store."""
        assert self.rules.reference is not None
        try:
            if self._reference is None:
                loader = TextLoader(self.rules.reference, f"{self.rules.folders[0]}/reference.py")
                module = sys.modules["solution"] = module_from_spec(loader.spec("solution"))
                loader.exec_module(module)
                self._reference = module
            return entry_of(self._reference, self.rules.called)(*arguments)
        except BaseException as error:
            raise _TaskFault(f"the reference raises {headline(error)}") from None


def _read(question: Question) -> Any:
    assert question.got is not None
    if question.is_call:
        return value_of(question.got)
    return question.got.decode(errors="surrogateescape")


def _judge_assertion(assertion: str, got: Any) -> Wrong | None:
    variables = {RESULT: got, "math": math}
    try:
        if eval(_compiled(assertion, "<assertion>", "eval"), variables):
            return None
    except MemoryError:
        raise
    except Exception as error:
        return Wrong(0, "exception", headline(error), actual=shown(got))

    wrong = Wrong(0, "assertion", actual=shown(got))
    tree = ast.parse(assertion, mode="eval").body
    if not isinstance(tree, ast.Compare):
        wrong.message = f"assert {ast.unparse(tree).replace(RESULT, shown(got))}"
        return wrong
    sides = [ast.unparse(side) for side in (tree.left, tree.comparators[0])]
    left, right = (shown(eval(side, variables)) for side in sides)
    wrong.message = f"assert {left} {_OPERATORS[type(tree.ops[0])]} {right}"
    if isinstance(tree.ops[0], ast.Eq | ast.Is) and RESULT in sides:
        wrong.expected = right if sides[0] == RESULT else left
    return wrong


@lru_cache(4096)
def _compiled(source: str, path: str, mode: str) -> CodeType:
    code: CodeType = compile(source, path, mode, dont_inherit=True)
    return code
