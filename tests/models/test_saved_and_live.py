"""A response means the same in a samples file as it does when it arrives live."""

import json

import pytest

from pytest_codebench.models.providers.provider import Request, Unavailable
from pytest_codebench.models.stored import read_file
from pytest_codebench.records import Message

CODE = "```python\ndef f():\n    return 1\n```"
HALF = "```python\ndef f("
TOOL_CALLS = [{"id": "1", "type": "function", "function": {"name": "run", "arguments": "{}"}}]
THINKING = {"type": "thinking", "thinking": "Hm."}
# The provider's fault, which leaves the attempt unscored.
FAULT = None


def text(text, type="text", **more):
    return {"type": type, "text": text, **more}


def chat(content, reason="stop", tokens=9, native=None, **message):
    choice = {"index": 0, "finish_reason": reason, "native_finish_reason": native}
    choice["message"] = {"role": "assistant", "content": content, **message}
    usage = {"prompt_tokens": 7, "completion_tokens": tokens}
    return "openai", {"object": "chat.completion", "choices": [choice], "usage": usage}


def message(*content, reason="end_turn", tokens=9):
    usage = {"input_tokens": 7, "output_tokens": tokens}
    body = {"type": "message", "role": "assistant", "content": list(content)}
    return "anthropic", body | {"stop_reason": reason, "usage": usage}


CASES = {
    "stop": (*chat(CODE), ("stop", CODE)),
    "length": (*chat(HALF, "length"), ("truncated", HALF)),
    "filter": (*chat("", "content_filter", native="SAFETY"), ("refused", "")),
    "recitation": (*chat("", "content_filter", native="RECITATION"), FAULT),
    "recitation called a stop": (*chat(HALF, native="RECITATION"), FAULT),
    "unknown reason": (*chat(CODE, "brand_new"), FAULT),
    "completed": (*chat(CODE, "completed"), ("stop", CODE)),
    "max_output_tokens": (*chat(HALF, "max_output_tokens"), ("truncated", HALF)),
    "an enum's name": (*chat(CODE, "FinishReason.STOP"), ("stop", CODE)),
    "no reason": (*chat(CODE, None), ("stop", CODE)),
    "no reason, half": (*chat(HALF, None), FAULT),
    "no reason, empty": (*chat("", None), FAULT),
    "no reason, tool call": (*chat(None, None, tool_calls=TOOL_CALLS), ("stop", "")),
    "the model's own open fence": (*chat(HALF), ("stop", HALF)),
    "refusal": (*chat(None, refusal="No."), ("refused", "No.")),
    "refusal, then an error": (*chat(None, "error", refusal="No."), FAULT),
    "empty": (*chat(""), ("stop", "")),
    "no token": (*chat("", tokens=0), FAULT),
    "uncounted reasoning": (*chat("", tokens=0, reasoning="Hm."), ("stop", "")),
    "output_text": (*chat([text(CODE, "output_text")]), ("stop", CODE)),
    "thought": (*chat([text("Hm.", thought=True), {"text": CODE}]), ("stop", CODE)),
    "thinking": (*message(THINKING, text(CODE)), ("stop", CODE)),
    "max_tokens": (*message(THINKING, reason="max_tokens"), ("truncated", "")),
    "pause_turn": (*message(text(HALF), reason="pause_turn"), FAULT),
    "no stop reason, half": (*message(text(HALF), reason=None), FAULT),
    "blank stop reason": (*message(text(CODE), reason=""), ("stop", CODE)),
    "no token in a message": (*message(tokens=0), FAULT),
    "uncounted thinking": (*message(THINKING, tokens=0), ("stop", "")),
}


@pytest.fixture
def read_saved(tmp_path, make_task):
    def read_saved(value):
        path = tmp_path / "samples.jsonl"
        path.write_text(json.dumps({"task_id": "t", "reply": value}))
        [sample] = read_file(path, [make_task()], print)[""]["t"]
        return FAULT if sample.kind == "error" else (sample.finish, sample.text)

    return read_saved


def read_live(client):
    try:
        reply = client.reply(Request([Message("user", "Hi")]))
    except Unavailable:
        return FAULT
    return reply.finish, reply.text


@pytest.mark.parametrize(
    ("connect", "response", "expected"), CASES.values(), ids=CASES, indirect=["connect"]
)
def test_a_response_means_the_same_saved_and_live(
    connect, endpoint, read_saved, response, expected
):
    endpoint.play(response)
    assert read_live(connect(retries=0)) == expected
    assert read_saved(response) == expected
    assert read_saved(str(response)) == expected


def test_a_message_saved_without_its_finish_reason_is_graded_despite_an_open_fence(read_saved):
    for part in ({"role": "assistant", "content": HALF}, [text(HALF)]):
        assert read_saved(part) == ("stop", HALF)
