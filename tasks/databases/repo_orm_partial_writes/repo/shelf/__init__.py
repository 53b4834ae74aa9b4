"""A thin table layer over SQLite."""

from .database import Database
from .errors import Conflict, Invalid, NotFound
from .fields import Field
from .migrations import migrate
from .table import Table

__all__ = ["Conflict", "Database", "Field", "Invalid", "NotFound", "Table", "migrate"]
