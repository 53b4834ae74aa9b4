import json
import shutil
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pytest_codebench.models.chat.client import Client
from pytest_codebench.models.chat.meter import Meter
from pytest_codebench.models.settings import ModelSettings
from pytest_codebench.models.sources import open_provider
from pytest_codebench.store import Store


class Endpoint(ThreadingHTTPServer):
    """A loopback server that speaks the APIs' wire formats, and records every request.

    `answer(body)` gives a reply's text or `(text, finish)`, which is streamed if the request asks
    for that. Or it gives `(status, error, headers)`, a dict or raw bytes to send with a 200, an
    iterator of a stream's events, or None to drop the connection. An error that is bytes is the
    whole body. In a stream, bytes are sent as they are, and None drops the connection.
    """

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.headers = []
        self.paths = []
        # What Anthropic's Models API says of each model.
        self.models = {}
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
        self.server.paths.append(self.path)
        match self.server.answer(body):
            case None:
                self.close_connection = True
            case bytes(raw):
                self._send(200, raw)
            case dict(document):
                self._send(200, json.dumps(document).encode())
            case Iterator() as events:
                self._stream(events)
            case (int(status), bytes(raw), headers):
                self._send(status, raw, headers)
            case (int(status), error, headers):
                self._send(status, json.dumps({"type": "error", "error": error}).encode(), headers)
            case (text, finish):
                self._reply(body, text, finish)
            case text:
                self._reply(body, text, "stop")

    def do_GET(self):
        model = self.server.models.get(self.path.removeprefix("/v1/models/"))
        self._send(200 if model else 404, json.dumps(model).encode())

    def _reply(self, body, text, finish):
        apis = {
            "/v1/chat/completions": (_completion, _chunks),
            "/v1/messages": (_message, _events),
            "/v1/completions": (_continuation, lambda whole, request: iter([whole])),
        }
        wrap, split = apis[self.path]
        if body.get("stream"):
            self._stream(split(wrap(text, finish), body))
        else:
            self._send(200, json.dumps(wrap(text, finish)).encode())

    def _stream(self, events):
        self.protocol_version = "HTTP/1.1"
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()
        for event in events:
            if event is None:
                return
            if isinstance(event, dict):
                name = f"event: {event['type']}\n" if "type" in event else ""
                event = f"{name}data: {json.dumps(event)}\n\n".encode()
            self.wfile.write(b"%x\r\n%b\r\n" % (len(event), event))
        self.wfile.write(b"0\r\n\r\n")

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


def _continuation(text, finish):
    reason = {"truncated": "length"}.get(finish, finish)
    return _completion(text, finish) | {
        "choices": [{"index": 0, "text": text, "finish_reason": reason}]
    }


def _chunks(completion, request):
    (choice,), usage = completion.pop("choices"), completion.pop("usage")
    chunk = completion | {"object": "chat.completion.chunk", "usage": None}
    text = choice["message"]["content"]
    first = choice["message"] | {"content": text and text[:2]}
    for delta in first, {"content": text and text[2:]}:
        yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    if request.get("stream_options", {}).get("include_usage"):
        yield chunk | {"choices": [], "usage": usage}
    yield b"data: [DONE]\n\n"


def _events(message, request):
    empty = {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | empty}
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        kind = block["type"]
        yield {"type": "content_block_start", "index": index, "content_block": block | {kind: ""}}
        delta = {"type": f"{kind}_delta", kind: block[kind]}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    delta = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": 30}}
    yield {"type": "message_stop"}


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


@pytest.fixture(params=["openai", "anthropic"])
def connect(request, endpoint, store, tmp_path):
    """Makes a client of the endpoint, as a new run would."""

    def connect(cap=None, **settings):
        settings = ModelSettings(f"{request.param}:m", base_url=endpoint.url, **settings)
        provider = open_provider(settings, tmp_path, None)
        return Client(provider, settings, store, Meter(connect.warnings.append, cap))

    connect.warnings, connect.api = [], request.param
    return connect


@pytest.fixture
def project(cases, tmp_path):
    shutil.copytree(cases / "merge_ranges", tmp_path / "tasks" / "merge_ranges")
    (tmp_path / "pyproject.toml").touch()
    return tmp_path


@pytest.fixture
def task(project):
    return project / "tasks" / "merge_ranges"


@pytest.fixture
def right(task):
    return (task / "reference.py").read_text()


def arguments(*options):
    ours = [o if o.startswith("-") else f"--codebench-{o}" for o in options]
    return ["-n0", "--capture=no", "--codebench-report=report.json", *ours]


@pytest.fixture
def run(project, monkeypatch, capsys):
    """The attempts of a run, by model. It shares this process, which has paid for the imports."""
    monkeypatch.chdir(project)

    def run(*options, checks="hidden", plugins=(), exits=(0, 1)):
        code = pytest.main(arguments(f"checks={checks}", *options), list(plugins))
        run.output, path = "".join(capsys.readouterr()), project / "report.json"
        assert code in exits, run.output
        run.report = json.loads(path.read_text()) if path.exists() else {"models": {}}
        attempts = run.report.get("attempts")
        return {m: [a for a in attempts if a["model"] == m] for m in run.report["models"]}

    return run


def labels(attempts):
    return [":".join(filter(None, [a["outcome"], a["reason"]])) for a in attempts]
