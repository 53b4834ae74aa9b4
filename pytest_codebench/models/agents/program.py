"""What an agent's program needs in order to run, and whether it runs on our own interpreter."""

import ast
import glob
import os
import re
import shlex
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from pytest_codebench import syntax
from pytest_codebench.environments import interpreters
from pytest_codebench.models.agents.command import Located, search_path, with_word_replaced, words
from pytest_codebench.sandbox.policy import package_folders

# The variable that names the `python` for a program that runs on our interpreter.
PYTHON_VARIABLE = "CODEBENCH_PYTHON"

_OUR_PYTHON = f'"${{{PYTHON_VARIABLE}}}"'

_PYTHON = re.compile(r"python[\d.]*")
# As the first word of a command these mean the task's, as they do anywhere else in it.
_OF_THE_TASK = re.compile(r"(?:python|pytest|pip)[\d.]*")
# A program that lies here needs no pinning, and may be one of the shell's own commands.
_SYSTEM_FOLDERS = ("/bin", "/usr/bin")
# A script's interpreter. The first form is what pip writes where the interpreter's path is long.
_SHEBANG = re.compile(
    r"""#!.*\n'''exec' ["']?(?P<by_pip>[^"'\s]+)|#! *(?:\S*/env +(?:-S +)?)?(?P<plain>\S+)"""
)
_SHEBANG_BYTES = 1024
# What a program in `PREFIX/bin` may load from `PREFIX`.
_INSTALLATION_PARTS = ("bin", "lib", "lib64", "pyvenv.cfg")
_SITES = ("lib/python*/site-packages", "*venv/lib/python*/site-packages")


class Program:
    """An agent's command, with its program pinned so that the task's `PATH` cannot change it.

    Attributes:
        command: What to run.
        readable: The program, the files that the command names, and their installations.
        sites: The folders of packages of each Python, other than ours, that those run on.
        named_folders: Those where packages may lie, in what the user lets the agent read.
        sources: The Python code of the program, if it may run on our interpreter.
    """

    def __init__(self, located: Located, read: list[str]) -> None:
        self.command = located.command
        self.readable = [*_needed_to_run(located.files), *read]
        self.named_folders = [folder for path in read for folder in _package_folders_in(path)]
        self.sites = [site for file in located.files for site in _sites_behind(file)]
        self.sources: list[bytes] = []
        # Whether it is known to run on our interpreter.
        self._is_ours = False

        if located.program:
            self._pin(located.program)
        self._find_our_python(located.files)
        # What it cannot start without.
        self._first_imports = {name for code in self.sources for name in _imports_at_top(code)}
        if PYTHON_VARIABLE in self.command:
            self.sources += [file.read_bytes() for path in read for file in _modules_in(Path(path))]

    def needs_our_interpreter(self, provided: Collection[str]) -> bool:
        """Whether it does, on a task whose own environment has these top-level modules.

        A plain `python agent.py` is the task's Python, unless the script could not start there.
        """
        missing = self._first_imports - {*provided, *sys.stdlib_module_names}
        return self._is_ours or bool(missing)

    def _pin(self, program: str) -> None:
        """Put the program's path in place of the first word, after its Python if that is ours."""
        first = words(self.command)[0]
        if _OF_THE_TASK.fullmatch(first):
            return
        python = _python_behind(program)
        pinned = shlex.quote(program)
        if python and _is_our_python(python):
            if python == program:
                return
            self._is_ours = True
            self.sources.append(Path(program).read_bytes())
            pinned = f"{_OUR_PYTHON} {pinned}"
        elif python is None and os.path.dirname(program) in _SYSTEM_FOLDERS:
            return
        self.command = with_word_replaced(self.command, first, pinned)

    def _find_our_python(self, files: list[str]) -> None:
        """Leave to each turn every Python that is ours by its path, or that runs a named script."""
        all_words = words(self.command)
        for word in dict.fromkeys(filter(_is_python, all_words)):
            is_by_path = _is_our_python(word)
            if "/" in word and not is_by_path:
                continue
            sources = _code_run_by(all_words[all_words.index(word) + 1 :], files, is_by_path)
            if is_by_path or sources:
                self.command = with_word_replaced(self.command, word, _OUR_PYTHON)
                self._is_ours = self._is_ours or is_by_path
                self.sources += sources


