"""Change a request's parameters to those that an endpoint says it takes."""

import re
from typing import Any, NamedTuple

from pytest_codebench.models.providers.rejections import Rejection

Parameters = dict[str, Any]

# The two names of the limit on a reply's tokens, each with the other.
_OTHER_NAME = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
# A number in an error that may be a count of tokens, and not part of a model's name.
_TOKEN_COUNT = re.compile(r"(?<![\w-])\d{4,7}(?![\w-])")
# No model of Anthropic's has had a lower maximum.
_LEAST_MAXIMUM = 4096


class Change(NamedTuple):
    """How to change a request that was turned away, before it is sent again."""

    # The new values; None leaves a parameter out.
    values: Parameters
    # False if it suits only the prompt that was turned away.
    is_for_all: bool = True

    def applied(self, parameters: Parameters) -> Parameters:
        kept = {name: value for name, value in parameters.items() if name not in self.values}
        return kept | {name: value for name, value in self.values.items() if value is not None}


def change_for(
    rejection: Rejection, sent: Parameters, *, chosen: Parameters, needs_limit: bool
) -> Change | None:
    """What to try next, or None if no change of ours can help.

    `chosen` are the parameters that the user's settings gave. `needs_limit` says that the API takes
    no request without `max_tokens`.
    """
    if change := _change_feature(rejection, sent):
        return change
    for name in _OTHER_NAME:
        if isinstance(sent.get(name), int):
            return _change_limit(
                rejection, name, sent[name], is_chosen=name in chosen, needs_limit=needs_limit
            )
    return None


def _change_feature(rejection: Rejection, sent: Parameters) -> Change | None:
    """Do without streaming, a sampling setting or a setting of reasoning, if refused."""
    if "stream_options" in sent and rejection.refuses_usage:
        return Change({"stream_options": None})

    if sent.get("stream") and rejection.refuses("stream(?:ing)?"):
        return Change({"stream": None, "stream_options": None})

    for name in ("temperature", "top_p"):
        if name in sent and rejection.refuses(name):
            return Change({name: None})

    # OpenAI shows a summary of the reasoning only to organisations that it has verified.
    reasoning = sent.get("reasoning")
    if isinstance(reasoning, dict) and "summary" in reasoning:
        if rejection.is_invalid_request and "summar" in rejection.text:
            rest = {name: value for name, value in reasoning.items() if name != "summary"}
            return Change({"reasoning": rest})

    # Some of Anthropic's models take no budget, and decide for themselves how long to think.
    thinking = sent.get("thinking")
    if isinstance(thinking, dict) and thinking.get("type") == "enabled":
        if rejection.status == 400 and "adaptive" in rejection.text:
            rest = {name: value for name, value in thinking.items() if name != "budget_tokens"}
            return Change({"thinking": rest | {"type": "adaptive"}})
    return None


def _change_limit(
    rejection: Rejection, name: str, limit: int, *, is_chosen: bool, needs_limit: bool
) -> Change | None:
    """Rename, lower or drop the limit on the reply's tokens, which was sent under `name`."""
    # The error's own figures show that no limit would leave room for the prompt.
    if rejection.overflow and rejection.is_prompt_too_long:
        return None
    if is_chosen and not needs_limit and rejection.refuses(name):
        return Change({name: None, _OTHER_NAME[name]: limit})
    if rejection.overflow or rejection.is_prompt_too_long:
        return _fit_window(rejection, name, limit, needs_limit=needs_limit)
    if needs_limit and not is_chosen and rejection.names_token_limit:
        return _lower_maximum(rejection, limit)
    return None


def _fit_window(rejection: Rejection, name: str, limit: int, *, needs_limit: bool) -> Change | None:
    """Make the limit fit beside this prompt.

    Some servers refuse a request whose prompt and limit together are over the context window,
    though the reply might be short. With a window of 4,096 and a prompt of 37, ask for 4,059.
    """
    sizes = rejection.overflow
    # vLLM stops counting at the first token too many, and then says "at least". Such a count
    # leaves room for one token less than the limit, whatever the prompt's real size.
    if sizes and "at least" not in rejection.text:
        room = sizes.window - sizes.prompt_tokens
        if room < limit - 1:
            return Change({name: room}, is_for_all=False)
    if not needs_limit:
        return Change({name: None}, is_for_all=False)
    if sizes and limit > 1:
        return Change({name: limit // 2}, is_for_all=False)
    return None


def _lower_maximum(rejection: Rejection, limit: int) -> Change | None:
    """Lower our own guess at the model's maximum. The error usually holds the right one."""
    numbers = map(int, _TOKEN_COUNT.findall(rejection.text))
    plausible = [number for number in numbers if _LEAST_MAXIMUM <= number < limit]
    lower = max(plausible, default=limit // 2)
    if lower < _LEAST_MAXIMUM:
        return None
    return Change({"max_tokens": lower})
