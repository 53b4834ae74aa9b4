"""Samples that were saved as whole API responses, or as a batch's output."""

import json

import pytest
from anthropic.types import Message
from anthropic.types.messages import MessageBatchIndividualResponse
from openai.types import Completion
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.stored import Sample, read_file

TEXT = "It's \"done\" \u2713 \U0001f600:\n```python\ndef f():\n    return '\\n'\n```"
DRAFT = "def f(): pass"


def chat(text=TEXT, finish="stop", model="m", **message):
    message = {"role": "assistant", "content": text, **message}
    choices = [{"index": 0, "finish_reason": finish, "message": message}]
    return ChatCompletion(
        id="chatcmpl-1", object="chat.completion", created=1, model=model, choices=choices
    )


def completion(*texts):
    choices = [{"index": n, "finish_reason": "stop", "text": text} for n, text in enumerate(texts)]
    return Completion(id="cmpl-1", object="text_completion", created=1, model="m", choices=choices)


def response(status="completed", **more):
    thought = {"type": "reasoning", "id": "rs_1", "summary": []}
    thought["content"] = [{"type": "reasoning_text", "text": DRAFT}]
    message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed"}
    message["content"] = [{"type": "output_text", "text": TEXT, "annotations": []}]
    tools = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    more |= {"id": "resp_1", "object": "response", "created_at": 1, "model": "m", "status": status}
    return Response(output=[thought, message], **tools, **more)


def message(stop_reason="end_turn"):
    thought = {"type": "thinking", "thinking": DRAFT, "signature": "s"}
    return Message(
        id="msg_1",
        type="message",
        role="assistant",
        model="m",
        content=[thought, {"type": "text", "text": TEXT}],
        stop_reason=stop_reason,
        usage={"input_tokens": 1, "output_tokens": 1},
    )


def gemini(finish="STOP"):
    content = {"role": "model", "parts": [{"text": DRAFT, "thought": True}, {"text": TEXT}]}
    return {"candidates": [{"content": content, "finishReason": finish}], "modelVersion": "m"}


def batch_row(custom_id, body, status=200):
    wrapped = {"status_code": status, "request_id": "req_1", "body": body}
    return {"id": "batch_req_1", "custom_id": custom_id, "response": wrapped, "error": None}


def expired(custom_id):
    error = {"code": "batch_expired", "message": "The window ended."}
    return {"id": "batch_req_1", "custom_id": custom_id, "response": None, "error": error}


def write(path, rows):
    lines = [json.dumps(row, default=lambda model: model.model_dump(mode="json")) for row in rows]
    path.write_text("\n".join(lines))
    return path


@pytest.fixture
def read_models(tmp_path, make_task):
    tasks = [make_task(id=id) for id in ("HE/2", "HE/20", "merge", "merge_ranges")]
    return lambda *rows, **more: read_file(write(tmp_path / "s.jsonl", rows), tasks, print, **more)


@pytest.fixture
def read(read_models):
    return lambda value, key="completion": read_models({"task_id": "HE/2", key: value})[""]["HE/2"]


@pytest.mark.parametrize("key", ["completion", "solution", "reply", "response"])
@pytest.mark.parametrize("make", [lambda: chat(reasoning_content=DRAFT), response, message])
def test_a_response_however_it_was_saved(read, make, key):
    whole = make()
    fields = whole.model_dump()
    for saved in (whole, whole.to_json(), json.dumps(fields), str(fields), str(whole), repr(whole)):
        assert read(saved, key) == [Sample("reply", TEXT)], saved


def test_gemini_and_the_parts_of_a_response(read):
    parts = [chat().choices, chat().choices[0], chat().choices[0].message, message().content]
    for part in (gemini(), *parts):
        assert read(part) == read(str(part)) == [Sample("reply", TEXT)], part


def test_a_row_that_is_itself_a_response(read_models):
    row = {"task_id": "HE/2", **chat().model_dump()}
    assert read_models(row) == {"": {"HE/2": [Sample("reply", TEXT)]}}


def test_each_choice_of_the_completions_api_is_what_its_key_says(read):
    assert read(completion(" a", "")) == [Sample("completion", " a"), Sample("completion", "")]
    assert read(repr(completion("a")), "solution") == [Sample("answer", "a")]
    assert read(completion("a"), "reply") == [Sample("reply", "a")]


def test_how_a_response_ended(read):
    cut = response("incomplete", incomplete_details={"reason": "max_output_tokens"})
    for each in (chat(finish="length"), cut, message("max_tokens"), gemini("MAX_TOKENS")):
        assert read(each) == [Sample("reply", TEXT, finish="truncated")]
    blocked = {"promptFeedback": {"blockReason": "SAFETY"}}
    for each in (chat(None, refusal="No."), message("refusal"), blocked):
        assert read(each)[0].finish == "refused"


def test_a_providers_fault_is_no_answer(read, read_models):
    error = {"error": {"message": "Slow down.", "type": "rate_limit_error", "code": 429}}
    aborted = chat().model_dump()
    aborted["choices"][0]["finish_reason"] = "insufficient_system_resource"
    faults = [
        (error, "Slow down."),
        (json.dumps(error), "Slow down."),
        (f"Error code: 429 - {error}", "Slow down."),
        (response("failed", error={"code": "server_error", "message": "Oops."}), "Oops."),
        (aborted, "insufficient_system_resource"),
        (gemini("RECITATION"), "RECITATION"),
        (gemini("FinishReason.OTHER"), "OTHER"),
        ({"choices": []}, "no choice"),
    ]
    for value, cause in faults:
        [sample] = read(value)
        assert sample.kind == "error"
        assert cause in sample.text
    rows = [
        {"task_id": "HE/2", "completion": "", "error": e} for e in (error["error"], "NameError")
    ]
    assert [sample.kind for sample in read_models(*rows)[""]["HE/2"]] == ["error", "completion"]


