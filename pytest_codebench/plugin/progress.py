"""Show a run's progress: in place on a terminal, and as lines now and then in a log."""

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import pytest

from pytest_codebench.run.progress import Progress
from pytest_codebench.text import printable

if TYPE_CHECKING:
    from rich.live import Live

# A run that is over sooner shows only pytest's dots.
_FIRST_REDRAW_SECONDS = 1.0
_FIRST_LINES_SECONDS = 5.0
_REDRAW_SECONDS = 0.25
# In a log, the pause between reports grows with the run, from the one to the other.
_LEAST_PAUSE_SECONDS = 10
_MOST_PAUSE_SECONDS = 120
_PAUSES_A_RUN = 5
_BAR_WIDTH = 40


class ProgressDisplay:
    """The controller calls `tick` at least once a second, and `close` at the end."""

    def __init__(
        self,
        terminal: pytest.TerminalReporter | None,
        progress: Progress,
        spending: Callable[[], str | None],
        may_redraw: bool,
    ) -> None:
        """`spending` says what the models have cost. `may_redraw` if nothing else is printed."""
        self._terminal = terminal
        self._progress = progress
        self._spending = spending
        self._redraws = may_redraw and terminal is not None and bool(terminal.isatty)
        self._live: Live | None = None
        self._began = time.monotonic()
        self._next_seconds = _FIRST_REDRAW_SECONDS if self._redraws else _FIRST_LINES_SECONDS

    @property
    def replaces_dots(self) -> bool:
        return self._live is not None

    def tick(self) -> None:
        seconds = time.monotonic() - self._began
        if self._terminal is None or seconds < self._next_seconds:
            return
        lines = [self._progress.totals(seconds)]
        lines += [f"  {line}" for line in self._progress.scores()]
        if spending := self._spending():
            lines.append(f"  {spending}")
        text = printable("\n".join(lines))

        if self._redraws:
            self._redraw(self._terminal, text)
            self._next_seconds = seconds + _REDRAW_SECONDS
        else:
            self._terminal.write(f"\n{text}\n", flush=True)
            pause = min(max(seconds / _PAUSES_A_RUN, _LEAST_PAUSE_SECONDS), _MOST_PAUSE_SECONDS)
            self._next_seconds = seconds + pause

    def _redraw(self, terminal: pytest.TerminalReporter, text: str) -> None:
        # Imported late, since most runs are too short or have no terminal.
        from rich.console import Console, Group
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.text import Text

        if self._live is None:
            terminal.write("\n", flush=True)
            self._live = Live(
                console=Console(file=sys.stdout, no_color=not terminal.hasmarkup),
                auto_refresh=False,
                transient=True,
            )
            self._live.start()
        bar = ProgressBar(self._progress.total, self._progress.done, width=_BAR_WIDTH)
        self._live.update(Group(Text(text), bar), refresh=True)

    def close(self) -> None:
        """Leave the totals where the display was."""
        if self._live and self._terminal:
            self._live.stop()
            self._terminal.write(self._progress.totals(time.monotonic() - self._began))
        self._live = None
