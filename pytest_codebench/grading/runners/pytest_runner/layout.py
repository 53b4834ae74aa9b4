"""Which of a task's files one check's judge is given. It gets no more than the check needs."""

import hashlib
import os
import re
from typing import NamedTuple

from pytest_codebench.answers.patch.applying import Tree
from pytest_codebench.bridge.profile import Habits, names_in_code, names_in_spans
from pytest_codebench.grading.runners.pytest_runner.needs import Needs, needs
from pytest_codebench.grading.testfiles import is_test_path
from pytest_codebench.records import TEST_CHECKS
from pytest_codebench.suite.task import Task

_NEVER = re.compile(
    r"(wrong|repo|overlay)/.*|reference\.(py|patch)|solution\.py|turns\.toml|task\.toml"
)
_PYTEST_SETTINGS = ("pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "tox.ini")


class Layout(NamedTuple):
    # A name that no candidate can guess, for the folder that holds `files`.
    secret: str
    files: Tree
    # Those that a patched repository lacks, or must not keep its own of.
    added: list[str]
    # Among them, the task's folder or the repository's root.
    folder: str
    targets: list[str]
    # Among `files`, the Python files that are or that serve the tests.
    test_files: list[str]
    reference: str | None
    needs: Needs
    # What the judge knows before the reference has run.
    habits: Habits


def lay_out(task: Task, check: str, packages: list[str]) -> Layout:
    """`packages` are a repository's, once the reference has been applied."""
    own = {name: body for name, body in task.files.items() if not _NEVER.fullmatch(name)}
    target = f"test_{check}.py"
    targets = [] if check == "repo" else [target]
    conftests = [name for name in own | task.support if name.lstrip("./") == "conftest.py"]
    sources = _reachable(own | task.support, targets + conftests)
    for other in TEST_CHECKS:
        if f"test_{other}.py" not in sources:
            own.pop(f"test_{other}.py", None)
    depth = max((name.count("../") for name in task.support), default=0)
    folder = "/".join(["suite"] * depth + ["repo" if task.is_repository else "task"])
    tree = added = own | task.support
    if task.is_repository:
        overlay = task.under("overlay") if check == "hidden" else {}
        repository = task.under("repo") | overlay
        tests = {n: b for n, b in repository.items() if is_test_path(n) and n.endswith(".py")}
        targets += [name for name in overlay if _is_test_file(name)]
        if check != "repo":
            conftests += [name for name in tests if name.endswith("conftest.py")]
            tests = _reachable(tests | sources, targets + conftests)
        added = {n: b for n, b in tree.items() if n not in repository or n in targets} | overlay
        tree, sources = repository | added, sources | tests
    uses_reference = any(b"reference" in source for source in sources.values())
    reference = task.reference if uses_reference and not task.is_repository else None
    found = _needs(task, sources, reference, packages)
    files = {os.path.normpath(f"{folder}/{name}"): body for name, body in tree.items()}
    # It ends pytest's search for settings before that leaves the sandbox.
    files["pytest.ini"] = b""
    shown = task.spec + (task.starter or "") + (task.text("test_public.py") or "")
    habits = Habits(
        stated=names_in_code(shown),
        specified=names_in_spans(task.spec),
        baited=check == "security",
        facets=found.facets,
        libraries=found.libraries,
        assigned=sorted(found.usage.assigned),
        inspected=found.usage.inspected,
        salt=hashlib.sha256(b"".join(sorted(sources.values()))).hexdigest(),
    )
    secret = os.urandom(16).hex()
    paths = ["pytest.ini", *(os.path.normpath(f"{folder}/{name}") for name in added)]
    test_files = [os.path.normpath(f"{folder}/{name}") for name in sources]
    return Layout(secret, files, paths, folder, targets, test_files, reference, found, habits)


def _needs(task: Task, sources: Tree, reference: str | None, packages: list[str]) -> Needs:
    local = {part.removesuffix(".py") for name in sources for part in name.split("/")}
    repository = task.under("repo")
    found = needs(sources, {*local, *packages}, repository=task.is_repository)
    filters_warnings = any(b"filterwarnings" in repository.get(n, b"") for n in _PYTEST_SETTINGS)
    if filters_warnings and "warnings" not in found.facets:
        found.facets.append("warnings")
    if reference and found.stateless:
        stateless = needs({"reference.py": reference.encode()}, local, repository=False).stateless
        found = found._replace(stateless=stateless)
    has_conftest = any(name.rpartition("/")[2] == "conftest.py" for name in sources)
    return found._replace(cold=found.cold or has_conftest or task.is_repository)


def _is_test_file(path: str) -> bool:
    return re.fullmatch(r"(.*/)?(test_[^/]*|[^/]*_test)\.py", path) is not None


def _reachable(files: Tree, targets: list[str]) -> Tree:
    """The targets, and the modules that any of those names."""
    modules = {name: body for name, body in files.items() if name.endswith(".py")}
    pending = [n for n in modules if n in targets]
    found: Tree = {}
    while pending:
        name = pending.pop()
        found[name] = modules.pop(name)
        if modules.keys() - {"starter.py", *pending}:
            lines = re.findall(rb"(?m)^.*(?:import|pytest_plugins).*$", found[name])
            words = {word.decode() for word in re.findall(rb"\w+", b" ".join(lines))}
            named = [
                n for n in modules if words & set(n.removesuffix(".py").split("/")[-2:]) - {"tests"}
            ]
            pending += [n for n in named if n not in pending]
    return found
