"""Where workers can run. This imports little, so that they can be started before all else loads."""

import os
from collections.abc import Callable
from typing import Any

# Opens an execnet gateway, and returns `serve_on` it.
Connect = Callable[[], Any]

# Imports make little garbage, so the collector is off until they are done.
_SERVE = """\
import gc
gc.disable()
from pytest_codebench.grading.serving import serve
gc.freeze()
gc.enable()
serve(channel)
"""


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def serve_on(gateway: Any) -> Any:
    """The channel to a new worker, which loads its code and then waits for its settings."""
    return gateway.remote_exec(_SERVE)
