"""Whose fault a failed request is. Each reply here has the form that its provider gives it."""

import json
import time

import pytest

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.providers.provider import Request, Unavailable
from pytest_codebench.records import Message

HELLO = Request([Message("user", "Hi")])
USAGE = {"prompt_tokens": 70, "completion_tokens": 30, "total_tokens": 100}
CODE = "def scale(values, factor):\n    return [value * factor for value in values]\n\n"

openai = pytest.mark.parametrize("connect", ["openai"], indirect=True)
anthropic = pytest.mark.parametrize("connect", ["anthropic"], indirect=True)


def completion(text, reason="stop", usage=USAGE, **more):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}}
    choices = [choice | {"finish_reason": reason}]
    return {"object": "chat.completion", "model": "m", "choices": choices, "usage": usage} | more


def error(status, message, **more):
    return status, {"message": message, **more}, {}


@openai
@pytest.mark.parametrize(
    ("fault", "said"),
    [
        pytest.param(("def f(", "insufficient_system_resource"), "insufficient_", id="DeepSeek"),
        pytest.param(completion("def f(", "aborted"), "aborted", id="DeepSeek aborted"),
        pytest.param(("", "content_filter: RECITATION"), "RECITATION", id="Gemini"),
        pytest.param(("def f(", "brand_new"), "brand_new", id="unknown"),
        pytest.param(completion("", None), "no finish reason", id="empty"),
        pytest.param(completion("```python\ndef f(", None), "no finish reason", id="half"),
        pytest.param(
            {
                "choices": [
                    {"finish_reason": "content_filter", "native_finish_reason": "RECITATION"}
                ]
            },
            "RECITATION",
            id="Gemini by OpenRouter",
        ),
        pytest.param(
            completion("", usage=USAGE | {"completion_tokens": 0, "total_tokens": 70}),
            "no token",
            id="no token",
        ),
        pytest.param(
            {"error": {"code": 502, "message": "Upstream down"}}, "Upstream", id="OpenRouter"
        ),
        pytest.param(
            {"error": {"code": 404, "message": "No endpoint"}}, "No endpoint", id="upstream"
        ),
        pytest.param((413, b"<h1>413 Request Entity Too Large</h1>", {}), "proxy", id="nginx"),
    ],
)
def test_a_providers_fault_is_named_and_not_stored(connect, endpoint, fault, said):
    endpoint.play(fault, "Back.")
    with pytest.raises(Unavailable, match=said):
        connect(retries=0).reply(HELLO)
    assert connect().reply(HELLO).text == "Back."


@anthropic
def test_anthropics_unknown_stop_reason_is_not_a_stop(connect, endpoint):
    content = [{"type": "text", "text": "def f("}]
    endpoint.play(
        {
            "type": "message",
            "model": "m",
            "content": content,
            "stop_reason": "pause_turn",
            "usage": {"input_tokens": 7, "output_tokens": 3},
        }
    )
    with pytest.raises(Unavailable, match="pause_turn"):
        connect().reply(HELLO)


@openai
@pytest.mark.parametrize(
    ("reason", "finish"),
    [
        ("eos", "stop"),
        ("STOP", "stop"),
        (None, "stop"),
        ("model_length", "truncated"),
        ("content_filter: PROHIBITED_CONTENT", "refused"),
    ],
)
def test_other_words_for_the_models_own_endings(connect, endpoint, reason, finish):
    endpoint.play(completion("Text.", reason))
    assert connect().reply(HELLO).finish == finish


@openai
def test_deepseeks_filter_fails_one_prompt_and_does_not_stop_the_run(connect, endpoint):
    endpoint.play(error(400, "Content Exists Risk", type="invalid_request_error"))
    assert connect().reply(HELLO).finish == "refused"


@openai
def test_an_error_inside_a_200_is_retried(connect, endpoint):
    limited = {"code": 429, "message": "Rate-limited upstream. Please try again in 20ms."}
    choices = [{"index": 0, "delta": {"content": ""}, "finish_reason": "error"}]
    in_stream = iter([b": OPENROUTER PROCESSING\n\n", {"error": limited, "choices": choices}])
    endpoint.play(b"\n \n" + json.dumps({"error": limited}).encode(), in_stream, "At last.")
    assert connect().reply(HELLO).text == "At last."


@openai
def test_geminis_delay_is_read_from_the_body(connect, endpoint):
    info = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "1.5s"}
    message = "You exceeded your current quota, please check your plan and billing details."
    body = [
        {
            "error": {
                "code": 429,
                "message": message,
                "status": "RESOURCE_EXHAUSTED",
                "details": [info],
            }
        }
    ]
    times = []

    def answer(_):
        times.append(time.monotonic())
        is_early = times[-1] < times[0] + 1.5
        return (429, json.dumps(body, indent=2).encode(), {}) if is_early else "Now."

    endpoint.answer = answer
    assert connect(retries=1).reply(HELLO).text == "Now."


