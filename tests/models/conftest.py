import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pytest_codebench.store import Store
from pytest_codebench.suite.config import TaskConfig
from pytest_codebench.suite.task import Task


class Endpoint(ThreadingHTTPServer):
    """A loopback server that speaks both APIs' wire formats, and records every request.

    `answer(body)` gives a reply's text, `(text, finish)`, `(status, error, headers)`, raw bytes
    to send with a 200, or None to drop the connection.
    """

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.headers = []
        self.answer = lambda body: "Hello."

    def play(self, *answers):
        """Give these answers in turn, and the last one from then on."""
        queue = list(answers)
        self.answer = lambda body: queue.pop(0) if len(queue) > 1 else queue[0]

    def handle_error(self, request, client_address):
        """A killed run leaves its connections half open."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.headers.append(self.headers)
        wrap = {"/v1/chat/completions": _completion, "/v1/messages": _message}[self.path]
        match self.server.answer(body):
            case None:
                self.close_connection = True
            case bytes(raw):
                self._send(200, raw)
            case (int(status), error, headers):
                self._send(status, json.dumps({"type": "error", "error": error}).encode(), headers)
            case (text, finish):
                self._send(200, json.dumps(wrap(text, finish)).encode())
            case text:
                self._send(200, json.dumps(wrap(text, "stop")).encode())

    def _send(self, status, payload, headers=()):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **dict(headers)}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


def _completion(text, finish):
    message = {"role": "assistant", "content": text or None, "refusal": None}
    if finish == "refusal":
        message |= {"content": None, "refusal": text}
    reason = {"truncated": "length", "refusal": "stop"}.get(finish, finish)
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": "m-2025",
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 70, "completion_tokens": 30, "total_tokens": 100},
    }


def _message(text, finish):
    thought = {"type": "thinking", "thinking": "def draft(): pass", "signature": "s"}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "m-2025",
        "content": [thought, {"type": "text", "text": text}] if text else [],
        "stop_reason": {"stop": "end_turn", "truncated": "max_tokens"}.get(finish, "refusal"),
        "stop_sequence": None,
        "usage": {"input_tokens": 70, "output_tokens": 30},
    }


@pytest.fixture
def endpoint(monkeypatch):
    server = Endpoint()
    for api in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{api}_BASE_URL", server.url)
        monkeypatch.setenv(f"{api}_API_KEY", "sk-test-0123456789abcdef")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "store")
    yield store
    store.close()


@pytest.fixture
def make_task():
    def make(files=(), id="t", suite=None, **config):
        texts = {"spec.md": f"Write `f` for {id}.", "test_hidden.py": "", **dict(files)}
        encoded = {name: text.encode() for name, text in texts.items()}
        return Task(id, f"/suite/{id}", TaskConfig(**config), encoded, suite=suite)

    return make
