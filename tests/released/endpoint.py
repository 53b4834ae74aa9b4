"""A loopback server that plays the models of the examples, in OpenAI's and Anthropic's formats."""

import errno
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# A reply is stored under its model's URL, so the examples' port is fixed. It lies below the range
# from which free ports are handed out.
PORT = 28417
URL = f"http://127.0.0.1:{PORT}/v1"
WAIT_FOR_PORT_SECONDS = 200
KEYS = {"OPENAI_API_KEY": "made-up-0123456789", "ANTHROPIC_API_KEY": "made-up-0123456789"}

WRONG_PROGRAM = "```python\ndef clamp(values, low, high):\n    return values\n```"
RIGHT_PROGRAM = """\
Each value is held between the bounds:

```python
def clamp(values, low, high):
    assert values is not None
    if low > high:
        raise ValueError("crossed bounds")
    return [max(low, min(high, value)) for value in values]
```"""
RIGHT_EDIT = """\
```diff
--- a/shop/cart.py
+++ b/shop/cart.py
@@ -1,2 +1,2 @@
-def total(prices):
-    return sum(prices)
+def total(prices, discount=0):
+    return sum(prices) - discount
```"""
# By model, the text of its every reply and why that ends.
FIXED_REPLIES = {
    "refuses": ("", "refused"),
    "empty": ("", "stop"),
    "cut-off": ("```python\ndef clamp(", "truncated"),
    "drafts": ("<turn>Write `double`.</turn><turn>Tidy it.</turn>", "stop"),
}
# The model `cut-prompt` says that it read this many tokens, however long the prompt is.
SMALL_WINDOW = 2048


class Endpoint(ThreadingHTTPServer):
    """Answers each request for a reply, and keeps its body in `requests`."""

    def __init__(self, port):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []


@contextmanager
def serving(port):
    """A running endpoint. Port 0 is any free one."""
    with _once_the_port_is_free(port) as endpoint:
        threading.Thread(target=endpoint.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield endpoint
        finally:
            endpoint.shutdown()


def _once_the_port_is_free(port):
    """Tests that run side by side take turns on the fixed port."""
    deadline = time.monotonic() + WAIT_FOR_PORT_SECONDS
    while True:
        try:
            return Endpoint(port)
        except OSError as error:
            if error.errno != errno.EADDRINUSE or time.monotonic() > deadline:
                raise
        time.sleep(0.1)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        if request["model"] == "down":
            self._send(503, {"error": {"message": "The model is down."}})
        elif self.path.endswith("/messages"):
            self._send(200, _anthropic_message(request))
        else:
            self._send(200, _openai_completion(request))

    def do_GET(self):
        self._send(404, {})

    def _send(self, status, document):
        body = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def _reply(request):
    """The text, and why it ends. A program is wrong in the first turn, and right from then on."""
    if request["model"] in FIXED_REPLIES:
        return FIXED_REPLIES[request["model"]]
    messages = request["messages"]
    if "shop/cart.py" in json.dumps(messages):
        return RIGHT_EDIT, "stop"
    if any(message["role"] == "assistant" for message in messages):
        return RIGHT_PROGRAM, "stop"
    return WRONG_PROGRAM, "stop"


def _openai_completion(request):
    text, finish = _reply(request)
    reasons = {"stop": "stop", "truncated": "length", "refused": "content_filter"}
    message = {"role": "assistant", "content": text}
    read = SMALL_WINDOW if request["model"] == "cut-prompt" else 70
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": f"{request['model']}-2025",
        "choices": [{"index": 0, "message": message, "finish_reason": reasons[finish]}],
        "usage": {"prompt_tokens": read, "completion_tokens": 30, "total_tokens": read + 30},
    }


def _anthropic_message(request):
    text, finish = _reply(request)
    reasons = {"stop": "end_turn", "truncated": "max_tokens", "refused": "refusal"}
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": f"{request['model']}-2025",
        "content": [{"type": "text", "text": text}] if text else [],
        "stop_reason": reasons[finish],
        "usage": {"input_tokens": 70, "output_tokens": 30},
    }
