"""Tasks whose specs or references are nearly the same."""

import io
import re
import tokenize
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher

import numpy as np

from pytest_codebench.audit.records import Problem
from pytest_codebench.suite.task import Task

# Only a text's start is compared, since difflib is quadratic.
MAX_WORDS = 1500
MAX_NAMED = 5
# Short programs are alike by chance.
_MIN_CODE_WORDS = 30


def similar(
    tasks: Sequence[Task], others: Sequence[Task], threshold: float
) -> dict[str, list[Problem]]:
    """By task, the closest tasks of its own suite and of `others`."""
    everything = [*tasks, *others]
    best: list[dict[int, tuple[float, str]]] = [{} for _ in everything]
    readers: dict[str, Callable[[Sequence[Task]], list[list[str]]]]
    readers = {"spec": _spec_words, "reference": _code_words}
    for part, words in readers.items():
        for one, other, ratio in _pairs(words(tasks) + words(others), len(tasks), threshold):
            best[one][other] = best[other][one] = max(best[one].get(other, (0, "")), (ratio, part))
    problems: dict[str, list[Problem]] = {}
    for task, near in zip(tasks, best, strict=False):
        for other in sorted(near, key=lambda n: -near[n][0])[:MAX_NAMED]:
            ratio, part = near[other]
            name = everything[other].id
            where = f" in {everything[other].folder}" if other >= len(tasks) else ""
            message = f"its {part} is {ratio:.2f} similar to that of {name}{where}"
            problems.setdefault(task.id, []).append(Problem("similar", message))
    return problems


def _pairs(texts: list[list[str]], own: int, threshold: float) -> Iterator[tuple[int, int, float]]:
    """difflib's ratio, for the pairs that share enough words in any order to reach it."""
    holders: dict[tuple[str, int], list[int]] = {}
    bags = [[(w, n) for w, count in Counter(text).items() for n in range(count)] for text in texts]
    for index, bag in enumerate(bags):
        for item in bag:
            holders.setdefault(item, []).append(index)
    arrays = {item: np.array(indexes) for item, indexes in holders.items()}
    sizes = np.array([len(text) for text in texts])
    for one in range(own):
        if not texts[one]:
            continue
        common = np.bincount(np.concatenate([arrays[i] for i in bags[one]]), minlength=len(texts))
        matcher = SequenceMatcher(b=texts[one], autojunk=False)
        for other in np.flatnonzero(2 * common >= threshold * (sizes + sizes[one])).tolist():
            if other > one:
                matcher.set_seq1(texts[other])
                ratio = 1.0 if texts[one] == texts[other] else matcher.ratio()
                if ratio >= threshold:
                    yield one, other, ratio


def _spec_words(tasks: Sequence[Task]) -> list[list[str]]:
    """Without the lines that most of a suite's specs have, such as an importer's instruction."""
    counts = Counter(line for task in tasks for line in set(task.spec.splitlines()))
    usual = {line for line, count in counts.items() if count > max(len(tasks) / 2, 20)}
    own = ("\n".join(x for x in task.spec.splitlines() if x not in usual) for task in tasks)
    return [_words(text) or _words(task.spec) for text, task in zip(own, tasks, strict=True)]


def _code_words(tasks: Sequence[Task]) -> list[list[str]]:
    texts = []
    for task in tasks:
        code, words = task.reference or "", []
        if task.is_repository:
            words = _words("\n".join(re.findall(r"(?m)^\+(?!\+\+)(.*)", code)))
        else:
            with suppress(SyntaxError, tokenize.TokenError):
                tokens = tokenize.generate_tokens(io.StringIO(code).readline)
                words = [t.string for t in tokens if t.type in (tokenize.NAME, tokenize.NUMBER)]
        texts.append(words[:MAX_WORDS] if len(words) >= _MIN_CODE_WORDS else [])
    return texts


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())[:MAX_WORDS]
