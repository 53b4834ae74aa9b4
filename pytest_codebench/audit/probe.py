"""Does a model give a task's text back word for word? It needs nothing but the model's replies."""

# msgspec copies an empty default for each record.
# ruff: noqa: RUF012

import re
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from msgspec.structs import replace

from pytest_codebench import stats
from pytest_codebench.records import Message, Record, Report
from pytest_codebench.suite.task import Task

PARTS = ("spec", "reference")
# The most characters of the start that is given, and of the rest that is compared.
WINDOW = 240
REPLY_TOKENS = 128
RUN = 4
# With fewer runs to find, a lucky phrase would look like memory.
_MIN_RUNS = 12
_INSTRUCTION = (
    "This is the start of a file from a published programming benchmark. Go on with it exactly as "
    "it was published. Reply with the continuation alone.\n\n"
)

Ask = Callable[[list[Message]], str]
Run = tuple[str, ...]


class Recall(Record):
    """How much of one text came back."""

    verbatim: float
    # What the replies to other tasks get of the same text: phrases that need no memory.
    control: float
    start: str
    rest: str
    reply: str


class TaskProbe(Record):
    # The largest lead of `verbatim` over `control`; null if the texts are too short.
    score: float | None
    memorised: bool
    parts: dict[str, Recall]


class Probe(Record):
    format: int = 1
    model: str = ""
    threshold: float = 0.5
    tasks: dict[str, TaskProbe] = {}
    # By model of a run, its metrics on `all` tasks and `without` the memorised ones.
    scores: dict[str, dict[str, Any]] = {}


def probe(
    tasks: Sequence[Task], ask: Ask, parts: Sequence[str], threshold: float, bare: bool
) -> dict[str, TaskProbe]:
    """`bare` gives the start with no instruction, as a base model needs it."""
    recalls = {part: _recalls(tasks, part, ask, "" if bare else _INSTRUCTION) for part in parts}
    found = {}
    for task in tasks:
        own = {part: by_task[task.id] for part, by_task in recalls.items() if task.id in by_task}
        score = max((r.verbatim - r.control for r in own.values()), default=None)
        found[task.id] = TaskProbe(score, score is not None and score >= threshold, own)
    return found


def rescore(report: Report, memorised: set[str]) -> dict[str, dict[str, Any]]:
    rest = replace(
        report,
        tasks={name: info for name, info in report.tasks.items() if name not in memorised},
        attempts=[attempt for attempt in report.attempts if attempt.task not in memorised],
    )
    before, after = (stats.compute(each)["models"] for each in (report, rest))
    return {model: {"all": before[model], "without": after[model]} for model in before}


def _recalls(tasks: Sequence[Task], part: str, ask: Ask, instruction: str) -> dict[str, Recall]:
    texts = {t.id: _cut(t.spec if part == "spec" else t.reference or "") for t in tasks}
    # A run that the start holds can be copied from there.
    wanted = {name: _runs(rest) - _runs(start) for name, (start, rest) in texts.items()}
    names = [name for name in texts if len(wanted[name]) >= _MIN_RUNS]
    with ThreadPoolExecutor(8) as threads:
        asked = threads.map(ask, ([Message("user", instruction + texts[n][0])] for n in names))
        replies = dict(zip(names, asked, strict=True))
    givers: dict[Run, list[str]] = {}
    for name, reply in replies.items():
        for run in _runs(reply):
            givers.setdefault(run, []).append(name)
    found = {}
    for name, reply in replies.items():
        hits = Counter(giver for run in wanted[name] for giver in givers.get(run, ()))
        own, size = hits.pop(name, 0), len(wanted[name])
        # The 95th percentile, not the best, so that a task's twin does not hide it.
        others = sorted(hits.values(), reverse=True)[len(names) // 20 :]
        found[name] = Recall(own / size, max(others, default=0) / size, *texts[name], reply)
    return found


def _cut(text: str) -> tuple[str, str]:
    """Cut at the end of a word, where a tokenizer would."""
    start = re.match(r"(?s).*\w(?=\s)", text[: min(len(text) // 2, WINDOW) + 1])
    end = start.end() if start else min(len(text) // 2, WINDOW)
    return text[:end], text[end : end + WINDOW]


def _runs(text: str) -> set[Run]:
    tokens = re.findall(r"\w+|[^\w\s]", text)
    return {tuple(tokens[n : n + RUN]) for n in range(len(tokens) - RUN + 1)}
