"""Turn the parts of a task that a model may see into the text of a message."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import jinja2

from pytest_codebench.answers.patch.writing import as_text
from pytest_codebench.decoding import read_text
from pytest_codebench.errors import CodebenchError
from pytest_codebench.suite.task import Task

CONTEXT_CHARS = 100_000

_TEMPLATES = Path(__file__).parent / "templates"
_BUNDLED = ("standard", "secure")


class Prompt:
    """A template. It is given only what the model may see, so none can leak a hidden file."""

    def __init__(self, choice: str, policy: str, budget: int = CONTEXT_CHARS) -> None:
        path = _TEMPLATES / f"{choice}.md.j2" if choice in _BUNDLED else Path(choice).expanduser()
        if not path.is_file():
            raise CodebenchError(f"the prompt {choice!r} is not `standard`, `secure` or a file")
        self.name = re.sub(r"[:=+]", "-", path.name.lstrip(".").partition(".")[0])
        self.source = _read_filled(path)
        self.policy = policy
        self.budget = budget
        self._path = path
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(_TEMPLATES),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            autoescape=jinja2.select_autoescape(default_for_string=False),
        )
        environment.filters["fence"] = fence
        try:
            self._template = environment.from_string(self.source)
        except jinja2.TemplateSyntaxError as error:
            raise CodebenchError(f"{path}:{error.lineno}: {error.message}") from None

    def render(self, task: Task, spec: str, instruction: str, *, code: bool, tests: bool) -> str:
        """One user turn. `code` adds the starter or repository, and `tests` the public tests."""
        starter = (task.starter or "") if code else ""
        shown: dict[str, Any] = {
            "spec": spec.strip(),
            "starter": "" if starter.strip() in spec else starter,
            "public_tests": (task.text("test_public.py") or "") if tests else "",
            "is_repository": task.is_repository,
            "tree": "",
            "files": {},
            "policy": self.policy,
            "instruction": instruction,
        }
        if code and task.is_repository:
            shown["tree"], shown["files"] = _repository(task, self.budget)
        try:
            return self._template.render(shown).strip()
        except jinja2.TemplateError as error:
            raise CodebenchError(f"{self._path}: {error}; it may use {', '.join(shown)}") from None


def read_policy(path: str | None) -> str:
    return _read_filled(Path(path).expanduser() if path else _TEMPLATES / "policy.md").strip()


def _read_filled(path: Path) -> str:
    text = read_text(path)
    if not text.strip():
        raise CodebenchError(f"{path} is empty")
    return text


def fence(text: str, language: str = "python") -> str:
    longest = max((len(run) for run in re.findall(r"`{3,}", text)), default=2)
    mark, body = "`" * (longest + 1), text.strip("\n")
    return f"{mark}{language}\n{body}\n{mark}"


def _repository(task: Task, budget: int) -> tuple[str, dict[str, str]]:
    """The file tree, in at most a fifth of the budget, and the context files that fit whole."""
    repository = task.under("repo")
    context = _context(task, sorted(repository))
    names = sorted(repository, key=lambda name: (name not in context, name.count("/"), name))
    listed, room = [], budget // 5
    for name in names:
        room -= len(name) + 1
        if room >= 0:
            listed.append(name)
    more = [f"[{len(names) - len(listed)} more files]"] if len(listed) < len(names) else []
    tree = "\n".join([*sorted(listed), *more])
    files, room = {}, budget - len(tree)
    for name, text in as_text({name: repository[name] for name in context}).items():
        if len(text) <= room:
            files[name] = text.replace("\r\n", "\n")
            room -= len(text)
    return tree, files


def context_left_out(task: Task, budget: int) -> list[str]:
    shown = _repository(task, budget)[1]
    return [name for name in _context(task, sorted(task.under("repo"))) if name not in shown]


def _context(task: Task, names: list[str]) -> dict[str, None]:
    found: dict[str, None] = {}
    for entry in task.config.context if names else ():
        pattern = entry.removeprefix("./").rstrip("/")
        matches = [n for n in names if f"{n}/".startswith(f"{pattern}/") or fnmatchcase(n, pattern)]
        if not matches:
            where = f"{task.folder}/task.toml"
            raise CodebenchError(f"{where}: `context` names {entry!r}, which is not in repo/")
        found |= dict.fromkeys(matches)
    return found
