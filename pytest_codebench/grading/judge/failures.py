"""Say why a test failed, in words that are the same on every run and every machine."""

import linecache
import re
import traceback
from contextlib import suppress

import pytest

from pytest_codebench.bridge.peer import Peer
from pytest_codebench.bridge.wire import Broken
from pytest_codebench.grading.judge.protocol import Request, Result
from pytest_codebench.text import shorten, storable

_MESSAGE_CHARS, _VALUE_CHARS, _FRAMES = 4000, 2000, 6
_ADDRESS = re.compile(r"(?<= at )0x[0-9a-f]{6,}|(?<= id=')[0-9]{9,}")
_EXAMPLE = re.compile(
    r"(?:Falsifying|Failing) (?:explicit )?(?:example|test case): *(?:\w+\((.*)\))?", re.DOTALL
)
_FIXTURE = re.compile(r"(?:solution|reference|self|tmp_path\w*)=")
_COMMENT = re.compile(r",\s+# (?:or any other|The test).*")


class Explainer:
    def __init__(self, request: Request, peer: Peer | None) -> None:
        self._request = request
        self._peer = peer
        self._code = request.program.roots[0]
        # The two sides of the last `==` that failed.
        self.compared: tuple[str, str] | None = None
        # pytest does not tidy up after an exception that is no `Exception`.
        self.saw_disorder = False

    def explain(self, name: str, error: BaseException) -> Result:
        # pytest wraps what goes wrong while it imports a file.
        while isinstance(error, pytest.Collector.CollectError) and error.__cause__:
            error = error.__cause__
        self.saw_disorder |= not isinstance(error, Exception | pytest.fail.Exception)
        if self._peer and self._peer.fault:
            error = self._peer.fault
        place = self._peer.codec.places.get(id(error), "") if self._peer else ""
        notes = [note for note in vars(error).get("__notes__", ()) if type(note) is str]
        said = "\n".join([_headline(error), *notes])
        quoted = "".join(f"E   {line}\n" for line in shorten(said, _MESSAGE_CHARS).splitlines())
        message = self.clean(self._frames(error) + place[:_VALUE_CHARS] + quoted).rstrip()
        result = Result(name, "failed", self._reason(error, place), message)
        if example := _counterexample(notes):
            result.counterexample = self.clean(shorten(example, _VALUE_CHARS))
            sides = self._sides(error, place)
            result.actual, result.expected = (
                s and self.clean(shorten(s, _VALUE_CHARS)) for s in sides
            )
        return result

    def _sides(self, error: BaseException, place: str) -> tuple[str | None, str | None]:
        own = vars(error)
        if type(error).__module__ != "solution" and {"actual", "expected"} <= own.keys():
            return str(own["actual"]), str(own["expected"])
        if place or not isinstance(error, AssertionError):
            return f"raises {_headline(error)}", None
        return self.compared or (None, None)

    def _reason(self, error: BaseException, place: str) -> str:
        if isinstance(error, Broken):
            return error.reason
        if isinstance(error, MemoryError):
            return "memory"
        if isinstance(error, SyntaxError) and str(error.filename).startswith(self._code):
            return "syntax"
        if place or not isinstance(error, AssertionError | pytest.fail.Exception):
            return "exception"
        *_, (last, _) = traceback.walk_tb(error.__traceback__)
        in_solution = last.f_code.co_filename == f"{self._code}/solution.py"
        return "exception" if in_solution else "assertion"

    def _frames(self, error: BaseException) -> str:
        shown = []
        for frame, number in traceback.walk_tb(error.__traceback__):
            path = frame.f_code.co_filename
            if path.startswith((self._request.top, self._code)):
                shown.append((path, number, frame.f_code.co_name))
        text = ""
        for path, number, function in shown[:2] + shown[2:][2 - _FRAMES :]:
            # What is shown of a public test goes to the model, so never a line of the reference.
            is_test = path.startswith(self._request.top) and not path.endswith("/reference.py")
            line = linecache.getline(path, number).strip() if is_test else ""
            text += f"{path}:{number}: in {function}\n" + (line and f"    {shorten(line, 400)}\n")
        return text

    def clean(self, text: str) -> str:
        cell = self._request.top.rsplit("/", 2)[0]
        for folder in self._request.folder, self._request.top, self._code:
            text = text.replace(f"{folder}/", "")
        return storable(_ADDRESS.sub("...", text.replace(cell, "<scratch>")))


def _headline(error: BaseException) -> str:
    text = "<its message cannot be read>"
    with suppress(BaseException):
        text = str(error)
    if isinstance(error, pytest.FixtureLookupError):
        text = f"there is no fixture {error.argname!r}"
    if isinstance(error, Broken) or (type(error) is AssertionError and text.startswith("assert ")):
        return text
    return f"{type(error).__name__}: {text}".removesuffix(": ")


def _counterexample(notes: list[str]) -> str | None:
    for index, note in enumerate(notes):
        if not (found := _EXAMPLE.match(note)):
            continue
        rest = [note[found.end() :].strip(), *notes[index + 1 :]]
        arguments = re.split(r"\n    (?=\w+=)", _COMMENT.sub(",", found[1] or ""))
        kept = [a.strip().removesuffix(",") for a in arguments if not _FIXTURE.match(a)]
        drawn = ", ".join(re.sub(r"\n\s+", " ", argument) for argument in kept if argument)
        return "\n".join(filter(None, [drawn, *rest]))
    return None
