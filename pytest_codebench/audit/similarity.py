"""Find tasks whose specs or references are nearly the same."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from pytest_codebench.audit.records import Problem
from pytest_codebench.audit.references import reference_of
from pytest_codebench.suite.task import Task

# Only a text's start is compared, since difflib is quadratic.
_MAX_WORDS = 1500
# The most similar tasks that are named for one task.
_MAX_NAMED = 5
# Short programs are alike by chance.
_MIN_CODE_WORDS = 30
# A line is boilerplate if it is in more than half of a suite's specs, and in more than this many.
_MIN_BOILERPLATE_SPECS = 20

Words = list[str]


class _Likeness(NamedTuple):
    ratio: float
    # `spec` or `reference`.
    part: str


def similar(
    tasks: Sequence[Task], others: Sequence[Task], threshold: float
) -> dict[str, list[Problem]]:
    """By task id, the closest tasks of its own suite and of `others`."""
    everything = [*tasks, *others]
    texts_by_part = {
        "spec": _spec_words(tasks) + _spec_words(others),
        "reference": [_code_words(task) for task in everything],
    }
    # For each of `everything`: the positions of the tasks like it, and where they are most alike.
    neighbours: list[dict[int, _Likeness]] = [{} for _ in everything]
    for part, texts in texts_by_part.items():
        for one, other, ratio in _close_pairs(texts, len(tasks), threshold):
            likeness = _Likeness(ratio, part)
            best = max(likeness, neighbours[one].get(other, likeness))
            neighbours[one][other] = best
            neighbours[other][one] = best

    problems: dict[str, list[Problem]] = {}
    for task, near in zip(tasks, neighbours, strict=False):
        closest = sorted(near, key=lambda position: -near[position].ratio)
        for position in closest[:_MAX_NAMED]:
            ratio, part = near[position]
            twin = everything[position]
            message = f"its {part} is {ratio:.2f} similar to that of {twin.id}"
            if position >= len(tasks):
                message += f" in {twin.folder}"
            file = "spec.md" if part == "spec" else f"reference{task.answer_suffix}"
            next_step = (
                "Remove or rewrite one of the two, or pass --allow=similar if both are meant."
            )
            problems.setdefault(task.id, []).append(Problem("similar", message, file, next_step))
    return problems


def _close_pairs(
    texts: list[Words], own_count: int, threshold: float
) -> Iterator[tuple[int, int, float]]:
    """The positions and the difflib ratio of each pair of texts that reaches `threshold`.

    One text of a pair is among the first `own_count`. difflib is too slow to try on every pair.
    Its ratio is twice the words matched in order, over the words of both texts, so the words that
    two texts share in any order bound it. An index counts those for all pairs at once.
    """
    numbered = [_numbered(text) for text in texts]
    positions: dict[tuple[str, int], list[int]] = {}
    for position, occurrences in enumerate(numbered):
        for occurrence in occurrences:
            positions.setdefault(occurrence, []).append(position)
    index = {occurrence: np.array(holders) for occurrence, holders in positions.items()}
    sizes = np.array([len(text) for text in texts])

    for one in range(own_count):
        if not texts[one]:
            continue
        holders = np.concatenate([index[occurrence] for occurrence in numbered[one]])
        shared_words = np.bincount(holders, minlength=len(texts))
        may_be_close = 2 * shared_words >= threshold * (sizes + sizes[one])

        matcher = SequenceMatcher(b=texts[one], autojunk=False)
        for other in np.flatnonzero(may_be_close).tolist():
            if other <= one:
                continue
            matcher.set_seq1(texts[other])
            ratio = 1.0 if texts[one] == texts[other] else matcher.ratio()
            if ratio >= threshold:
                yield one, other, ratio


def _numbered(text: Words) -> list[tuple[str, int]]:
    """Tell a word's repeats apart: `a b a` has (a, 0), (a, 1) and (b, 0)."""
    return [(word, number) for word, count in Counter(text).items() for number in range(count)]


def _spec_words(tasks: Sequence[Task]) -> list[Words]:
    """The words of each spec, without boilerplate such as an importer's instruction."""
    specs_with = Counter(line for task in tasks for line in set(task.spec.splitlines()))
    most = max(len(tasks) / 2, _MIN_BOILERPLATE_SPECS)
    boilerplate = {line for line, count in specs_with.items() if count > most}

    texts = []
    for task in tasks:
        own_lines = [line for line in task.spec.splitlines() if line not in boilerplate]
        words = _words("\n".join(own_lines))
        if not words:
            words = _words(task.spec)
        texts.append(words)
    return texts


def _words(text: str) -> Words:
    return re.findall(r"\w+", text.lower())[:_MAX_WORDS]


def _code_words(task: Task) -> Words:
    words = reference_of(task).words()
    if len(words) < _MIN_CODE_WORDS:
        return []
    return words[:_MAX_WORDS]
