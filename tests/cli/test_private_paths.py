"""The commands hide from the sandbox what a run does. test_visibility.py tries the hiding."""

import shutil

import pytest
from click.testing import CliRunner

from pytest_codebench.cli import main
from pytest_codebench.run import engine


@pytest.mark.parametrize(
    ("line", "output"), [("audit --report", "audit.json"), ("harden --output", "new.patch")]
)
def test_the_project_home_tasks_and_output_are_secret(cases, tmp_path, monkeypatch, line, output):
    shutil.copytree(cases / "merge_ranges", tmp_path / "suite/task")
    (tmp_path / "project/sub").mkdir(parents=True)
    (tmp_path / "project/pyproject.toml").touch()
    monkeypatch.chdir(tmp_path / "project/sub")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    secrets = []

    def stop(settings, store):
        secrets.extend(settings.secrets)
        raise SystemExit

    monkeypatch.setattr(engine, "Calibrations", stop)
    CliRunner().invoke(main, [*line.split(), str(tmp_path / output), str(tmp_path / "suite/task")])
    assert {str(tmp_path / name) for name in ("project", "home", "suite", output)} <= set(secrets)
