"""Replies, grades and calibrations, each kept under a hash of what it depends on."""

from pytest_codebench.store.database import Store
from pytest_codebench.store.keys import content_key, streamed_key

__all__ = ["Store", "content_key", "streamed_key"]
