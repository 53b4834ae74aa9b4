"""Replies and grades, kept by the content that they depend on."""

from pytest_codebench.store.database import Store, content_key

__all__ = ["Store", "content_key"]
