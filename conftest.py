"""Enables pytester for the tests, and is the worked example of the statistics hook."""

import pytest

pytest_plugins = ["pytester"]


@pytest.hookimpl(optionalhook=True)
def pytest_codebench_stats(report):
    """Add `stats.timeouts`: for each model, how many of its attempts ran out of time."""
    timeouts = dict.fromkeys(report.models, 0)
    for attempt in report.attempts:
        if attempt.reason == "timeout":
            timeouts[attempt.model] += 1
    return {"timeouts": timeouts}
