"""How builds are run, and how they fail. Every worker imports this, so it must stay light."""

import threading
from dataclasses import dataclass, field


class BuildFailed(Exception):
    """A task's interpreter, packages or project cannot be had. The message says why."""


@dataclass
class Supervision:
    """How a worker has its builds run."""

    # Whether they also run on a machine that has no sandbox.
    unconfined: bool = False
    # Setting this ends them, from any thread.
    stop: threading.Event = field(default_factory=threading.Event)
