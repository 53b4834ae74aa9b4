"""Read one row's keys: its task, its model and its answers."""

import math
from typing import Any, Literal, NamedTuple

from pytest_codebench.answers.kinds import kind_of
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.stored.responses import read_error, read_response
from pytest_codebench.models.stored.sample import Sample, check_size
from pytest_codebench.suite.task import Task
from pytest_codebench.text import shorten, storable

ID_KEYS = ("task_id", "instance_id", "custom_id")
# In order of precedence. EvalPlus, too, prefers a row's `solution` to its `completion`.
_KINDS: dict[str, Literal["answer", "completion", "reply"]] = {
    "solution": "answer",
    "patch": "answer",
    "completion": "completion",
    "reply": "reply",
}
# OpenAI's and Gemini's batches write the first of these, and Anthropic's the second.
_RESPONSE_KEYS = ("response", "result")
_MODEL_KEYS = ("model", "model_name_or_path", "model_name", "model_id", "Model", "engine")
_JSON_TYPES = {dict: "an object", list: "a list", bool: "true or false"}
_LONGEST_KEY_LIST = 200

# A row's samples, by the key that holds them. A key holds several if it is an API response.
Answers = dict[str, list[Sample]]


class RowId(NamedTuple):
    """The id by which a row names its task, as it was written."""

    name: str
    # A batch's ids are made up by its user, and may hold more than a task's id.
    is_batch: bool


def read_id(row: Any) -> RowId:
    """The row's id. The first of `ID_KEYS` that holds text or a whole number gives it."""
    if not isinstance(row, dict):
        raise CodebenchError("a row must be an object with `task_id` and a sample")
    for key in ID_KEYS:
        name = row.get(key)
        # pandas makes floats of a column of numbers that has an empty cell.
        if isinstance(name, float) and name.is_integer():
            name = int(name)
        if isinstance(name, str) or type(name) is int:
            return RowId(str(name).strip(), is_batch=key == "custom_id")
    # Gemini's batches say `key` for `custom_id`.
    if isinstance(row.get("key"), str) and ("response" in row or "error" in row):
        return RowId(row["key"].strip(), is_batch=True)
    raise CodebenchError(f"the row needs a `task_id`, as text or a whole number{_its_keys(row)}")


def read_answers(row: dict[str, Any]) -> tuple[Answers, str]:
    """The row's answers, in order of precedence, and the name of their model or ""."""
    model = _named_model(row)
    answers: Answers = {}
    for key in _answer_keys(row):
        value = row[key]
        if response := read_response(value):
            answers[key] = [_as_kind_of_key(key, sample) for sample in response.samples]
            model = model or response.model
        elif isinstance(value, str):
            answers[key] = [Sample(_KINDS.get(key, "answer"), value)]
        elif is_null(value):
            if key == "model_patch":
                # SWE-bench writes null where an agent made no patch.
                answers[key] = [Sample("answer", "")]
        elif not any(samples[0].text for samples in answers.values()):
            # With an answer under an earlier key, this one may hold anything.
            raise CodebenchError(_not_text(key, value))

    if answers:
        # Scripts write an empty answer beside the error of a request that failed.
        is_blank = not any(sample.text for samples in answers.values() for sample in samples)
        if is_blank and (failure := read_error(row.get("error"))):
            return {"error": [failure]}, model
        return answers, model

    # With none of the usual keys, the row holds a response, or is one.
    places = [row.get(key) for key in _RESPONSE_KEYS]
    for value in (*places, row):
        if response := read_response(value):
            return {"response": response.samples}, model or response.model
    raise CodebenchError(_no_answer(row))


def checked(task: Task, key: str, sample: Sample) -> Sample:
    """The sample as it is to be graded, if it is of a size and a kind that the task takes."""
    text = storable(sample.text)
    check_size(len(text) if text.isascii() else len(text.encode()), f"`{key}`")
    form = kind_of(task).form_of_sample(key, sample.kind)
    if form == sample.kind and text is sample.text:
        return sample
    return sample._replace(kind=form, text=text)


def is_null(value: Any) -> bool:
    """A table's empty cell is NaN once it has passed through pandas."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def _answer_keys(row: dict[str, Any]) -> list[str]:
    """The row's keys that may hold the model's answer, in order of precedence."""
    if "model_patch" in row:
        # Beside `model_patch`, `patch` is SWE-bench's own right answer.
        return [key for key in ("model_patch", "reply") if key in row]
    return [key for key in _KINDS if key in row]


def _named_model(row: dict[str, Any]) -> str:
    """The model that the row or its `metadata` names, or else ""."""
    for holder in (row, row.get("metadata")):
        if not isinstance(holder, dict):
            continue
        for key in _MODEL_KEYS:
            name = holder.get(key)
            if isinstance(name, str) and name.strip():
                return name.strip()
    return ""


def _as_kind_of_key(key: str, sample: Sample) -> Sample:
    """Text from the completions API is whatever its key says. A chat's is always a reply."""
    if sample.kind != "completion":
        return sample
    return sample._replace(kind=_KINDS.get(key, "answer"))


def _no_answer(row: dict[str, Any]) -> str:
    """What to tell the user about a row that has no answer."""
    for key in _KINDS:
        if key in row:
            return f'`{key}` must be text, not null; write "" if the model gave nothing'
    if "custom_id" in row and ("body" in row or "params" in row):
        return "this is a batch's input; give its output, which holds the responses"
    message = f"the row needs one of `completion`, `solution`, `reply` or `patch`{_its_keys(row)}"
    if "response" in row:
        message += ". `response` is no API response of a known form; put its text under `reply`"
    return message


def _its_keys(row: dict[str, Any]) -> str:
    keys = ", ".join(map(repr, row)) or "none"
    return f"; its keys are {shorten(keys, _LONGEST_KEY_LIST)}"


def _not_text(key: str, value: Any) -> str:
    """What to tell the user about an answer of another JSON type."""
    found = _JSON_TYPES.get(type(value), "a number")
    message = f"`{key}` must be text or an API response, not {found}"
    if isinstance(value, dict):
        return message + _its_keys(value)
    if isinstance(value, list):
        return f"{message}; give each sample a row of its own"
    return message
