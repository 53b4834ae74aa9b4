"""A model whose samples exist before the run."""

from concurrent.futures import Future

from pytest_codebench.answers.extraction.reply import extract
from pytest_codebench.answers.interface import Answer
from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.futures import ready, when_done
from pytest_codebench.models.model import Grade, graded, unscored
from pytest_codebench.models.stored import Sample, Samples
from pytest_codebench.records import Attempt, ModelInfo
from pytest_codebench.suite.task import Task


class StoredModel:
    """Offers a run the samples of a file or a folder, or the tasks' own programs, as a model."""

    def __init__(
        self, name: str, info: ModelInfo, samples: Samples, count: int | None, least: int = 1
    ) -> None:
        """Each task gets `count` attempts or, without that, one a sample and at least `least`."""
        self.name = name
        self.info = info
        self.why_missing = f"{info.source} has no such sample"
        self._samples = samples
        self._count = count
        self._least = least

    def samples(self, task: Task) -> int:
        if self._count:
            return self._count
        return max(self._least, len(self._samples.get(task.id, ())))

    def start(self, task: Task, sample: int, grade: Grade) -> Future[Attempt]:
        stored = self._samples.get(task.id, [])
        if sample >= len(stored):
            return ready(unscored("missing", self.why_missing))
        found = stored[sample]
        if found.kind == "error":
            return ready(unscored("provider", found.text))
        attempt = graded(task, _answer(task, found), grade)
        has_nothing_to_add = found.kind != "reply" and found.finish == "stop" and not found.origin
        if has_nothing_to_add:
            return attempt

        def label(attempt: Attempt) -> Attempt:
            attempt.origin = found.origin
            attempt.reply = found.text if found.kind == "reply" else None
            if found.finish == "truncated":
                attempt.flags = [*attempt.flags, "truncated"]
                if attempt.outcome == "failed":
                    attempt.reason = "truncated"
            return attempt

        return when_done(attempt, label)

    def close(self) -> None:
        """Nothing waits here: every attempt goes to be graded as it starts."""


def _answer(task: Task, sample: Sample) -> Answer:
    if sample.finish == "refused":
        return Answer(None, "refused")
    if sample.kind == "reply":
        return extract(task, sample.text)
    if sample.kind == "completion":
        return Answer((task.starter or "") + sample.text)
    return kind_of(task).from_sample(sample.text)