@pytest.mark.parametrize(
    "text", ['{"error": "too hard"}', '{"status_code": 500}', "error=1", "n=1\nchoices=[{1}]"]
)
def test_a_models_own_text_is_not_taken_for_a_response(read, text):
    assert read(text, "reply") == [Sample("reply", text)]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('[{"generated_text": "    return 1"}]', "reply"),
        ('data: {"choices": [{"delta": {"content": "def"}}]}\n\ndata: [DONE]', "reply"),
        ('{"content": "    return 1", "stop": true}', "completion"),
    ],
)
def test_a_response_of_an_unknown_form_is_not_graded_as_code(read, text, key):
    with pytest.raises(CodebenchError, match=r":1: .*API response.*unknown form"):
        read(text, key)


def test_a_response_that_was_cut_off_is_refused(read):
    for text in (chat().to_json(), repr(chat())):
        with pytest.raises(CodebenchError, match=r":1: .*API response saved as a string"):
            read(text[:150])


@pytest.mark.parametrize(
    ("custom_id", "task"),
    [
        *((name, "HE/2") for name in ("HE/2", "HE_2", "HE_2_0", "gpt-4o-HE-2-sample-20", "task-2")),
        ("HE/20#2", "HE/20"),
        ("merge-1", "merge"),
        ("request-merge_ranges-1", "merge_ranges"),
    ],
)
def test_the_task_of_a_batchs_request(read_models, custom_id, task):
    assert read_models(batch_row(custom_id, chat())) == {"": {task: [Sample("reply", TEXT)]}}


@pytest.mark.parametrize("custom_id", ["request-2", "HE_200", "merge_lists-0"])
def test_a_request_that_names_no_task(read_models, custom_id):
    with pytest.raises(CodebenchError, match=r"matches no task.*add a `task_id`"):
        read_models(batch_row(custom_id, chat()))


def test_a_batch_is_in_the_order_of_its_requests_and_a_retry_replaces_its_error(read_models):
    rows = [batch_row(f"HE_2-{n}", chat(f"{n}")) for n in (10, 9, 4, 3, 2, 1)]
    rows = [expired("HE_2-1"), *rows, expired("HE_2-11"), expired("HE_2-11")]
    found = read_models(*rows)[""]["HE/2"]
    failed = "the saved request failed: The window ended."
    assert [sample.text for sample in found] == ["1", "2", "3", "4", "9", "10", failed]
    assert read_models(*rows, count=2)[""]["HE/2"] == found[:2]


def test_the_batches_of_anthropic_and_gemini(read_models):
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    results = [
        {"type": "succeeded", "message": message()},
        {"type": "errored", "error": error},
        {"type": "expired"},
        {"type": "canceled"},
    ]
    rows = [
        MessageBatchIndividualResponse(custom_id=f"HE_2-{n}", result=result)
        for n, result in enumerate(results)
    ]
    rows += [{"key": "HE_2-4", "error": {"code": 13}}, {"key": "HE_2-5", "response": gemini()}]
    found = read_models(*rows)[""]["HE/2"]
    assert [sample.kind for sample in found] == ["reply", *["error"] * 4, "reply"]
    assert "Overloaded" in found[1].text


def test_two_models_batches_in_one_file(read_models):
    rows = [batch_row("HE_2", chat(name, model=name)) for name in "ab"]
    found = read_models(*rows, expired("HE_20"))
    assert found == {name: {"HE/2": [Sample("reply", name)]} for name in "ab"}


def test_a_real_file_of_api_responses(data, make_task):
    path = data / "humaneval" / "text-davinci-002_n3.jsonl"
    tasks = [make_task(id=f"HumanEval/{n}") for n in range(164)]
    found = [s for samples in read_file(path, tasks, print)[""].values() for s in samples]
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    assert [s.text for s in found] == [row["completion"]["choices"][0]["text"] for row in rows]
    assert {s.kind for s in found} == {"completion"}


def test_the_labels_of_a_batch(cases, tmp_path, monkeypatch):
    right = (cases / "merge_ranges" / "reference.py").read_text()
    rows = [
        batch_row("merge_ranges-0", chat(f"```python\n{right}```")),
        batch_row("merge_ranges-1", {"error": {"message": "Bad request."}}, status=400),
        batch_row("merge_ranges-2", chat("Let me think", "length")),
        batch_row("merge_ranges-3", chat(None, refusal="No.")),
        expired("merge_ranges-4"),
    ]
    monkeypatch.chdir(tmp_path)
    options = [f"model={write(tmp_path / 's.jsonl', rows)}", "checks=hidden", "report=r.json"]
    options = [f"--codebench-{option}" for option in [*options, f"store={tmp_path / 'store'}"]]
    pytest.main([str(cases / "merge_ranges"), "-n0", "-s", f"--rootdir={tmp_path}", *options])
    attempts = json.loads((tmp_path / "r.json").read_text())["attempts"]
    assert [(attempt["outcome"], attempt["reason"]) for attempt in attempts] == [
        ("passed", None),
        ("unscored", "provider"),
        ("failed", "truncated"),
        ("failed", "refused"),
        ("unscored", "provider"),
    ]
    assert "Bad request." in attempts[1]["output"]["hidden"]
