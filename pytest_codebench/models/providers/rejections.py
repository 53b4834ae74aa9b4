"""What an error from an API means. Servers agree on little but the status, so the text is read."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Literal, NamedTuple

Kind = Literal[
    "no_credit",
    # One request is larger than the account or a proxy allows, so waiting does not help.
    "over_allowance",
    "rate_limit",
    "outage",
    # The prompt, alone or with `max_tokens`, is over the context window.
    "overflow",
    # A content filter stopped the prompt or the reply.
    "filtered",
    # The last three are the user's to mend: the key, the model's name, or any other setting.
    "key",
    "model",
    "settings",
]

# For an error inside a 200, which has no status of its own.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "context_length_exceeded": 400,
    "invalid_prompt": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "rate_limit_error": 429,
}
_SECONDS_IN = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
# Besides every 5xx. 498 is Groq's status for a lack of capacity, and 499 a cancelled request.
_OUTAGE_STATUSES = (408, 409, 498, 499)
# 524 is Cloudflare's.
_TIMEOUT_STATUSES = (408, 504, 524)
# The text is the server's, and `int` refuses a number of thousands of digits.
_MOST_DIGITS = 18


def _pattern(*choices: str) -> re.Pattern[str]:
    return re.compile("|".join(choices), re.IGNORECASE)


_NO_CREDIT = _pattern("insufficient_quota", "credit balance")
_RATE_LIMIT = _pattern(
    "rate.?limit.(?:exceeded|reached|error)", "(?:tokens|requests) per (?:min|day)"
)
_ALLOWANCE = re.compile(r"Limit (?P<limit>\d+), Requested (?P<requested>\d+)")
_OVERFLOW = _pattern(
    "context.(?:length|window|size|limit)",
    "(?:prompt|input) is too long",
    "maximum (?:model|prompt) length",
    "input token count.{0,20} exceeds",
    r"`inputs` tokens \+ `max_new_tokens`",
    "string_above_max_length",
)
_FILTERED = _pattern(
    "content.(?:filter|policy|management|exists risk)",
    "invalid_prompt",
    "flagged",
    "data_?inspection_?failed",
)
_NO_MODEL = _pattern("model_not_found", "invalid model", "not a valid model")
_UNSUPPORTED = _pattern(
    "unsupported|not support|deprecated|unknown|unrecogni[sz]ed|unexpected|not permitted",
    "not allowed|only be set|only the default|cannot both",
)
# Pydantic's errors quote the request, so the prompt's own words may stand in them.
_QUOTES_REQUEST = re.compile(r"""\bloc\\*["']:""")
_USAGE_SETTING = re.compile("stream_options|include_usage")
_TOKEN_LIMIT = re.compile(r"max_(?:completion_|new_)?tokens")
# In each of these patterns, every choice has one group, which holds the figure.
_WINDOW = _pattern(
    r"context (?:length|window|size) (?:is |of |\()(\d+)",
    r"\d+ (?:tokens )?> (\d+)(?:,| maximum)",
    r"must be <= (\d+)",
)
_PROMPT_TOKENS = _pattern(
    r"(\d+) (?:in (?:the|your) (?:messages|prompt)|`?inputs?`? tokens|of text input)",
    r"(\d+) tokens (?:from the input|> \d)",
    r"(?:resulted in|context limit:|request \() ?(\d+)",
)
_DELAY = _pattern(
    r"""retryDelay\W+(\d[\d.]*s)""",
    r"(?:retry|try again) (?:in|after) ((?:\d[\d.]* ?(?:ms|[hms]))+)",
)


class Overflow(NamedTuple):
    """The sizes, in tokens, that an error about the context window states."""

    window: int
    prompt_tokens: int


