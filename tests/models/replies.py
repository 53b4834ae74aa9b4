"""One reply in the format of each API, whole and as a stream.

It reasons `Hmm.`, says a text and calls the tool `bash`. Of its 100 input tokens 80 are cached.
"""

import json

ARGUMENTS = {"command": "ls é"}
_ARGUMENTS = json.dumps(ARGUMENTS)
_HALVES = _ARGUMENTS[:5], _ARGUMENTS[5:]


def chat(text, request):
    usage = {
        "prompt_tokens": 100,
        "completion_tokens": 10,
        "prompt_tokens_details": {"cached_tokens": 80},
        "completion_tokens_details": {"reasoning_tokens": 4},
    }
    head = {"model": "m-1", "system_fingerprint": "fp_1"}
    said = {"role": "assistant", "content": text, "reasoning_content": "Hmm."}
    if not request.get("stream"):
        call = {"id": "c", "function": {"name": "bash", "arguments": _ARGUMENTS}}
        choice = {"message": said | {"tool_calls": [call]}, "finish_reason": "tool_calls"}
        return head | {"choices": [choice], "usage": usage}

    functions = [{"name": "bash", "arguments": _HALVES[0]}, {"arguments": _HALVES[1]}]
    deltas = [said, *({"tool_calls": [{"index": 0, "function": each}]} for each in functions)]
    events = [head | {"choices": [{"delta": delta}]} for delta in deltas]
    events.append({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]})
    if request.get("stream_options", {}).get("include_usage"):
        events.append({"choices": [], "usage": usage})
    return iter([*events, b"data: [DONE]\n\n"])


def responses(text, request, **ending):
    output = [
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hmm."}]},
        {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": text}],
        },
        {"type": "function_call", "call_id": "c", "name": "bash", "arguments": _ARGUMENTS},
    ]
    usage = {
        "input_tokens": 100,
        "output_tokens": 10,
        "input_tokens_details": {"cached_tokens": 80},
        "output_tokens_details": {"reasoning_tokens": 4},
    }
    whole = {"model": "m-1", "status": "completed", "error": None, "output": output, "usage": usage}
    whole |= ending
    if not request.get("stream"):
        return whole
    begun = {"status": "in_progress", "error": None, "output": [], "usage": None}
    return iter(
        [
            {"type": "response.created", "response": begun},
            {"type": "response.reasoning_summary_text.delta", "delta": "Hmm."},
            *(
                {"type": "response.output_text.delta", "delta": part}
                for part in (text[:2], text[2:])
            ),
            *({"type": "response.output_item.done", "item": item} for item in output),
            {"type": f"response.{whole['status']}", "response": whole},
        ]
    )


def messages(text, request):
    usage = {"input_tokens": 20, "cache_read_input_tokens": 80, "output_tokens": 10}
    call = {"type": "tool_use", "id": "c", "name": "bash", "input": ARGUMENTS}
    blocks = [{"type": "thinking", "thinking": "Hmm."}, {"type": "text", "text": text}]
    whole = {"type": "message", "model": "m-1", "usage": usage, "stop_reason": "tool_use"}
    if not request.get("stream"):
        return whole | {"content": [*blocks, call]}
    starts = enumerate([*blocks, call | {"input": {}}])
    deltas = [{"type": "input_json_delta", "partial_json": half} for half in _HALVES]
    return iter(
        [
            {"type": "message_start", "message": whole | {"content": [], "stop_reason": None}},
            *({"type": "content_block_start", "index": i, "content_block": b} for i, b in starts),
            *({"type": "content_block_delta", "index": 2, "delta": delta} for delta in deltas),
            {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": usage},
            {"type": "message_stop"},
        ]
    )


def gemini(text, request):
    call = {"functionCall": {"name": "bash", "args": ARGUMENTS}}
    parts = [{"text": "Hmm.", "thought": True}, {"text": text}, call]
    usage = {"promptTokenCount": 100, "cachedContentTokenCount": 80, "totalTokenCount": 110}
    whole = {
        "modelVersion": "m-1",
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": usage | {"candidatesTokenCount": 6, "thoughtsTokenCount": 4},
    }
    return iter([whole]) if request.get("stream") else whole
