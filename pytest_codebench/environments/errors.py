"""The one way in which the making of an environment fails."""


class BuildFailed(Exception):
    """A task's interpreter, packages or project cannot be had. The message says why."""
