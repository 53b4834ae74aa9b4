"""Replies, grades and calibrations, each kept under a hash of what it depends on."""

from pytest_codebench.store.database import STORE_FOLDER, Store
from pytest_codebench.store.keys import content_key, streamed_key

__all__ = ["STORE_FOLDER", "Store", "content_key", "streamed_key"]