def _is_python(path: str) -> bool:
    return bool(_PYTHON.fullmatch(os.path.basename(path)))


def _python_behind(file: str) -> str | None:
    """The file itself if it is a Python, or else the Python in its first line."""
    if not os.access(file, os.X_OK):
        return None
    python = file if _is_python(file) else _interpreter_of(Path(file))
    return python if python and _is_python(python) else None


def _sites_behind(file: str) -> list[str]:
    python = _python_behind(file)
    return interpreters.sites_of(python) if python and not _is_our_python(python) else []


def _is_our_python(path: str) -> bool:
    return _is_python(path) and os.path.dirname(path) == os.path.dirname(sys.executable)


def _code_run_by(arguments: list[str], files: list[str], with_inline: bool) -> list[bytes]:
    """The code that a Python with these arguments starts with, if it is not the workspace's."""
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if argument == "-m":
            return [f"import {following}".encode()]
        if argument == "-c":
            return [os.fsencode(following)] if with_inline else []
        if not argument.startswith("-"):
            path = os.path.expanduser(argument)
            return [Path(path).read_bytes()] if path in files else []
    return []


def _imports_at_top(code: bytes) -> Iterator[str]:
    """The top-level modules that a script imports whatever happens."""
    with suppress(SyntaxError, ValueError):
        for statement in syntax.parse(code).body:
            if isinstance(statement, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in statement.names)
            elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
                yield statement.module.partition(".")[0]


def _modules_in(path: Path) -> list[Path]:
    """The Python files of a module, of a package, or directly in a folder."""
    if not path.is_dir():
        return [path] if path.suffix == ".py" else []
    is_package = (path / "__init__.py").exists()
    return [file for file in path.glob("**/*.py" if is_package else "*.py") if file.is_file()]


def _package_folders_in(path: str) -> list[str]:
    """Our own packages count only if they are named, and not for lying in the project's folder."""
    found = [f"{path}/src"]
    for pattern in _SITES:
        found += glob.glob(f"{glob.escape(path)}/{pattern}", include_hidden=True)
    is_our_environment = os.path.realpath(path) == os.path.realpath(sys.prefix)
    ours = [] if is_our_environment else package_folders()
    inside = [folder for folder in map(os.path.realpath, found) if folder not in ours]
    return [folder for folder in (os.path.realpath(path), *inside) if os.path.isdir(folder)]


def _needed_to_run(files: list[str]) -> list[str]:
    """These files and this interpreter, with the installations of the programs among them.

    For `~/.local/bin/aider` that is the link's target, the interpreter in its first line, that
    interpreter's virtual environment, and the Python that the environment was made from.
    """
    found: set[str] = set()
    pending = [sys.executable, *files]
    while pending:
        path = pending.pop()
        if path not in found and os.path.exists(path):
            found.add(path)
            pending += _directly_needed_by(Path(path))
    if sys.prefix != sys.base_prefix:
        # All that our virtual environment has there is our own packages and their commands.
        found -= {f"{sys.prefix}/{name}" for name in ("bin", "lib", "lib64")}
    return sorted(found)


def _directly_needed_by(path: Path) -> Iterator[str]:
    """Paths that a file may need when it is run. Some of them may not exist."""
    if not path.is_file():
        return
    yield os.path.realpath(path)

    if path.name == "pyvenv.cfg":
        for home in re.findall(r"(?m)^home *= *(.+)", path.read_text(errors="replace")):
            yield f"{home.strip()}/python3"

    if "node_modules" in path.parts:
        outermost = path.parts.index("node_modules")
        yield str(Path(*path.parts[: outermost + 1]))

    if path.parent.name == "bin":
        for name in _INSTALLATION_PARTS:
            yield str(path.parent.parent / name)

    interpreter = _interpreter_of(path)
    if interpreter:
        yield interpreter


def _interpreter_of(path: Path) -> str | None:
    with path.open("rb") as file:
        shebang = _SHEBANG.match(os.fsdecode(file.read(_SHEBANG_BYTES)))
    if shebang is None:
        return None
    return shutil.which(shebang["by_pip"] or shebang["plain"], path=search_path())
