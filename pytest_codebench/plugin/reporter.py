"""Show each attempt as it finishes, in the way that pytest's options ask for."""

import shlex

import pytest

from pytest_codebench.models.loading import progress as spending
from pytest_codebench.plugin.accounts import Account, AccountWriter
from pytest_codebench.plugin.debugging import Debugging
from pytest_codebench.plugin.items import AttemptItem
from pytest_codebench.plugin.progress import ProgressDisplay
from pytest_codebench.plugin.results import Results
from pytest_codebench.records import Attempt
from pytest_codebench.run.benchmark import Benchmark
from pytest_codebench.run.progress import Progress

# In a run of up to so many attempts, their code is shown whole.
_FEW_ATTEMPTS = 5
# Of the passes that fail another check, so many are explained, unless `-v` or `-rP` asks for all.
_CAVEATS_SHOWN = 10


class AttemptReporter:
    """A plugin that the controller registers for its loop of tests."""

    def __init__(
        self,
        config: pytest.Config,
        terminal: pytest.TerminalReporter | None,
        benchmark: Benchmark,
        items: list[AttemptItem],
    ) -> None:
        assert benchmark.reruns
        self._terminal = terminal
        self._results = Results(config, terminal)
        self._debugging = Debugging(config, terminal, benchmark.reruns)
        is_verbose = config.get_verbosity() > 0
        self._style = config.getoption("tbstyle", default="no")
        self._writer = AccountWriter(
            benchmark.required,
            shows_code=self._style not in ("no", "line", "short"),
            is_brief=not is_verbose and len(items) > _FEW_ATTEMPTS,
        )
        self._prints_at_once = config.getoption("capture", default=None) in ("no", "tee-sys")

        self._progress = Progress(item.planned.model.name for item in items)
        logs_live = config.getoption("log_cli_level", default=None) is not None
        prints_more = is_verbose or logs_live or self._prints_at_once
        self.display = ProgressDisplay(
            None if self._debugging.is_interactive else terminal,
            self._progress,
            lambda: spending(benchmark.models),
            may_redraw=not prints_more,
        )

        # The passes that fail another check: how many there are, and those to be explained.
        self._caveat_count = 0
        self._caveats: list[tuple[str, Account]] = []
        self._explains_all = is_verbose or (terminal is not None and terminal.hasopt("P"))
        self._first_failure: str | None = None

    def report(self, item: AttemptItem, attempt: Attempt) -> None:
        self._progress.add(attempt)
        variables = self._debugging.locals_of(item, attempt)
        account = self._writer.account(item.planned, attempt, variables)
        if self._prints_at_once and self._terminal and account.printed:
            self._terminal.line(f"\n{_printed(account, item.nodeid)}")
            account = account._replace(printed=())
        self._results.report(item, account)

        if account.caveat:
            self._caveat_count += 1
            if self._explains_all or len(self._caveats) < _CAVEATS_SHOWN:
                self._caveats.append((item.nodeid, account))
        if self._first_failure is None and attempt.outcome == "failed":
            self._first_failure = item.nodeid
        if self._debugging.is_interactive:
            parts = [account.failure or account.why_caveat or "passed", _printed(account)]
            self._debugging.interact(item, attempt, "\n".join(filter(None, parts)))

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(
        self, report: pytest.TestReport
    ) -> pytest.TestShortLogReport | None:
        """Mark a pass that fails another check, and print no dots over the progress display."""
        caveat = getattr(report, "codebench_caveat", None)
        if report.when != "call" or not (caveat or self.display.replaces_dots):
            return None
        letter = "" if self.display.replaces_dots else "!"
        if not caveat:
            return pytest.TestShortLogReport(report.outcome, letter, report.outcome.upper())
        word = f"PASSED (but {caveat})", {"yellow": True}
        return pytest.TestShortLogReport(report.outcome, letter, word)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        """Below pytest's failures, explain the passes that fail another check."""
        if self._style in ("no", "line"):
            return
        if self._caveats:
            terminalreporter.section("PASSED THE HIDDEN TESTS, BUT NOT EVERY CHECK")
        for nodeid, account in self._caveats:
            terminalreporter.write_sep("_", nodeid, yellow=True, bold=True)
            terminalreporter.line(account.why_caveat or "")
            # `-rP` has shown it already.
            if account.printed and not terminalreporter.hasopt("P"):
                terminalreporter.line(_printed(account))
        unshown = self._caveat_count - len(self._caveats)
        if unshown:
            terminalreporter.line(f"\n{unshown} more are in the report; -v explains them all.")
        example = self._first_failure
        if example is None and self._caveats:
            example, _ = self._caveats[0]
        if example and self._progress.total > 1:
            terminalreporter.line(
                "\nTo rerun one attempt, add its id to the command, with -l or --pdb if you like: "
                + shlex.quote(example)
            )


def _printed(account: Account, nodeid: str | None = None) -> str:
    """What the attempt printed, each part below its title."""
    whose = f"{nodeid}: " if nodeid else ""
    return "\n".join(f"--- {whose}{title} ---\n{text.rstrip()}" for title, text in account.printed)
