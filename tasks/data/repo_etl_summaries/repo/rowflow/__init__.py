"""Small, declarative import pipelines for tabular data."""

from .errors import ConfigError, RowError
from .pipeline import Pipeline

__all__ = ["ConfigError", "Pipeline", "RowError"]
