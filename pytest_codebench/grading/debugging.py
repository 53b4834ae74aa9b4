"""What a job says when it runs an attempt again for the debugger, and not for a grade."""

from typing import Literal

from msgspec import Struct

# `driver/debugger.py` says what each does.
Mode = Literal["locals", "post mortem", "step"]


class Debug(Struct, frozen=True):
    """The check runs up to its first failure, with the same isolation as for its grade."""

    mode: Mode
    check: str
    # The test to debug. With None it is the first.
    test: str | None
    # The descriptor of the socket that the sandbox's processes get as their output. It belongs to
    # the controller's process, so only a worker in that process can take the job.
    terminal: int
    # Whether the attempt ran out of time, so that no exception would ever stop it.
    has_timed_out: bool = False
    # After how long such a program is interrupted. The task's grader sets it from the limits.
    patience_seconds: float = 0.0

    @property
    def waits_for_user(self) -> bool:
        """Whether the run stops at a prompt, so that no limit on time may end it."""
        return self.mode != "locals"