@openai
def test_a_quota_for_the_day_is_not_waited_for(connect, endpoint):
    endpoint.play(
        error(429, "Limit 100000, Used 99990, Requested 70. Please try again in 1h2m3.5s.")
    )
    with pytest.raises(Unavailable):
        connect().reply(HELLO)
    assert len(endpoint.requests) == 1


@openai
def test_groqs_413_is_a_rate_limit_and_gives_no_model_up(connect, endpoint):
    message = (
        "Request too large for model `m` in organization `org_1` service tier `on_demand` on "
        "tokens per minute (TPM): Limit 6000, Requested 14368, please reduce your message size "
        "and try again."
    )
    endpoint.play(*[error(413, message, type="tokens", code="rate_limit_exceeded")] * 16, "Short.")
    client = connect()
    for _ in range(16):
        with pytest.raises(Unavailable, match="Limit 6000"):
            client.reply(HELLO)
    assert client.reply(HELLO).text == "Short."
    assert len(connect.warnings) == 1


TOO_LARGE = (
    "'max_tokens' or 'max_completion_tokens' is too large: 8192. This model's maximum context "
    "length is 4096 tokens and your request has 37 input tokens (8192 > 4096 - 37)."
)


@openai
@pytest.mark.parametrize(
    ("message", "limit"),
    [
        pytest.param(TOO_LARGE, 4059, id="vLLM"),
        pytest.param(
            "This model's maximum context length is 4096 tokens. However, you requested 8229 "
            "tokens (37 in the messages, 8192 in the completion).",
            4059,
            id="older vLLM",
        ),
        pytest.param(
            "This model's maximum context length is 8200 tokens. However, you requested 8192 "
            "output tokens and your prompt contains at least 9 input tokens, for a total of at "
            "least 8201 tokens.",
            None,
            id="newer vLLM",
        ),
        pytest.param(
            "This endpoint's maximum context length is 4096 tokens. However, you requested about "
            "8229 tokens (37 of text input, 8192 in the output).",
            4059,
            id="OpenRouter",
        ),
    ],
)
def test_a_limit_that_does_not_fit_the_window_is_lowered_for_that_prompt(
    connect, endpoint, message, limit
):
    endpoint.play(error(400, message), "Fits.")
    client = connect(max_tokens=8192)
    assert client.reply(HELLO).text == "Fits."
    client.reply(HELLO._replace(sample=1))
    assert [body.get("max_tokens") for body in endpoint.requests] == [8192, limit, 8192]


@openai
@pytest.mark.parametrize(
    "message",
    [
        TOO_LARGE,
        "`max_tokens` must be less than or equal to `4096`, the maximum value for `max_tokens` is "
        "less than the `context_window` for this model",
    ],
)
def test_a_limit_that_is_never_taken_stops_the_run(connect, endpoint, message):
    endpoint.play(error(400, message))
    with pytest.raises(CodebenchError, match="set another `max_tokens`"):
        connect(max_tokens=8192).reply(HELLO)


@openai
@pytest.mark.parametrize(
    "message",
    [
        "This model's maximum context length is 16384 tokens. However, you requested 122946 tokens "
        "(112946 in the messages, 10000 in the completion).",
        "request (4476 tokens) exceeds the available context size (4096 tokens)",
    ],
)
def test_a_prompt_over_the_window_is_still_truncated(connect, endpoint, message):
    endpoint.play(error(400, message))
    assert connect(max_tokens=10_000).reply(HELLO).finish == "truncated"
    assert len(endpoint.requests) == 1


@anthropic
def test_anthropics_default_limit_is_the_models_maximum(connect, endpoint):
    endpoint.models["m"] = {"id": "m", "type": "model", "max_tokens": 300_000}
    connect().reply(HELLO)
    assert endpoint.requests[0]["max_tokens"] == 300_000


@anthropic
def test_a_maximum_that_is_not_listed_is_learnt_from_the_error(connect, endpoint):
    message = (
        "max_tokens: 128000 > 64000, which is the maximum allowed number of output tokens for "
        "claude-haiku-4-5-20251001"
    )
    endpoint.answer = lambda body: error(400, message) if body["max_tokens"] > 64_000 else "Fine."
    client = connect()
    for sample in range(2):
        client.reply(HELLO._replace(sample=sample))
    assert [body["max_tokens"] for body in endpoint.requests] == [128_000, 64_000, 64_000]
    with pytest.raises(CodebenchError, match="check the model's settings"):
        connect(max_tokens=128_000).reply(HELLO)


