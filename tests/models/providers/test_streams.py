"""Streams that are slow, silent, broken, refused or too large, and what they count for."""

import itertools
import json
import threading
import time
import tracemalloc

import pytest

from pytest_codebench.models.providers.provider import Request, Unavailable
from pytest_codebench.records import Message

# 100 tokens, by the estimate.
ASK = Request([Message("user", "word" * 100)])
DONE = b"data: [DONE]\n\n"

openai = pytest.mark.parametrize("connect", ["openai"], indirect=True)


def chunk(text, reason=None, field="content"):
    return {"choices": [{"index": 0, "delta": {field: text}, "finish_reason": reason}]}


def events(api, *texts):
    """The start of a stream in the API's format."""
    if api == "openai":
        return list(map(chunk, texts))
    usage = {"input_tokens": 100, "output_tokens": 1}
    deltas = ({"type": "text_delta", "text": text} for text in texts)
    return [
        {"type": "message_start", "message": {"model": "m", "content": [], "usage": usage}},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
    ]


@openai
def test_a_reply_may_take_longer_than_the_timeout(connect, endpoint):
    def slowly(body):
        for event in chunk("a"), b": keep-alive\n\n", chunk("b"), chunk("c", "stop"):
            time.sleep(0.6)
            yield event

    endpoint.answer = lambda body: slowly(body) if body.get("stream") else time.sleep(2.4)
    assert connect(timeout=2, retries=0).reply(ASK).text == "abc"


def test_a_silent_request_is_sent_once_and_counts_toward_the_cap(connect, endpoint):
    over = threading.Event()
    endpoint.answer = lambda body: over.wait(60) and None
    client = connect(cap=150, timeout=0.3, input_price=1e4, output_price=1e4)
    try:
        for said in ("timed out", "timed out", "the cap"):
            with pytest.raises(Unavailable, match=said):
                client.reply(ASK)
    finally:
        over.set()
    assert len(endpoint.requests) == 2
    assert client.meter.line(0).endswith("about 200 tokens, cost 2.0000")


@openai
def test_signs_of_life_alone_do_not_hold_a_run_for_ever(connect, endpoint):
    endpoint.play(time.sleep(0.01) or b": OPENROUTER PROCESSING\n\n" for _ in itertools.count())
    with pytest.raises(Unavailable, match="timed out"):
        connect(timeout=0.2).reply(ASK)


@pytest.mark.parametrize(
    "end",
    [None, b"\n", DONE, b'data: {"cho', {"type": "error", "error": {"type": "overloaded_error"}}],
)
def test_a_stream_that_breaks_off_is_paid_for_and_not_graded(connect, endpoint, end):
    endpoint.play(iter([*events(connect.api, "half" * 10), end]), "Whole.")
    client = connect(retries=0)
    with pytest.raises(Unavailable):
        client.reply(ASK)
    assert client.meter.tokens == 110
    assert client.reply(ASK).text == "Whole."


@pytest.mark.parametrize(("status", "tokens"), [(504, 100), (429, 0)])
def test_a_proxys_timeout_counts_and_a_refusal_does_not(connect, endpoint, status, tokens):
    endpoint.play((status, b"", {}))
    client = connect(retries=0)
    with pytest.raises(Unavailable):
        client.reply(ASK)
    assert client.meter.tokens == tokens


def test_retries_end_at_the_cap(connect, endpoint):
    endpoint.answer = lambda body: iter([*events(connect.api, "half"), None])
    with pytest.raises(Unavailable, match="the cap"):
        connect(cap=150).reply(ASK)
    assert len(endpoint.requests) == 2


@openai
def test_a_stream_is_whole_once_its_finish_reason_is_there(connect, endpoint):
    # An emoji, in two halves, and Windows' line ends.
    last = f"data:{json.dumps(chunk(chr(0xDE00), 'stop'))}\r\n\r\n".encode()
    endpoint.play(iter([{"choices": []}, chunk("\ud83d"), last[:9], last[9:], None]))
    client = connect()
    reply = client.reply(ASK)
    assert (reply.text, reply.output_tokens, client.meter.tokens) == ("😀", None, 101)


@openai
@pytest.mark.parametrize(
    ("refused", "status", "error"),
    [
        pytest.param(
            "stream_options",
            422,
            {
                "detail": [
                    {
                        "loc": ["body", "stream_options", "include_usage"],
                        "msg": "Extra inputs are not permitted",
                    }
                ]
            },
            id="Mistral",
        ),
        pytest.param(
            "stream",
            400,
            {
                "message": "Your organization must be verified to stream this model.",
                "param": "stream",
                "code": "unsupported_value",
            },
            id="OpenAI",
        ),
    ],
)
def test_a_server_that_refuses_part_of_streaming_is_asked_without_it(
    connect, endpoint, refused, status, error
):
    endpoint.answer = lambda body: (status, error, {}) if refused in body else "Fine."
    client = connect()
    replies = [client.reply(ASK._replace(sample=sample)) for sample in range(2)]
    assert [(reply.text, reply.dropped) for reply in replies] == [("Fine.", [])] * 2
    assert len(endpoint.requests) == 3


@openai
@pytest.mark.parametrize("form", ["text", "reasoning", "one event", "plain JSON", "error"])
def test_a_reply_of_100_mb_is_refused_in_little_memory(connect, endpoint, form):
    filler = "x" * 100_000
    pieces = itertools.repeat(filler.encode(), 1000)
    message = b'{"choices": [{"finish_reason": "stop", "message": {"content": "'
    answers = {
        "text": lambda: itertools.repeat(chunk(filler), 1000),
        "reasoning": lambda: itertools.repeat(chunk(filler, field="reasoning_content"), 1000),
        "one event": lambda: itertools.chain([b"data: " + message], pieces, [b'"}}]}\n\n']),
        "plain JSON": lambda: itertools.chain([message], pieces, [b'"}}]}']),
        "error": lambda: (503, b"x" * 100_000_000, {}),
    }
    client = connect(retries=0)
    client.reply(ASK._replace(sample=1))
    endpoint.play(answers[form]())
    tracemalloc.start()
    try:
        with pytest.raises(Unavailable, match="503" if form == "error" else "over the limit of"):
            client.reply(ASK)
        assert tracemalloc.get_traced_memory()[1] < 40e6
    finally:
        tracemalloc.stop()
