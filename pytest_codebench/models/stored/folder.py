"""Read samples from a folder that has a file, or a folder of files, for each task."""

from collections import Counter, defaultdict
from pathlib import Path

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.answers.patch.kind import PatchKind
from pytest_codebench.answers.program import ProgramKind
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.stored.ids import local_id, natural_order, spelling_key
from pytest_codebench.models.stored.sample import Room, Sample, Samples, check_size
from pytest_codebench.suite.names import is_task
from pytest_codebench.suite.task import Task
from pytest_codebench.text import storable

_SUFFIXES = ProgramKind.suffixes + PatchKind.suffixes


def read_folder(
    folder: Path, tasks: list[Task], count: int | None = None, room: Room | None = None
) -> Samples:
    """The first `count` samples of each task. They are `TASK.py` or `TASK/*.py`, or patches."""
    room = room or Room()
    places: dict[str, list[int]] = defaultdict(list)
    try:
        spellings = _by_spelling(folder, tasks)
        for task in tasks:
            others = spellings.get(spelling_key(local_id(task)), [])
            for path in _files_of(folder, task, others)[:count]:
                origin = storable(path.relative_to(folder).as_posix())
                sample = Sample("answer", _read(path, task), origin)
                places[task.id].append(room.take(sample))
    except OSError as error:
        raise CodebenchError(f"{error.filename or folder}: {error.strerror}") from None
    if not places:
        name = _file_names(tasks[0])[-1] if tasks else "TASK"
        raise CodebenchError(
            f"{folder} holds no sample for a task of this run; expected {name}.py or {name}/*.py"
        )
    return {task_id: room.samples(each) for task_id, each in places.items()}


def _file_names(task: Task) -> list[str]:
    """The usual names of a task's file or folder. EvalPlus writes `HumanEval/0` with a `_`."""
    names = []
    for task_id in (task.id, task.id.replace(":", "/"), local_id(task)):
        names += [task_id, task_id.replace("/", "_")]
    return list(dict.fromkeys(names))


def _by_spelling(folder: Path, tasks: list[Task]) -> dict[str, list[Path]]:
    """The files and folders whose names can stand for one task only, by `spelling_key`."""
    owners = Counter(spelling_key(local_id(task)) for task in tasks)
    paths = defaultdict(list)
    for path in sorted(filter(_may_be_sample, folder.iterdir())):
        has_suffix = path.suffix.lower() in _SUFFIXES
        name = path.stem if has_suffix else path.name
        key = spelling_key(name)
        if key and owners[key] == 1:
            paths[key].append(path)
    return paths


def _may_be_sample(path: Path) -> bool:
    """False for what tools leave behind, such as macOS's `._x.py` or `.ipynb_checkpoints`."""
    return path.name != "__init__.py" and not path.name.startswith(".")


def _files_of(folder: Path, task: Task, other_spellings: list[Path]) -> list[Path]:
    """The task's samples under the first of its names that has any."""
    suffixes = kind_of(task).suffixes
    for name in _file_names(task):
        places = [folder / f"{name}{suffix}" for suffix in (*suffixes, "")]
        if found := _files_at(places, suffixes):
            return found
    return _files_at(other_spellings, suffixes)


def _files_at(places: list[Path], suffixes: tuple[str, ...]) -> list[Path]:
    """The files with these suffixes, where each place is a file, a folder of files, or missing."""
    paths = []
    for place in places:
        if is_task(place):
            raise CodebenchError(
                f"{place} is a task, and its reference and tests are not samples; "
                "to grade the tasks' own answers, use --codebench-model=reference"
            )
        if place.is_dir():
            inside = filter(_may_be_sample, place.iterdir())
            paths += sorted(inside, key=lambda path: natural_order(path.name))
        else:
            paths.append(place)
    return [path for path in paths if path.suffix.lower() in suffixes and path.is_file()]


def _read(path: Path, task: Task) -> str:
    check_size(path.stat().st_size, str(path))
    return kind_of(task).from_file(path)
