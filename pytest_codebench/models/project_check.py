"""Check all of `[tool.codebench]`, so that a slip shows whichever tables a run uses."""

from pathlib import Path

from pytest_codebench.analysis.sarif import ScannerConfig
from pytest_codebench.models.agents.settings import AgentSettings
from pytest_codebench.models.settings import named_models
from pytest_codebench.project import read_tables


def check_project(project: Path) -> None:
    named_models(project)
    read_tables(project, "agents", AgentSettings)
    read_tables(project, "scanners", ScannerConfig)
