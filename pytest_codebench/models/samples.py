"""Read and check samples that already exist: a file of rows, or a folder."""

import re
from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal
from importlib.util import decode_source
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.outline import parse
from pytest_codebench.models.rows import read_rows
from pytest_codebench.suite.task import Task
from pytest_codebench.text import shorten, storable

MAX_SAMPLE_MB = 2
SUFFIXES = (".jsonl", ".ndjson", ".json")

# In order of precedence. EvalPlus, too, prefers a row's `solution` to its `completion`.
_KEYS = ("solution", "completion", "patch", "model_patch", "reply")
_FENCE = re.compile(r"^[ \t]*```", re.MULTILINE)
_JSON_TYPES = {dict: "an object", list: "a list", bool: "true or false", type(None): "null"}


class Sample(NamedTuple):
    kind: Literal["answer", "completion", "reply"]
    text: str
    origin: str | None = None


Samples = dict[str, list[Sample]]
Warn = Callable[[str], None]


def read_file(path: Path, tasks: list[Task], warn: Warn) -> Samples:
    index = Index(tasks)
    samples: Samples = defaultdict(list)
    strays: list[tuple[int, str]] = []
    fenced: list[int] = []
    for line, row in read_rows(path):
        try:
            name, key, text = _fields(row)
            task = index.find(name)
            if task is None:
                strays.append((line, shorten(name, 80)))
                continue
            samples[task.id].append(_sample(task, key, text))
        except CodebenchError as error:
            raise CodebenchError(f"{path}:{line}: {error}") from None
        if key in ("completion", "solution") and _holds_fence(task, key, text):
            fenced.append(line)
    if not samples:
        raise CodebenchError(_nothing_matches(path, strays, tasks))
    if strays:
        warn(
            f"{path}: left out {len(strays)} row(s) for tasks outside this run, "
            f"the first at line {strays[0][0]} ({strays[0][1]!r})"
        )
    if fenced:
        warn(
            f"{path}: {len(fenced)} row(s) hold markdown fences, the first at line {fenced[0]}, "
            "and are graded as written; rename the key to `reply` to have the code extracted"
        )
    return dict(samples)


def read_folder(folder: Path, tasks: list[Task]) -> Samples:
    samples = {}
    for task in tasks:
        if paths := _files_of(folder, task):
            samples[task.id] = [
                Sample("answer", _read(path, task), storable(path.relative_to(folder).as_posix()))
                for path in paths
            ]
    if not samples:
        name = _file_names(tasks[0])[-1] if tasks else "TASK"
        raise CodebenchError(
            f"{folder} holds no sample for a task of this run; expected {name}.py or {name}/*.py"
        )
    return samples


def local_id(task: Task) -> str:
    """A task's id within its suite."""
    return task.id.removeprefix(f"{task.suite}:") if task.suite else task.id


class Index:
    """Finds a task by its full id, its id within its suite, or its number."""

    def __init__(self, tasks: list[Task]) -> None:
        self._exact = {task.id: task for task in tasks}
        self._local: dict[str, list[Task]] = defaultdict(list)
        self._numbered: dict[str, list[Task]] = defaultdict(list)
        for task in tasks:
            self._local[local_id(task)].append(task)
            if number := re.search(r"/([0-9]+)\Z", task.id):
                self._numbered[number[1]].append(task)

    def find(self, name: str) -> Task | None:
        if name in self._exact:
            return self._exact[name]
        found = self._local.get(name) or self._numbered.get(name, [])
        if len(found) > 1:
            raise CodebenchError(
                f"the id {name!r} fits both {found[0].id} and {found[1].id}; write it in full"
            )
        return found[0] if found else None


