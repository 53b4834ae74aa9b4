"""Two processes on one store."""

import subprocess
import sys
import threading
import time

from pytest_codebench.models.loading import asker
from pytest_codebench.records import Message

OTHER_RUN = """
import sys
from pathlib import Path
from pytest_codebench.models.loading import asker
from pytest_codebench.records import Message
from pytest_codebench.store import Store

ask = asker("openai:m", store=Store(Path(sys.argv[1])), project=Path(sys.argv[1]))
ask([Message("user", "first")])
ask([Message("user", "second")])
"""


def test_a_reply_is_awaited_from_the_other_run_unless_that_is_killed(endpoint, store, tmp_path):
    ask = asker("openai:m", store=store, project=tmp_path)
    ask([Message("user", "Load the SDK.")])
    arrived = {"first": threading.Event(), "second": threading.Event()}

    def answer(body):
        question = body["messages"][0]["content"]
        if arrived[question].is_set():
            return "Asked again."
        arrived[question].set()
        # Time for this process to send the same request, if it would.
        time.sleep(0.5)
        if question == "second":
            other.kill()
        return "Asked once."

    endpoint.answer = answer
    with subprocess.Popen([sys.executable, "-c", OTHER_RUN, store.folder]) as other:
        assert arrived["first"].wait(120)
        assert ask([Message("user", "first")]) == "Asked once."
        assert arrived["second"].wait(120)
        assert ask([Message("user", "second")]) == "Asked again."
    assert len(endpoint.requests) == 1 + 3
