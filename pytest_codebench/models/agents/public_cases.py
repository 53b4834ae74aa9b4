"""Give an agent a task's public cases, and a test file that runs them."""

from importlib.resources import files

from pytest_codebench.suite.cases import as_line
from pytest_codebench.suite.names import CHECKER
from pytest_codebench.suite.task import Task


def public_files(task: Task) -> dict[str, str]:
    """By name, the files of a task's public check, as an agent's workspace holds them.

    A checker is never among them, since it may work out the right answer.
    """
    case_file = task.case_files.get("public")
    if case_file is None:
        tests = task.text("test_public.py")
        return {"test_public.py": tests} if tests else {}

    settings = {
        "CALLED": task.called if case_file.has_calls else None,
        "TOLERANCE": task.config.tolerance,
        "HAS_CHECKER": CHECKER in task.files,
        "PRELUDE": task.config.prelude,
    }
    assignments = "\n".join(f"{name} = {value!r}" for name, value in settings.items())
    template = files(__package__).joinpath("test_public.py.txt").read_text(encoding="utf-8")
    return {
        case_file.name: "".join(as_line(case.row) for case in case_file.cases()),
        "test_public.py": template.replace("# SETTINGS", assignments),
    }
