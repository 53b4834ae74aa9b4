"""A very small WSGI framework."""

from .app import App
from .messages import HTTPError, Request, Response

__all__ = ["App", "HTTPError", "Request", "Response"]
