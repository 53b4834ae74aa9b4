"""A loopback endpoint that has an agent run a list of shell commands, in any of four APIs.

No model is involved. Each reply calls the agent's shell tool with the next command, going by how
many results of tools the request holds.
"""

import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from pytest_codebench.models.agents.requests import messages_of

# By the name of an agent's shell tool, the key of its command.
SHELL_TOOLS = {
    "bash": "command",
    "Bash": "command",
    "run_shell_command": "command",
    "exec_command": "cmd",
}
# mini-swe-agent ends on this command, where the others end on a reply that calls no tool.
MINI_IS_DONE = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
WAIT_MS = 120_000


class Move(NamedTuple):
    """One reply: a text, or a call of a tool."""

    text: str = ""
    tool: str | None = None
    arguments: dict | None = None
    id: str = ""


class Endpoint(ThreadingHTTPServer):
    """`without_tools` is the reply to a request that offers no shell, as all of aider's are."""

    def __init__(self, commands: list[str], without_tools: str = "Done.") -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.commands = commands
        self.without_tools = without_tools
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def move(self, request: dict) -> Move:
        offered = json.dumps([request.get("tools"), request.get("input")])
        tool = next((name for name in SHELL_TOOLS if f'"name": "{name}"' in offered), None)
        if tool is None:
            return Move(self.without_tools)
        done = sum(message.role == "tool" for message in messages_of(request))
        if done >= len(self.commands) and tool != "bash":
            return Move("Done.")
        arguments = {
            SHELL_TOOLS[tool]: [*self.commands, MINI_IS_DONE][min(done, len(self.commands))]
        }
        if tool == "exec_command":
            arguments |= {"yield_time_ms": WAIT_MS, "tty": True}
        return Move("", tool, arguments, f"call_{done}")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.partition("?")[0]
        move = self.server.move(request)
        if route.lower().endswith("tokens"):
            self.send({"input_tokens": 1, "totalTokens": 1})
        elif route.endswith("/chat/completions"):
            self.send(chat_completion(move))
        elif route.endswith("/responses"):
            whole = response(move)
            self.send(response_events(whole) if request.get("stream") else whole)
        elif route.endswith("/messages"):
            whole = message(move)
            self.send(message_events(whole) if request.get("stream") else whole)
        else:
            self.send(iter([candidates(move)]) if "stream" in route else candidates(move))

    def send(self, reply: dict | Iterator[dict]) -> None:
        is_whole = isinstance(reply, dict)
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if is_whole else "text/event-stream")
        self.end_headers()
        if is_whole:
            self.wfile.write(json.dumps(reply).encode())
            return
        for event in reply:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass


# No reply has a real count of tokens. These are too low to be taken for a prompt that was cut.
TOKENS_IN, TOKENS_OUT = 10, 1


def chat_completion(move: Move) -> dict:
    said = {"role": "assistant", "content": move.text}
    if move.tool:
        function = {"name": move.tool, "arguments": json.dumps(move.arguments)}
        said["tool_calls"] = [{"id": move.id, "type": "function", "function": function}]
    reason = "tool_calls" if move.tool else "stop"
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 1,
        "model": "script",
        "choices": [{"index": 0, "message": said, "finish_reason": reason}],
        "usage": {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT},
    }


def response(move: Move) -> dict:
    text = {"type": "output_text", "text": move.text, "annotations": []}
    item = {"type": "message", "id": "msg_1", "role": "assistant", "content": [text]}
    if move.tool:
        item = {"type": "function_call", "id": f"fc_{move.id}", "call_id": move.id}
        item |= {"name": move.tool, "arguments": json.dumps(move.arguments)}
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
    return {
        "id": "resp_1",
        "object": "response",
        "created_at": 1,
        "model": "script",
        "status": "completed",
        "output": [item | {"status": "completed"}],
        "usage": usage | {"total_tokens": TOKENS_IN + TOKENS_OUT},
    }


def response_events(whole: dict) -> Iterator[dict]:
    begun = whole | {"status": "in_progress", "output": [], "usage": None}
    yield {"type": "response.created", "response": begun}
    yield {"type": "response.output_item.done", "output_index": 0, "item": whole["output"][0]}
    yield {"type": "response.completed", "response": whole}


def message(move: Move) -> dict:
    block = {"type": "text", "text": move.text}
    if move.tool:
        block = {"type": "tool_use", "id": move.id, "name": move.tool, "input": move.arguments}
    return {
        "id": f"msg_{move.id}",
        "type": "message",
        "role": "assistant",
        "model": "script",
        "content": [block],
        "stop_reason": "tool_use" if move.tool else "end_turn",
        "usage": {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT},
    }


def message_events(whole: dict) -> Iterator[dict]:
    (block,) = whole["content"]
    if block["type"] == "text":
        start, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        start = block | {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    yield {"type": "message_start", "message": whole | {"content": [], "stop_reason": None}}
    yield {"type": "content_block_start", "index": 0, "content_block": start}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    ending = {"stop_reason": whole["stop_reason"]}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": TOKENS_OUT}}
    yield {"type": "message_stop"}


def candidates(move: Move) -> dict:
    part = {"text": move.text}
    if move.tool:
        part = {"functionCall": {"name": move.tool, "args": move.arguments}}
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": TOKENS_IN, "candidatesTokenCount": TOKENS_OUT},
        "modelVersion": "script",
    }
