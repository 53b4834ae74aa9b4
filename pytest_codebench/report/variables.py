"""Take the values of agents' variables out of a report, as it is made and as it is read.

An agent's command, such as `API_KEY=abc123 my-agent`, may hold a key, and reports get shared.
"""

import re
from collections.abc import Iterator

from pytest_codebench.attempts import SpooledAttempts
from pytest_codebench.models.agents.masking import Mask
from pytest_codebench.models.agents.variables import (
    Variable,
    arguments_without_values,
    command_without_values,
    set_by_arguments,
    set_by_command,
    source_without_values,
)
from pytest_codebench.records import Attempt, ModelInfo, Report

# A line as `env` prints it.
_LISTED_VARIABLE = re.compile(r"^(\w+)=(.+)", re.MULTILINE)


def hide_in_settings(report: Report) -> None:
    """Mask the command line and the agents' commands, in place."""
    report.run.command = arguments_without_values(report.run.command, report.models)
    for info in report.models.values():
        command = _command(info)
        if command:
            info.source = source_without_values(info.source)
            info.settings = info.settings | {"agent": command_without_values(command)}


def hide_everywhere(report: Report, attempts: SpooledAttempts) -> None:
    """Mask, in place, a report and its attempts, which may have been saved with the values."""
    agents = {name: info for name, info in report.models.items() if _command(info)}
    mask = Mask(_revealed_variables(report, agents))
    if agents:
        for index, attempt in enumerate(attempts):
            if attempt.model in agents:
                spec = report.tasks[attempt.task].spec or ""
                attempts[index] = mask.hide_in_attempt(attempt, spec)
    report.run.warnings = [mask.hide(warning) for warning in report.run.warnings]
    hide_in_settings(report)


def _revealed_variables(report: Report, agents: dict[str, ModelInfo]) -> set[Variable]:
    """The values that a report gives away. The run's environment is gone, so only it can tell."""
    variables = set(set_by_arguments(report.run.command))
    if not agents:
        return variables
    for info in agents.values():
        variables.update(set_by_command(_command(info)))
    for attempt in report.attempts:
        if attempt.model in agents:
            variables.update(_printed(attempt, agents[attempt.model]))
    return variables


def _command(info: ModelInfo) -> str:
    """An agent's command, and nothing for any other model."""
    command = info.settings.get("agent")
    return command if isinstance(command, str) else ""


def _printed(attempt: Attempt, agent: ModelInfo) -> Iterator[Variable]:
    """The variables that were passed to the agent, and that its transcript lists."""
    names = agent.settings.get("env")
    if not isinstance(names, list):
        return
    for name, value in _LISTED_VARIABLE.findall(attempt.reply or ""):
        if name in names:
            yield Variable(name, value)
