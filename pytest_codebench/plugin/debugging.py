"""pytest's `--pdb`, `--trace` and `-l`, for attempts. `run/debugging.py` does the work."""

from contextlib import suppress

import pytest

from pytest_codebench.plugin.items import AttemptItem
from pytest_codebench.records import Attempt
from pytest_codebench.run.debugging import Reruns, failed_checks

# Each costs a second run, and many projects have `-l` among their `addopts`.
_MOST_WITH_LOCALS = 20
_MOST_LOCALS_CHARS = 20_000
_NO_FRAME = "No frame of the program or of a test is left to show. Use --pdb or --trace."
_QUIT = ("q", "quit", "exit")


class Debugging:
    """The controller has one, and shows it each attempt as that is reported."""

    def __init__(
        self, config: pytest.Config, terminal: pytest.TerminalReporter | None, reruns: Reruns
    ) -> None:
        self._config = config
        self._terminal = terminal
        self._reruns = reruns
        self._stops_at_failures = config.getoption("usepdb", default=False)
        self._stops_at_start = config.getoption("trace", default=False)
        has_tracebacks = config.getoption("tbstyle", default="no") not in ("no", "line")
        self._shows_locals = has_tracebacks and config.getoption("showlocals", default=False)
        self._locals_left = _MOST_WITH_LOCALS

    @property
    def is_interactive(self) -> bool:
        return bool(self._stops_at_failures or self._stops_at_start)

    def locals_of(self, item: AttemptItem, attempt: Attempt) -> str | None:
        """Under `-l`, the variables of each frame of the attempt's first failure."""
        # To run a program that hangs once more would cost its whole limit again.
        if not self._shows_locals or not failed_checks(attempt) or attempt.reason == "timeout":
            return None
        if not self._locals_left:
            return f"They are shown for the first {_MOST_WITH_LOCALS} failures of a run."
        if not (attempt.code or attempt.patch):
            return None
        self._locals_left -= 1
        transcript = _Transcript()
        self._reruns.debug(item.planned.task, attempt, "locals", transcript)
        return transcript.text or _NO_FRAME

    def interact(self, item: AttemptItem, attempt: Attempt, account: str) -> None:
        """Under `--pdb` or `--trace`, print the `account` of the attempt and open the debugger."""
        terminal = self._terminal
        is_wanted = self._stops_at_start or (self._stops_at_failures and failed_checks(attempt))
        if terminal is None or not is_wanted:
            return
        if capture := self._config.pluginmanager.get_plugin("capturemanager"):
            capture.suspend_global_capture(in_=True)
        terminal.line("")
        terminal.write_sep(">", item.nodeid)
        terminal.line(account)
        terminal.write_sep(">", "entering PDB, inside the sandbox")

        task, keyboard = item.planned.task, _Keyboard(terminal)
        if self._stops_at_start:
            has_opened = self._reruns.debug(task, attempt, "step", keyboard)
        else:
            has_opened = self._reruns.debug(task, attempt, "post mortem", keyboard)
        if has_opened:
            return
        terminal.line("There was nowhere to stop: no exception was raised in a test or a program.")
        if not self._stops_at_start and (attempt.code or attempt.patch):
            terminal.line("--trace steps through the program from its start.")


class _Transcript:
    """A console with no user."""

    def __init__(self) -> None:
        self.text = ""

    def show(self, text: str) -> None:
        if len(self.text) < _MOST_LOCALS_CHARS:
            self.text += text

    def ask(self, prompt: str) -> str:
        return "continue"


class _Keyboard:
    """pytest's terminal as a console. To quit the debugger ends the run, as it does in pytest."""

    def __init__(self, terminal: pytest.TerminalReporter) -> None:
        self._terminal = terminal
        # Once it is imported, `input` has a history and the keys for editing.
        with suppress(ImportError):
            import readline  # noqa: F401

    def show(self, text: str) -> None:
        self._terminal.write(text, flush=True)

    def ask(self, prompt: str) -> str:
        self._terminal.flush()
        try:
            line = input(prompt)
        except EOFError:
            line = "quit"
        if line.strip() in _QUIT:
            pytest.exit("Quitting debugger")
        return line
