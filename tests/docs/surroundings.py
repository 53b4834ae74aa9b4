"""What the examples find around them: a home of their own, and stand-ins for the outside world.

Every model, sample and published set here is made up.
"""

import json
import os
import socketserver
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import matplotlib

from pytest_codebench.importers import published

from ..released import endpoint

# By name: a task's category and reference, its hidden test, and whether `a` and `b` solve it.
_TASKS = {
    "double": ("numbers", "2 * x", "(3) == 6", True, True),
    "negate": ("numbers", "-x", "(3) == -3", True, True),
    "square": ("numbers", "x * x", "(3) == 9", True, False),
    "shout": ("text", "x.upper()", "('a') == 'A'", True, False),
    "mirror": ("text", "x[::-1]", "('ab') == 'ba'", False, True),
    "trim": ("text", "x.strip()", "(' a ') == 'a'", True, False),
}


class _RefusingProxy(socketserver.StreamRequestHandler):
    """Notes each request that is meant for another host, and passes none on."""

    def handle(self):
        self.server.requests.append(self.rfile.readline().decode().strip())
        self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")


@contextmanager
def closed_world(home: Path):
    """Gives the variables for a page's examples, and a list of the requests that were refused.

    A hosted model is played by a loopback server, and a request for any other host is refused.
    """
    proxy = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _RefusingProxy)
    proxy.requests = []
    threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
    with proxy, endpoint.serving(0) as model:
        address = f"http://127.0.0.1:{proxy.server_address[1]}"
        variables = {
            **offline_variables(home),
            **dict.fromkeys(["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"], address),
            **dict.fromkeys(["no_proxy", "NO_PROXY"], "127.0.0.1"),
            **endpoint.KEYS,
            "OPENAI_BASE_URL": model.url,
            "ANTHROPIC_BASE_URL": model.url.removesuffix("/v1"),
        }
        try:
            yield variables, proxy.requests
        finally:
            proxy.shutdown()


def offline_variables(home: Path) -> dict[str, str]:
    """A whole environment, with this Python first on its PATH and none of the user's settings."""
    return {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "CODEBENCH_CACHE": str(home / "cache"),
        "GIT_ALLOW_PROTOCOL": "file",
        # Otherwise matplotlib would list the machine's fonts again for every page.
        "MPLCONFIGDIR": matplotlib.get_cachedir(),
        "HF_HUB_OFFLINE": "1",
        "PIP_NO_INDEX": "1",
        "UV_OFFLINE": "1",
    }


def make_saved_run(folder: Path) -> Path:
    """Grade the made-up models `a` and `b` on six small tasks, and give the report's path."""
    for name, (category, body, call, *solved) in _TASKS.items():
        right, wrong = f"def {name}(x):\n    return {body}\n", f"def {name}(x):\n    return x\n"
        files = {
            f"tasks/{name}/spec.md": f"Write `{name}(x)`, which returns `{body}`.\n",
            f"tasks/{name}/task.toml": f'category = "{category}"\n',
            f"tasks/{name}/reference.py": right,
            f"tasks/{name}/test_hidden.py": (
                f"def test_it(solution):\n    assert solution.{name}{call}\n"
            ),
            f"a/{name}.py": right if solved[0] else wrong,
            f"b/{name}.py": right if solved[1] else wrong,
        }
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)

    options = ["model=a", "model=b", "fail-under=0", "report=run.json"]
    command = [sys.executable, "-m", "pytest", "-n0", *(f"--codebench-{each}" for each in options)]
    subprocess.run(command, cwd=folder, env=offline_variables(folder / "home"), check=True)
    return folder / "run.json"


def supply_humaneval(folder: Path, home: Path, monkeypatch) -> None:
    """Put one made-up task into the cache as the suite `humaneval`, and write `samples.jsonl`."""
    task = {
        "task_id": "HumanEval/0",
        "prompt": 'def double(x):\n    """Twice x."""\n',
        "entry_point": "double",
        "canonical_solution": "    return 2 * x\n",
        "test": "def check(candidate):\n    assert candidate(2) == 4\n",
    }
    source = home / "HumanEval.jsonl"
    source.write_text(json.dumps(task))
    monkeypatch.setenv("CODEBENCH_CACHE", offline_variables(home)["CODEBENCH_CACHE"])
    monkeypatch.setattr(published, "download", lambda name: source)
    published.published_suite("humaneval")

    sample = {"task_id": "HumanEval/0", "completion": "    return x + x\n"}
    (folder / "samples.jsonl").write_text(json.dumps(sample) + "\n")