def _fields(row: Any) -> tuple[str, str, str]:
    """A row's task id, the key that holds its sample, and the sample."""
    if not isinstance(row, dict):
        raise CodebenchError("a row must be an object with `task_id` and a sample")
    name = row.get("task_id", row.get("instance_id"))
    if isinstance(name, float) and name.is_integer():
        name = Decimal(name)
    if not isinstance(name, str | Decimal):
        raise CodebenchError(f"the row needs a `task_id`, as text or a whole number{_has(row)}")
    present = [key for key in _KEYS if key in row]
    if not present:
        wanted = "`completion`, `solution`, `reply` or `patch`"
        raise CodebenchError(f"the row needs one of {wanted}{_has(row)}")
    key = next((key for key in present if row[key] not in (None, "")), None)
    key = key or next((key for key in present if row[key] is not None), present[0])
    # SWE-bench writes null where an agent made no patch.
    text = "" if key == "model_patch" and row[key] is None else row[key]
    if not isinstance(text, str):
        raise CodebenchError(_not_text(key, text))
    return str(name).strip(), key, text


def _has(row: dict[str, Any]) -> str:
    return f"; its keys are {shorten(', '.join(map(repr, row)), 200) or 'none'}"


def _not_text(key: str, value: Any) -> str:
    message = f"`{key}` must be text, not {_JSON_TYPES.get(type(value), 'a number')}"
    if isinstance(value, dict) and "choices" in value:
        return f"{message}; this is a whole API response, so keep only the text in its `choices`"
    if isinstance(value, list):
        return f"{message}; give each sample a row of its own"
    return f'{message}; write "" if the model gave nothing' if value is None else message


def _sample(task: Task, key: str, text: str) -> Sample:
    text = storable(text)
    _check_size(len(text.encode()), f"`{key}`")
    if key == "reply":
        return Sample("reply", text)
    if task.is_repository != key.endswith("patch"):
        wanted = "`patch`" if task.is_repository else "`solution`, `completion`"
        raise CodebenchError(f"{task.id} takes a {wanted} or `reply`, not a `{key}`")
    return Sample("completion" if key == "completion" else "answer", text)


def _check_size(size: int, what: str) -> None:
    if size > MAX_SAMPLE_MB << 20:
        raise CodebenchError(f"{what} is over the size limit for a sample, {MAX_SAMPLE_MB} MB")


def _holds_fence(task: Task, key: str, text: str) -> bool:
    """A fence in a docstring is no mistake."""
    start = (task.starter or "") if key == "completion" else ""
    return "```" in text and bool(_FENCE.search(text)) and parse(start + text) is None


def _nothing_matches(path: Path, strays: list[tuple[int, str]], tasks: list[Task]) -> str:
    if not strays:
        return f"{path} holds no rows"
    line, name = strays[0]
    ours = ", ".join(task.id for task in tasks[:3])
    return (
        f"{path}:{line}: the id {name!r} matches no task, nor does any other row's; "
        f"this run's ids are like {ours}"
    )


def _file_names(task: Task) -> list[str]:
    """`HumanEval/0` may also be spelt `HumanEval_0`, as EvalPlus does."""
    ids = [task.id, task.id.replace(":", "/"), local_id(task)]
    return list(dict.fromkeys(name for each in ids for name in (each, each.replace("/", "_"))))


def _files_of(folder: Path, task: Task) -> list[Path]:
    suffixes = (".patch", ".diff") if task.is_repository else (".py",)
    for name in _file_names(task):
        alone = [folder / f"{name}{suffix}" for suffix in suffixes]
        several = [path for suffix in suffixes for path in (folder / name).glob(f"*{suffix}")]
        several = [p for p in several if p.name != "__init__.py" and not p.name.startswith(".")]
        if found := [path for path in alone + sorted(several, key=_natural) if path.is_file()]:
            return found
    return []


def _natural(path: Path) -> list[str]:
    return [part.zfill(20) for part in re.split(r"([0-9]+)", path.name)]


def _read(path: Path, task: Task) -> str:
    try:
        _check_size(path.stat().st_size, str(path))
        content = path.read_bytes()
        # A patch keeps its line ends, which are part of what it matches.
        return content.decode("utf-8-sig") if task.is_repository else decode_source(content)
    except (SyntaxError, UnicodeError):
        raise CodebenchError(f"{path}: not UTF-8; save it as UTF-8") from None
    except OSError as error:
        raise CodebenchError(f"{path}: {error.strerror}") from None
