"""A test runner for device labs, where setting things up is slow."""

from .results import Result, Skip, SuiteError
from .runner import run
from .suite import Suite

__all__ = ["Result", "Skip", "Suite", "SuiteError", "run"]
