"""`codebench probe`: find the tasks whose text a model gives back word for word.

The model gets the start of a spec or a reference, and is asked to go on. Its reply is compared with
the true rest by n-grams, which are runs of a few tokens. Nothing but the replies is needed.
"""

# msgspec copies an empty default for each record.
# ruff: noqa: RUF012

import logging
import re
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from msgspec.structs import replace

from pytest_codebench import stats
from pytest_codebench.errors import CodebenchError
from pytest_codebench.records import Message, Record, Report
from pytest_codebench.suite.task import Task

logger = logging.getLogger(__name__)

PARTS = ("spec", "reference")
REPLY_TOKENS = 128
# The most characters of the start that is given, and of the rest that is compared.
_WINDOW = 240
_NGRAM_TOKENS = 4
# With fewer n-grams to find, a lucky phrase would look like memory.
_MIN_NGRAMS = 12
# The control leaves out the best of each this many replies, which makes it the 95th percentile.
_REPLIES_PER_OUTLIER = 20
_REQUESTS_AT_ONCE = 8
_INSTRUCTION = (
    "This is the start of a file from a published programming benchmark. Go on with it exactly as "
    "it was published. Reply with the continuation alone.\n\n"
)

Ask = Callable[[list[Message]], str]
Ngram = tuple[str, ...]


class Recall(Record):
    """How much of one text came back."""

    # The share of the rest's n-grams that the reply has.
    verbatim: float
    # What the replies to other tasks get of the same text: phrases that need no memory.
    control: float
    start: str
    rest: str
    reply: str

    @property
    def lead(self) -> float:
        return self.verbatim - self.control


class TaskProbe(Record):
    """How much of one task came back, by part."""

    # The largest lead of `verbatim` over `control`; null if the texts are too short.
    score: float | None
    memorised: bool
    parts: dict[str, Recall]


class Probe(Record):
    """The top level of a probe's JSON report."""

    format: int = 1
    model: str = ""
    threshold: float = 0.5
    tasks: dict[str, TaskProbe] = {}
    # By model of a run, its metrics on `all` tasks and `without` the memorised ones.
    scores: dict[str, dict[str, Any]] = {}


class _Cut(NamedTuple):
    """A text in two: what the model is given, and what follows it."""

    start: str
    rest: str


def require_control(tasks: Sequence[Task]) -> None:
    if len(tasks) < 2:
        raise CodebenchError("the probe needs two tasks or more, since each is the others' control")


def probe(
    tasks: Sequence[Task], ask: Ask, *, parts: Sequence[str], threshold: float, bare: bool
) -> dict[str, TaskProbe]:
    """The result for each task, by id. `bare` leaves out the instruction, for a base model."""
    instruction = "" if bare else _INSTRUCTION
    recalls: dict[str, dict[str, Recall]] = {task.id: {} for task in tasks}
    for part in parts:
        for task_id, recall in _recalls(tasks, part, ask, instruction).items():
            recalls[task_id][part] = recall

    found = {}
    for task_id, by_part in recalls.items():
        score = max((recall.lead for recall in by_part.values()), default=None)
        memorised = score is not None and score >= threshold
        found[task_id] = TaskProbe(score, memorised, by_part)
    return found


def rescore(report: Report, probed: dict[str, TaskProbe]) -> dict[str, dict[str, Any]]:
    """By model of a run, its metrics on `all` tasks and `without` the memorised ones."""
    memorised = {task_id for task_id, task in probed.items() if task.memorised}
    rest = replace(
        report,
        tasks={name: info for name, info in report.tasks.items() if name not in memorised},
        attempts=[attempt for attempt in report.attempts if attempt.task not in memorised],
    )
    on_all = stats.compute(report)["models"]
    on_rest = stats.compute(rest)["models"]
    return {model: {"all": on_all[model], "without": on_rest[model]} for model in on_all}


def _recalls(tasks: Sequence[Task], part: str, ask: Ask, instruction: str) -> dict[str, Recall]:
    """By task id, how much of one part comes back. Texts that are too short are left out."""
    cuts: dict[str, _Cut] = {}
    wanted: dict[str, set[Ngram]] = {}
    for task in tasks:
        text = task.spec if part == "spec" else task.reference
        cut = _cut(text or "")
        # An n-gram that the start holds can be copied from there.
        ngrams = _ngrams(cut.rest) - _ngrams(cut.start)
        if len(ngrams) >= _MIN_NGRAMS:
            cuts[task.id] = cut
            wanted[task.id] = ngrams

    logger.info("asking for the %s of %d of %d tasks", part, len(cuts), len(tasks))
    prompts = [[Message("user", instruction + cut.start)] for cut in cuts.values()]
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
        replies = dict(zip(cuts, threads.map(ask, prompts), strict=True))

    # By n-gram, the tasks whose replies have it.
    repliers: dict[Ngram, list[str]] = {}
    for task_id, reply in replies.items():
        for ngram in _ngrams(reply):
            repliers.setdefault(ngram, []).append(task_id)

    # The control is not the best of the other replies, or a task's twin would hide it.
    outliers = len(replies) // _REPLIES_PER_OUTLIER
    found = {}
    for task_id, cut in cuts.items():
        hits: Counter[str] = Counter()
        for ngram in wanted[task_id]:
            hits.update(repliers.get(ngram, ()))
        own_hits = hits.pop(task_id, 0)
        other_hits = sorted(hits.values(), reverse=True)[outliers:]
        found[task_id] = Recall(
            verbatim=own_hits / len(wanted[task_id]),
            control=max(other_hits, default=0) / len(wanted[task_id]),
            start=cut.start,
            rest=cut.rest,
            reply=replies[task_id],
        )
    return found


def _cut(text: str) -> _Cut:
    """Cut in the text's first half, at the end of a word, where a tokenizer would."""
    latest = min(len(text) // 2, _WINDOW)
    up_to_a_word_end = re.match(r"(?s).*\w(?=\s)", text[: latest + 1])
    end = up_to_a_word_end.end() if up_to_a_word_end else latest
    return _Cut(text[:end], text[end : end + _WINDOW])


def _ngrams(text: str) -> set[Ngram]:
    tokens = re.findall(r"\w+|[^\w\s]", text)
    starts = range(len(tokens) - _NGRAM_TOKENS + 1)
    return {tuple(tokens[start : start + _NGRAM_TOKENS]) for start in starts}
