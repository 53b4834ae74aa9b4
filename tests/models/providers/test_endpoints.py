"""The Responses API, base models and system prompts, through pytest and its report."""

import json
from importlib.util import find_spec

import pytest

from pytest_codebench.models.providers.provider import Request, Unavailable
from pytest_codebench.records import Message

from .. import replies
from ..conftest import labels

STARTER = 'def add(a, b):\n    """Return the sum of a and b."""\n'
ASK = Request([Message("user", "Hello")])

openai = pytest.mark.parametrize("connect", ["openai"], indirect=True)


def table(project, source, *lines):
    text = "\n".join(["[tool.codebench.models.m]", f'source = "{source}"', *lines])
    (project / "pyproject.toml").write_text(text)


@pytest.fixture
def open_function(project, write):
    """A task like HumanEval's, beside the project's other."""
    files = {
        "spec.md": f"Complete the function `add`.\n\n```python\n{STARTER}```\n",
        "starter.py": STARTER,
        "reference.py": f"{STARTER}    return a + b\n",
        "test_hidden.py": "from solution import add\ndef test_it(): assert add(2, 3) == 5",
    }
    write(project / "tasks/add", files)


@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
def test_the_system_prompt_is_sent_and_the_reasoning_is_reported(
    run, project, endpoint, right, api
):
    source = "anthropic:m" if api == "messages" else "openai:m"
    prices = "input_price = 1e6", "cached_input_price = 0", "output_price = 0"
    chosen = 'api = "responses"' if api == "responses" else ""
    table(project, source, 'system = "Be brief."', chosen, *prices)
    endpoint.answer = lambda body: getattr(replies, api)(f"```python\n{right}```", body)

    for _ in "asked", "from the store":
        (attempt,) = run("model=m")["m"]
        assert (attempt["outcome"], attempt["reasoning"]) == ("passed", "Hmm.")
        assert attempt["conversation"][0] == {"role": "system", "content": "Be brief."}
        assert (attempt["usage"]["cached_tokens"], attempt["usage"]["cost"]) == (80, 20)
        assert attempt["usage"]["reasoning_tokens"] == (None if api == "messages" else 4)
        assert run.report["models"]["m"]["fingerprint"] == ("fp_1" if api == "chat" else None)
    (request,) = endpoint.requests
    assert "Be brief." in json.dumps(request)
    assert api in endpoint.paths[0]


def test_a_model_that_only_the_responses_api_serves_needs_no_setting(run, endpoint, right):
    error = {
        "message": "This model is only supported in v1/responses and not in v1/chat/completions."
    }

    def answer(body):
        return (404, error, {}) if "messages" in body else replies.responses(right, body)

    endpoint.answer = answer
    assert labels(run("model=openai:m", "max-tokens=500")["m"]) == ["passed"]
    assert run.report["models"]["m"]["settings"]["endpoint"] == "responses"
    sent = endpoint.requests[-1]
    assert (sent["max_output_tokens"], sent["store"]) == (500, False)


@openai
def test_each_ending_of_a_response_is_the_models_or_the_providers(connect, endpoint):
    def reply(sample, **ending):
        endpoint.answer = lambda body: replies.responses("Half", body, **ending)
        return connect(api="responses", retries=0).reply(ASK._replace(sample=sample))

    cut = reply(0, status="incomplete", incomplete_details={"reason": "max_output_tokens"})
    assert (cut.text, cut.finish) == ("Half", "truncated")
    refusal = {"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}
    assert reply(1, output=[refusal]).finish == "refused"
    assert (
        reply(2, status="failed", error={"code": "context_length_exceeded"}).finish == "truncated"
    )
    # Some servers leave the output out of the last event.
    assert reply(3, output=[]).text == "Half"
    with pytest.raises(Unavailable, match="server_error"):
        reply(4, status="failed", error={"code": "server_error"})
    endpoint.play(iter(list(replies.responses("Half", {"stream": True}))[:-1]))
    with pytest.raises(Unavailable, match="broke off"):
        connect(api="responses", retries=0).reply(ASK._replace(sample=5))


@openai
def test_a_summary_of_the_reasoning_is_asked_for_where_it_is_allowed(connect, endpoint):
    refusal = 400, {"message": "You must be verified to generate reasoning summaries."}, {}
    endpoint.play(refusal, replies.responses("Fine.", {}))
    assert connect(api="responses", reasoning_effort="low").reply(ASK).text == "Fine."
    sent = [request["reasoning"] for request in endpoint.requests]
    assert sent == [{"effort": "low", "summary": "auto"}, {"effort": "low"}]


def test_a_base_model_continues_the_starter_or_a_code_block(
    run, endpoint, right, open_function, codebench, project
):
    def answer(body):
        if body["prompt"] == STARTER.rstrip():
            # A server gets only four stop sequences.
            return "\n    return a + b\n\n# More\nraise SystemExit(", "truncated"
        assert body["prompt"].endswith("The complete program:\n\n```python\n")
        return right

    endpoint.answer = answer
    found = run("model=openai:m", "api=completions", "repair=1")
    assert (list(found), labels(found["m"])) == (["m"], ["passed", "passed"])
    assert (found["m"][0]["code"], found["m"][0]["flags"]) == (f"{STARTER}    return a + b\n\n", [])
    assert {len(request["stop"]) for request in endpoint.requests} == {4, 1}
    assert {request["max_tokens"] for request in endpoint.requests} == {1024}
    assert "base models get no repair" in run.output

    codebench("export", "report.json", "again.jsonl")
    assert labels(run("model=again.jsonl")["again"]) == ["passed", "passed"]


def test_a_base_models_empty_completion_is_its_own_failure(run, project, endpoint):
    table(project, "openai:m", 'api = "completions"', 'stop = ["END"]')
    usage = {"prompt_tokens": 9, "completion_tokens": 0}
    endpoint.play({"choices": [{"text": "", "finish_reason": "stop"}], "usage": usage})
    assert labels(run("model=m")["m"]) == ["failed:no_code"]
    assert endpoint.requests[0]["stop"] == ["END"]


def test_a_base_model_that_is_asked_to_chat_names_the_option(run, endpoint):
    endpoint.play((404, {"message": "This is not a chat model. Did you mean v1/completions?"}, {}))
    run("model=openai:m", exits=[2, 3, 4])
    assert "--codebench-api=completions" in run.output


@pytest.mark.skipif(not find_spec("transformers"), reason="needs the extra `hf`")
def test_a_real_base_model_completes_a_function_and_stops(run, open_function):
    (attempt,) = run("model=m=hf:HuggingFaceTB/SmolLM2-135M", "max-tokens=32", "-kadd")["m"]
    assert (attempt["outcome"], attempt["flags"]) == ("passed", [])
    assert attempt["code"].strip() == f"{STARTER}    return a + b"
    assert attempt["usage"]["output_tokens"] < 16
