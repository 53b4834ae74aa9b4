"""Turn the parts of a task that a model may see into the text of a message."""

import re
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.decoding import read_text
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.model import as_name_part
from pytest_codebench.records import Message
from pytest_codebench.suite.examples import public_tests
from pytest_codebench.suite.task import Task

if TYPE_CHECKING:
    import jinja2

# How many characters of a code base a prompt shows, unless the user says otherwise.
CONTEXT_CHARS = 100_000

_TEMPLATES = Path(__file__).parent / "templates"
_BUNDLED = ("standard", "secure")
_SHORTEST_FENCE = 3


class Prompt:
    """The Jinja template of a user's turn, with the security policy that may go with it.

    A template is given only what the model may see, so none can leak a hidden file.
    """

    def __init__(self, choice: str, policy: str, budget: int = CONTEXT_CHARS) -> None:
        """`choice` is a bundled template's name or a path. `budget` limits the code base shown."""
        path = _TEMPLATES / f"{choice}.md.j2" if choice in _BUNDLED else Path(choice).expanduser()
        if not path.is_file():
            raise CodebenchError(f"the prompt {choice!r} is not `standard`, `secure` or a file")
        stem, _, _ = path.name.lstrip(".").partition(".")
        self.name = as_name_part(stem)
        self.source = _read_non_empty(path)
        self.policy = policy
        self.budget = budget
        self._path = path
        if choice not in _BUNDLED:
            # A slip in the user's own template is reported before anything else is done.
            _ = self._template

    @cached_property
    def _template(self) -> "jinja2.Template":
        """Compiled on first use, so that a run of stored samples does not load Jinja."""
        import jinja2

        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(_TEMPLATES),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            autoescape=jinja2.select_autoescape(default_for_string=False),
        )
        environment.filters["fence"] = fence
        try:
            return environment.from_string(self.source)
        except jinja2.TemplateSyntaxError as error:
            raise CodebenchError(f"{self._path}:{error.lineno}: {error.message}") from None

    def render(
        self, task: Task, spec: str, instruction: str, *, with_code: bool, with_tests: bool
    ) -> str:
        """The text of one user turn.

        `with_code` adds the starter or the code base, and `with_tests` the public tests.
        """
        import jinja2

        starter = ""
        # Some specs quote their starter, and it is not shown twice.
        if with_code and task.starter and task.starter.strip() not in spec:
            starter = task.starter

        variables: dict[str, Any] = {
            "spec": spec.strip(),
            "starter": starter,
            "public_tests": public_tests(task) if with_tests else "",
            **kind_of(task).prompt_variables(self.budget, with_code=with_code),
            "policy": self.policy,
            "instruction": instruction,
        }
        try:
            return self._template.render(variables).strip()
        except jinja2.TemplateError as error:
            names = ", ".join(variables)
            raise CodebenchError(f"{self._path}: {error}; it may use {names}") from None

    def below_policy(self, text: str) -> str:
        """The security policy, and then `text`."""
        return f"{self.policy}\n\n{text}"


def read_policy(path: str | None) -> str:
    """The security policy in this file or, with none given, the bundled one."""
    file = Path(path).expanduser() if path else _TEMPLATES / "policy.md"
    return _read_non_empty(file).strip()


def fence(text: str, language: str = "python") -> str:
    """A Markdown code block, whose fence is longer than any run of backticks inside it."""
    longest_inside = max((len(run) for run in re.findall(r"`+", text)), default=0)
    mark = "`" * max(_SHORTEST_FENCE, longest_inside + 1)
    body = text.strip("\n")
    return f"{mark}{language}\n{body}\n{mark}"


def assistant_message(reply: str) -> Message:
    """A reply as it is sent back in later turns. The APIs reject an empty message."""
    return Message("assistant", reply if reply.strip() else "(no reply)")


def _read_non_empty(path: Path) -> str:
    text = read_text(path)
    if not text.strip():
        raise CodebenchError(f"{path} is empty")
    return text