class Rejection(Exception):
    """An error status with its body, or an error that came inside a 200."""

    def __init__(
        self,
        status: int,
        text: str,
        headers: Mapping[str, str] | None = None,
        *,
        is_inside: bool = False,
    ) -> None:
        answered = "200 with an error" if is_inside else status
        super().__init__(f"answered {answered}: {text}")
        self.status = status
        self.text = text
        self._headers = {name.lower(): value for name, value in (headers or {}).items()}
        self._is_inside = is_inside

    @classmethod
    def inside_response(cls, error: Any) -> "Rejection":
        """The error in a response whose status was 200, with the status that it stands for.

        OpenRouter and vLLM give that as `code`. Anthropic names a `type`, and the Responses API has
        such a name as its `code`.
        """
        fields = error if isinstance(error, dict) else {}
        code = str(fields.get("code"))
        if re.fullmatch(r"[45]\d\d", code):
            status = int(code)
        else:
            status = _STATUS_OF_TYPE.get(str(fields.get("type"))) or _STATUS_OF_TYPE.get(code, 500)
        return cls(status, json.dumps(error, ensure_ascii=False), is_inside=True)

    @property
    def kind(self) -> Kind:
        """What went wrong. An error may fit several rules, so their order matters."""
        status, text = self.status, self.text
        if self.is_invalid_request and _QUOTES_REQUEST.search(text):
            return "settings"
        # OpenRouter's 402 names a delay when only the requests in flight have used up the credit.
        if status == 402 and self.delay is not None:
            return "rate_limit"
        if status == 402 or _NO_CREDIT.search(text):
            return "no_credit"
        if status == 429 or _RATE_LIMIT.search(text):
            sizes = _ALLOWANCE.search(text)
            if sizes and int(sizes["requested"]) > int(sizes["limit"]):
                return "over_allowance"
            return "rate_limit"
        if status in _OUTAGE_STATUSES or status >= 500:
            return "outage"
        if _OVERFLOW.search(text):
            return "overflow"
        if status == 413:
            return "over_allowance"
        if status in (400, 403, 422) and _FILTERED.search(text):
            return "filtered"
        # The endpoint took the request, so it was a provider behind it that did not.
        if self._is_inside:
            return "outage"
        if status in (401, 403):
            return "key"
        if status == 404 or _NO_MODEL.search(text):
            return "model"
        return "settings"

    @property
    def is_invalid_request(self) -> bool:
        return self.status in (400, 422)

    @property
    def may_be_billed(self) -> bool:
        """Whether a proxy gave up waiting, while the model behind it may have gone on writing."""
        return self.status in _TIMEOUT_STATUSES

    @property
    def delay(self) -> float | None:
        """The seconds that the server asks us to wait, in a header or in the body."""
        with suppress(KeyError, ValueError):
            return float(self._headers["retry-after-ms"]) / 1000
        with suppress(KeyError, ValueError):
            return float(self._headers["retry-after"])
        with suppress(KeyError, ValueError):
            return parsedate_to_datetime(self._headers["retry-after"]).timestamp() - time.time()
        # Gemini states it twice, once rounded down.
        stated = [_seconds(_figure(found)) for found in _DELAY.finditer(self.text)]
        return max(stated, default=None)

    @property
    def overflow(self) -> Overflow | None:
        """The sizes, if the error is about the context window and states them."""
        window = _WINDOW.search(self.text)
        prompt = _PROMPT_TOKENS.search(self.text)
        if self.kind != "overflow" or not window or not prompt:
            return None
        return Overflow(window=_number(window), prompt_tokens=_number(prompt))

    @property
    def names_token_limit(self) -> bool:
        return self.is_invalid_request and bool(_TOKEN_LIMIT.search(self.text))

    @property
    def is_prompt_too_long(self) -> bool:
        """Whether the prompt is over the context window, whatever `max_tokens` is."""
        if sizes := self.overflow:
            return sizes.prompt_tokens >= sizes.window
        return self.kind == "overflow" and not self.names_token_limit

    @property
    def refuses_usage(self) -> bool:
        """Whether the server does not know the setting that asks a stream for its usage."""
        return self.is_invalid_request and bool(_USAGE_SETTING.search(self.text))

    def refuses(self, parameter: str) -> bool:
        """Whether it says that the endpoint does not take a parameter. The name is a pattern."""
        if self.status not in (400, 422, 501):
            return False
        if not re.search(rf"\b{parameter}\b", self.text, re.IGNORECASE):
            return False
        return bool(_UNSUPPORTED.search(self.text))


def _figure(found: re.Match[str]) -> str:
    """The group of whichever choice of a pattern matched."""
    return next(group for group in found.groups() if group)


def _number(found: re.Match[str]) -> int:
    return int(_figure(found)[:_MOST_DIGITS])


def _seconds(duration: str) -> float:
    """Read `40s`, `1m2.5s` or `20ms`."""
    parts = re.findall(r"(\d+(?:\.\d+)?) ?(ms|[hms])", duration.lower())
    return sum(float(number) * _SECONDS_IN[unit] for number, unit in parts)
