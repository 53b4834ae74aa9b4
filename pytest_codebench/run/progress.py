"""How far a run has come: its totals, each model's score so far, and the time that is left."""

from collections import Counter, deque
from collections.abc import Iterable

from pytest_codebench.records import Attempt
from pytest_codebench.text import storable

# The pace is that of the later half of the run, and of this long at least. A resumed run begins
# with stored grades, which say nothing about the pace of the rest.
_LEAST_WINDOW_SECONDS = 20
# The window also keeps this many attempts for each one that is left. Otherwise a few programs that
# hang until their limit would be taken for the pace of all the rest.
_LEAST_SHARE_IN_WINDOW = 0.1
_MINUTE = 60
_HOUR = 3600


class Progress:
    """Counts attempts as they finish. Times are seconds since the run began."""

    def __init__(self, models: Iterable[str]) -> None:
        """`models` has the model's name for each attempt that is to be made."""
        planned = Counter(models)
        self._planned = {storable(name): count for name, count in planned.items()}
        self._outcomes: dict[str, Counter[str]] = {name: Counter() for name in self._planned}
        self.total = planned.total()
        self.done = 0
        # Some moments of the window, each with how many attempts were done by then.
        self._marks: deque[tuple[float, int]] = deque([(0.0, 0)])

    def add(self, attempt: Attempt) -> None:
        self.done += 1
        self._outcomes[attempt.model][attempt.outcome] += 1

    def totals(self, seconds: float) -> str:
        """As in `412 of 2,590 attempts (15%) in 1 min 10 s, about 6 min left`."""
        percent = 100 * self.done // self.total
        line = f"{self.done:,} of {self.total:,} attempts ({percent}%) in {_duration(seconds)}"
        seconds_left = self._seconds_left(seconds)
        if seconds_left is not None:
            line += f", about {_duration(seconds_left)} left"
        return line

    def scores(self) -> list[str]:
        """A line for each model, on its attempts so far. Unscored ones are counted apart."""
        width = max(map(len, self._planned))
        lines = []
        for model, outcomes in self._outcomes.items():
            scored = outcomes["passed"] + outcomes["failed"]
            parts = []
            if scored:
                share = outcomes["passed"] / scored
                parts.append(f"{outcomes['passed']:,} of {scored:,} passed ({share:.1%})")
            if outcomes["unscored"]:
                parts.append(f"{outcomes['unscored']:,} unscored")
            parts.append(f"{self._planned[model] - outcomes.total():,} to go")
            lines.append(f"{model:<{width}}  {', '.join(parts)}")
        return lines

    def _seconds_left(self, seconds: float) -> float | None:
        """None while there is no pace to go by, and once all is done."""
        marks = self._marks
        if seconds - marks[-1][0] >= 1:
            marks.append((seconds, self.done))
        window_start = seconds - max(_LEAST_WINDOW_SECONDS, seconds / 2)
        left = self.total - self.done
        while len(marks) > 1:
            then, done_then = marks[1]
            if then > window_start or self.done - done_then < _LEAST_SHARE_IN_WINDOW * left:
                break
            marks.popleft()

        then, done_then = marks[0]
        if self.done in (done_then, self.total):
            return None
        # The first few attempts have paid for the start of the workers.
        if seconds < _LEAST_WINDOW_SECONDS and 100 * self.done < self.total:
            return None
        return left * (seconds - then) / (self.done - done_then)


def _duration(seconds: float) -> str:
    whole = max(1, round(seconds))
    if whole < _MINUTE:
        return f"{whole} s"
    if whole < _HOUR:
        return f"{whole // _MINUTE} min {whole % _MINUTE} s"
    return f"{whole // _HOUR} h {whole % _HOUR // _MINUTE} min"
