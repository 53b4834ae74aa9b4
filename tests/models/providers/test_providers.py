"""Both SDKs, against a loopback server."""

import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.loading import asker
from pytest_codebench.models.providers.hf import LocalProvider
from pytest_codebench.models.providers.provider import Request, Unavailable
from pytest_codebench.models.settings import ModelSettings
from pytest_codebench.records import Message

HELLO = Request([Message("system", "Be brief."), Message("user", "Hi")])
SOON = {"Retry-After": "0.01"}


def error(status, message, headers=SOON):
    return status, {"type": "invalid_request_error", "message": message}, headers


def ask_many(client, count):
    def ask(sample):
        try:
            return client.reply(HELLO._replace(sample=sample))
        except Unavailable:
            return None

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(ask, range(count)))


def test_a_reply_with_its_usage_and_cost(connect, endpoint):
    client = connect(max_tokens=9, input_price=1e4, output_price=1e5, extra={"top_k": 3})
    reply = client.reply(HELLO)
    assert (reply.text, reply.finish, reply.served) == ("Hello.", "stop", "m-2025")
    assert client.meter.line(0) == "1 replies, 0 from the store, 0 retries, 100 tokens, cost 3.7000"
    system, user = {"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}
    roles = {
        "openai": {"messages": [system, user], "stream_options": {"include_usage": True}},
        "anthropic": {"system": "Be brief.", "messages": [user]},
    }
    settings = {"model": "m", "max_tokens": 9, "temperature": 0, "top_k": 3, "stream": True}
    assert endpoint.requests == [settings | roles[connect.api]]


def test_rate_limits_outages_and_dropped_connections_are_retried(connect, endpoint):
    endpoint.play(None, error(429, "Slow down"), error(503, "Down"), "At last.")
    client = connect()
    assert client.reply(HELLO).text == "At last."
    assert client.provider.retries == 3


@pytest.mark.parametrize("trouble", [error(429, "Slow"), error(529, "Busy"), None, b"<p>", b"{}"])
def test_a_lasting_outage_is_not_stored(connect, endpoint, trouble):
    endpoint.play(trouble, "Back.")
    with pytest.raises(Unavailable):
        connect(retries=0).reply(HELLO)
    assert connect().reply(HELLO).text == "Back."


def test_a_dead_endpoint_is_given_up(connect, endpoint):
    endpoint.play(error(500, "Down"))
    assert not any(ask_many(connect(retries=0, concurrency=1), 30))
    assert len(endpoint.requests) == 16


@pytest.mark.parametrize(
    ("answer", "text", "finish"),
    [
        (("def f(", "truncated"), "def f(", "truncated"),
        ("", "", "stop"),
        (("No.", "refusal"), "No.", "refused"),
        (("", "content_filter"), "", "refused"),
        (error(400, "This model's maximum context length is 8192 tokens."), "", "truncated"),
        (error(400, "prompt is too long: 250000 tokens > 200000 maximum"), "", "truncated"),
        (error(400, "Output blocked by content filtering policy"), "", "refused"),
    ],
)
def test_the_models_own_failures(connect, endpoint, answer, text, finish):
    endpoint.play(answer)
    reply = connect().reply(HELLO)
    assert (reply.text, reply.finish) == (text, finish)


def test_a_lone_surrogate_can_be_stored_and_sent_back(connect, endpoint):
    endpoint.play("x = '\ud83d'")
    assert connect().reply(HELLO).text == connect().reply(HELLO).text == r"x = '\ud83d'"
    assert len(endpoint.requests) == 1


def test_a_rejected_parameter_is_left_out_from_then_on(connect, endpoint):
    refusal = error(400, "Unsupported parameter: 'temperature' is not supported with this model.")
    endpoint.answer = lambda body: refusal if "temperature" in body else "Fine."
    replies = ask_many(connect(concurrency=1), 3)
    assert [reply.dropped for reply in replies] == [["temperature"]] * 3
    assert len(endpoint.requests) == 4


@pytest.mark.parametrize("connect", ["openai"], indirect=True)
def test_the_token_limit_is_renamed_and_never_left_out(connect, endpoint):
    refusal = error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
    endpoint.play(refusal, "Fine.", refusal)
    connect(max_tokens=5).reply(HELLO)
    assert endpoint.requests[1]["max_completion_tokens"] == 5
    with pytest.raises(CodebenchError):
        connect(max_tokens=6).reply(HELLO)


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (error(401, "Incorrect API key provided: sk-test-0123456789abcdef"), "check .*_API_KEY"),
        (error(404, "model: m"), "check the model's name"),
        (error(400, "temperature: range: 0..1"), "check the model's settings"),
        (error(429, "insufficient_quota"), "no credit"),
    ],
)
def test_a_mistake_of_the_users_stops_all_asking(connect, endpoint, answer, advice):
    endpoint.play(answer)
    client = connect(retries=0)
    for sample in range(3):
        with pytest.raises(CodebenchError, match=advice) as caught:
            client.reply(HELLO._replace(sample=sample))
        assert "sk-test" not in str(caught.value)
    assert len(endpoint.requests) == 1


def test_a_reply_is_paid_for_once(connect, endpoint):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(connect().reply, [HELLO] * 4))
    connect(concurrency=2, input_price=1, output_price=1).reply(HELLO)
    assert len(endpoint.requests) == 1
    connect(temperature=0.5).reply(HELLO)
    connect().reply(HELLO._replace(sample=1))
    assert len(endpoint.requests) == 3


def test_as_many_requests_run_at_once_as_allowed(connect, endpoint):
    together, slots = threading.Barrier(12, timeout=60), threading.Semaphore(12)

    def answer(body):
        is_allowed = slots.acquire(blocking=False)
        together.wait()
        slots.release()
        return str(is_allowed)

    endpoint.answer = answer
    assert {reply.text for reply in ask_many(connect(concurrency=12), 24)} == {"True"}


def test_a_cap_stops_asking_and_the_next_run_goes_on(connect, endpoint):
    assert sum(map(bool, ask_many(connect(cap=450), 8))) == len(endpoint.requests) == 5
    assert len(connect.warnings) == 1
    assert all(ask_many(connect(cap=450), 8))
    assert len(endpoint.requests) == 8


def test_a_missing_key_or_extra_is_one_line(connect, monkeypatch):
    with pytest.raises(CodebenchError, match="needs a key; set NO_SUCH_KEY"):
        connect(api_key_env="NO_SUCH_KEY")
    monkeypatch.setitem(sys.modules, connect.api, None)
    with pytest.raises(CodebenchError, match=rf"pip install 'pytest-codebench\[{connect.api}]'"):
        connect()


@pytest.mark.skipif(not find_spec("transformers"), reason="needs the extra `hf`")
def test_a_real_local_model(store, tmp_path):
    source = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
    ask = asker(source, store=store, project=tmp_path, max_tokens=16)
    questions = ["What is the capital of France?", "Tell me, please: what is the capital of Italy?"]
    with ThreadPoolExecutor() as threads:
        france, italy = threads.map(lambda text: ask([Message("user", text)]), questions)
    assert "Paris" in france
    assert "Rome" in italy


@pytest.mark.skipif(not find_spec("transformers"), reason="needs the extra `hf`")
def test_a_local_model_is_served_with_its_commit():
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    provider = LocalProvider(name, ModelSettings(f"hf:{name}", max_tokens=1))
    assert re.fullmatch(rf"{name}@[0-9a-f]{{40}}", provider.reply(HELLO).served)