@openai
@pytest.mark.parametrize(
    ("repeats", "counted", "fingerprint", "is_cut"),
    [
        (1000, 4096, "fp_ollama", True),
        (250, 2051, "fp_ollama", True),
        # Barely over the window, which only the round number betrays.
        (200, 4096, "fp_ollama", True),
        (1000, 3000, None, True),
        (200, 4100, "fp_ollama", False),
        # A server that counts words, and one that counts nothing.
        (200, 2200, None, False),
        (1000, 1, None, False),
    ],
)
def test_a_prompt_that_the_server_cut_is_noticed(
    connect, endpoint, repeats, counted, fingerprint, is_cut
):
    usage = {"prompt_tokens": counted, "completion_tokens": 5, "total_tokens": counted + 5}
    endpoint.play(completion("What?", usage=usage, system_fingerprint=fingerprint))
    client, request = connect(), Request([Message("user", CODE * repeats)])
    if is_cut:
        with pytest.raises(Unavailable, match="OLLAMA_CONTEXT_LENGTH"):
            client.reply(request)
    else:
        assert client.reply(request).text == "What?"
    assert client.meter.tokens == counted + 5


@openai
def test_a_turn_that_ollama_dropped_is_noticed(connect, endpoint):
    usage = {"prompt_tokens": 62, "completion_tokens": 5}
    endpoint.play(completion("Fix what?", usage=usage, system_fingerprint="fp_ollama"))
    turns = [Message("user", CODE * 25), Message("assistant", CODE * 2), Message("user", "Fix it.")]
    with pytest.raises(Unavailable, match="only 62 tokens"):
        connect().reply(Request(turns))


@anthropic
def test_a_streams_last_usage_replaces_its_first_estimate(connect, endpoint):
    # As Ollama's Messages API does.
    start = {"type": "message_start", "message": {"usage": {"input_tokens": 9000}}}
    usage = {"input_tokens": 4096, "output_tokens": 3}
    end = {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage}
    endpoint.play(iter([start, end, {"type": "message_stop"}]))
    with pytest.raises(Unavailable, match="only 4096 tokens"):
        connect().reply(Request([Message("user", CODE * 500)]))


@openai
def test_reasoning_that_a_chat_template_drops_is_no_cut(connect, endpoint):
    usage = {"prompt_tokens": 300, "completion_tokens": 5}
    endpoint.play(completion("Fixed.", usage=usage, system_fingerprint="fp_ollama"))
    earlier = Message("assistant", f"{CODE * 500}</think>{CODE}")
    request = Request([Message("user", "Write it."), earlier, Message("user", "Fix it.")])
    assert connect().reply(request).text == "Fixed."


@openai
@pytest.mark.parametrize(
    "usage",
    [
        pytest.param(
            {
                "completion_tokens": 1,
                "total_tokens": 399,
                "completion_tokens_details": {"reasoning_tokens": 386},
            },
            id="xAI",
        ),
        pytest.param(
            {
                "completion_tokens": 387,
                "total_tokens": 399,
                "completion_tokens_details": {"reasoning_tokens": 386},
            },
            id="OpenAI",
        ),
        pytest.param({"completion_tokens": 300, "total_tokens": 399}, id="Gemini"),
    ],
)
def test_reasoning_is_counted_once(connect, endpoint, usage):
    endpoint.play(completion("Hi.", usage=usage | {"prompt_tokens": 12}))
    assert connect().reply(HELLO).output_tokens == 387


@anthropic
def test_anthropics_cache_tokens_are_counted(connect, endpoint):
    usage = {"input_tokens": 5, "cache_creation_input_tokens": 60, "cache_read_input_tokens": 700}
    message = {"type": "message", "model": "m", "content": [], "stop_reason": "end_turn"}
    endpoint.play(message | {"usage": usage | {"output_tokens": 3}})
    assert connect().reply(HELLO).input_tokens == 765


@openai
def test_a_lone_surrogate_anywhere_in_a_response_can_be_written(connect, endpoint):
    endpoint.play(completion("Hi.", model="m\ud83d"), completion("", "odd\ud83d"))
    assert connect().reply(HELLO).served == connect().reply(HELLO).served == r"m\ud83d"
    with pytest.raises(Unavailable, match=r"odd\\ud83d"):
        connect().reply(HELLO._replace(sample=1))


def test_loading_the_sdk_is_no_part_of_a_replys_time(connect, endpoint, monkeypatch):
    client, clock = connect(), time.monotonic
    connect_sdk = client.provider.connect

    def an_hour_later(**options):
        monkeypatch.setattr(time, "monotonic", lambda: clock() + 3600)
        return connect_sdk(**options)

    client.provider.connect = an_hour_later
    assert client.reply(HELLO).seconds < 3600
