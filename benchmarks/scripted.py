"""A loopback endpoint with a script behind it, and a run against it. No model is involved."""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

TASK = Path(__file__).parents[1] / "tests/cases/merge_ranges"
PROGRAM = (TASK / "reference.py").read_text()


def serve(answer: Callable[[dict], dict]) -> str:
    """The base URL of a server whose `answer` turns a request into the assistant's message."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            message = {"role": "assistant", **answer(request)}
            reply = {"id": "1", "object": "chat.completion", "created": 1, "model": "script"}
            reply["choices"] = [{"index": 0, "message": message, "finish_reason": "stop"}]
            reply["usage"] = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"


def run(folder: str, url: str, *options: str) -> list[dict]:
    """The attempts of the script at `url` on one task."""
    shutil.copytree(TASK, Path(folder, "tasks", TASK.name))
    command = [sys.executable, "-m", "pytest", "-q", "--codebench-model=openai:script"]
    command += [f"--codebench-base-url={url}", "--codebench-report=report.json", *options]
    subprocess.run(command, cwd=folder, env=os.environ | {"OPENAI_API_KEY": "none"}, check=False)
    return json.loads(Path(folder, "report.json").read_text())["attempts"]
