"""Follows a page as a reader would: in one folder, with one shell and one Python session."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from .pages import ROOT, Block, Command, commands_of
from .transcripts import first_false_line, typed_input

# Each command has a bash of its own, which hands its variables and its folder on to the next.
_SHELL = """
source "$STATE"
trap 'status=$?; { export -p; printf "cd %q\\n" "$PWD"; } >"$STATE"; exit $status' EXIT
set -o pipefail
"""
# Reads one block a line, and answers on the descriptor in its argument with whether that ran.
_PYTHON = """
import json, os, sys, traceback

requests, sys.stdin = sys.stdin, open(os.devnull)
answers = os.fdopen(int(sys.argv[1]), "w", buffering=1)
names = {"__name__": "__main__"}
for request in requests:
    folder, place, code = json.loads(request)
    os.chdir(folder)
    try:
        exec(compile(code, place, "exec"), names)
        print("ran", file=answers)
    except Exception:
        traceback.print_exc()
        print("raised", file=answers)
"""


class Reader:
    """Runs blocks, and raises `AssertionError` where one does not do what its page says."""

    def __init__(self, folder: Path, scratch: Path, environment: dict[str, str]):
        self._state = scratch / "state.sh"
        self._state.write_text("")
        self._log = scratch / "output.txt"
        self._environment = environment | {"STATE": str(self._state)}
        self._start = folder
        self._python = None
        self._last_output = ""
        self._closing = contextlib.ExitStack()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._closing.close()

    def follow(self, block: Block) -> None:
        """Write the block to its file, run it, or compare it with the last output."""
        if block.not_run:
            return
        if block.title:
            path = self._folder() / block.title
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.text)
        elif block.language in ("sh", "console"):
            for command in commands_of(block):
                self._run_command(command, block.place)
        elif block.language == "python":
            self._run_python(block)
        elif block.language == "output":
            self._compare(block.text.splitlines(), block.place)

    def _run_command(self, command: Command, place: str) -> None:
        if _is_left_to_ci(command.text, place):
            return
        status = self._bash(command.text, typed_input(command.shown))
        self._last_output = self._log.read_text()
        assert status == command.exits, (
            f"{place}: `{command.text}` exits with {status}, not {command.exits}. If it should, "
            f"end it with `# exits {status}`, or put `<!-- exits {status} -->` above a block that "
            f"it ends. It printed:\n{self._last_output}"
        )
        self._compare(command.shown, place)

    def _compare(self, shown: list[str], place: str) -> None:
        line = first_false_line(shown, self._last_output)
        assert line is None, (
            f"{place}: this line is not at its place in the output:\n{line}\n"
            f"The output is:\n{self._last_output}"
        )

    def _folder(self) -> Path:
        """The folder that the page's commands have moved to."""
        self._bash("pwd")
        return Path(self._log.read_text().removesuffix("\n"))

    def _bash(self, text: str, typed: str = "") -> int:
        process = self._open(["bash", "-c", _SHELL + text])
        process.communicate(typed)
        return process.returncode

    def _run_python(self, block: Block) -> None:
        request = [str(self._folder()), block.place, block.text]
        if self._python is None:
            ours, theirs = os.pipe()
            self._answers = self._closing.enter_context(os.fdopen(ours))
            words = [sys.executable, "-u", "-c", _PYTHON, str(theirs)]
            self._python = self._open(words, pass_fds=[theirs])
            os.close(theirs)
        self._log.write_text("")
        print(json.dumps(request), file=self._python.stdin, flush=True)
        answer = self._answers.readline()
        self._last_output = self._log.read_text()
        assert answer == "ran\n", f"{block.place}: the block fails:\n{self._last_output}"

    def _open(self, words: list[str], **more) -> subprocess.Popen:
        """Start a process that prints to the emptied log, and that ends with this reader."""
        self._log.write_text("")
        with self._log.open("a") as log:
            process = subprocess.Popen(
                words,
                cwd=self._start,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                text=True,
                start_new_session=True,
                **more,
            )
        self._closing.callback(_end, process)
        return process


def _end(process: subprocess.Popen) -> None:
    """Let a process finish by itself, and kill its group if it does not."""
    process.stdin.close()
    try:
        process.wait(timeout=10)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _is_left_to_ci(command: str, place: str) -> bool:
    """Whether it is `make` or `pip install`, which need the checkout and a package index.

    `.ci/run` runs those. This checks that it does run the same target, or install the same extras.
    """
    words = command.partition("#")[0].replace("'", "").split()
    script = (ROOT / ".ci/run").read_text()
    if words[:1] == ["make"]:
        lines = [line.removeprefix("nice -n 19 ").split()[:2] for line in script.splitlines()]
        assert words in lines, f"{place}: .ci/run does not run `{command}`"
        return True
    if words[:2] == ["pip", "install"]:
        assert "--editable '.[dev]'" in script
        installed = (".", ".[dev]", ".[openai]", ".[anthropic]", ".[openai,anthropic]", ".[ray]")
        assert len(words) == 3 and words[2] in installed, f"{place}: CI does not run `{command}`"
        return True
    return False
