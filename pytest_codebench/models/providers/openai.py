"""OpenAI's three APIs, which vLLM, Ollama, llama.cpp and OpenRouter serve too."""

import re
import warnings
from typing import Any

from msgspec.structs import replace

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.providers.api import ApiProvider
from pytest_codebench.models.providers.parameters import Parameters
from pytest_codebench.models.providers.provider import Reply, Request, Spent
from pytest_codebench.models.providers.rejections import Rejection
from pytest_codebench.models.providers.stopping import COMPLETION_TOKENS, cut_at_stop
from pytest_codebench.models.settings import ModelSettings

_NAMES_RESPONSES = re.compile(r"/responses\b|responses (?:API|endpoint)", re.IGNORECASE)
_IS_BASE_MODEL = re.compile(r"not a chat model|chat.template", re.IGNORECASE)
# The most stop sequences that OpenAI takes. The reply is cut at the others afterwards.
_MOST_STOPS = 4


def open_openai(model: str, settings: ModelSettings) -> ApiProvider:
    """The provider of `openai:NAME`, at OpenAI or at any base URL."""
    if settings.thinking_tokens:
        raise CodebenchError(f"{settings.source}: set `reasoning_effort`, not `thinking_tokens`")
    if settings.api == "responses":
        return ResponsesProvider(model, settings)
    if settings.api == "completions":
        return CompletionsProvider(model, settings)
    return ChatProvider(model, settings)


class _OpenAIProvider(ApiProvider):
    sdk = "openai"
    official_url = "https://api.openai.com/v1"
    needs_limit = False

    def _streaming(self) -> Parameters:
        if not self.settings.extra.get("stream", True):
            return {}
        return {"stream": True, "stream_options": {"include_usage": True}}


class _OnlyResponses(Exception):
    """The endpoint says that it serves this model by the Responses API."""


class ChatProvider(_OpenAIProvider):
    """Chat completions. Unless the user chose them, it follows an error to the Responses API."""

    _instead: "ResponsesProvider | None" = None

    def parameters(self) -> Parameters:
        settings = self.settings
        # Other servers may silently ignore `max_completion_tokens`, which is the newer name.
        limit = "max_completion_tokens" if self.url == self.official_url else "max_tokens"
        return {
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            limit: settings.max_tokens,
            "reasoning_effort": settings.reasoning_effort,
            "stop": settings.stop,
        }

    def connect(self, **options: Any) -> tuple[Any, Parameters]:
        import openai

        create = openai.OpenAI(**options).chat.completions.with_streaming_response.create
        return create, self._streaming()

    def arguments(self, request: Request, body: Parameters) -> dict[str, Any]:
        return {"messages": _turns(request)}

    def reply(self, request: Request) -> Reply:
        if self._instead is None:
            try:
                return super().reply(request)
            except _OnlyResponses:
                settings = replace(self.settings, api="responses")
                self._instead = self._instead or ResponsesProvider(self.model, settings)
        reply = self._instead.reply(request)
        reply.changed["endpoint"] = "responses"
        return reply

    def after_rejection(self, rejection: Rejection, spent: Spent | None) -> Reply:
        if rejection.kind in ("settings", "model"):
            if self.settings.api is None and _NAMES_RESPONSES.search(rejection.text):
                raise _OnlyResponses
            if _IS_BASE_MODEL.search(rejection.text):
                advice = "for a base model, add --codebench-api=completions"
                raise CodebenchError(f"{self.describe(rejection)}; {advice}")
        return super().after_rejection(rejection, spent)


class ResponsesProvider(_OpenAIProvider):
    """The Responses API. Each request holds the whole conversation, and the server keeps none."""

    endpoint_name = "responses"

    def parameters(self) -> Parameters:
        settings = self.settings
        if settings.stop:
            raise CodebenchError(f"{settings.source}: the Responses API takes no `stop`")
        effort = settings.reasoning_effort
        return {
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "max_output_tokens": settings.max_tokens,
            # Without a summary, OpenAI shows nothing of the reasoning.
            "reasoning": {"effort": effort, "summary": "auto"} if effort else None,
        }

    def connect(self, **options: Any) -> tuple[Any, Parameters]:
        import openai

        create = openai.OpenAI(**options).responses.with_streaming_response.create
        return create, {"stream": True, "store": False}

    def arguments(self, request: Request, body: Parameters) -> dict[str, Any]:
        return {"input": _turns(request)}


class CompletionsProvider(_OpenAIProvider):
    """`/v1/completions`, by which a base model continues the text of the last message."""

    endpoint_name = "completions"
    # Without a limit, this API writes 16 tokens.
    needs_limit = True
    is_base_model = True

    def parameters(self) -> Parameters:
        settings = self.settings
        return {
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "max_tokens": settings.max_tokens or COMPLETION_TOKENS,
        }

    def connect(self, **options: Any) -> tuple[Any, Parameters]:
        import openai

        # The SDK deprecates this API, which is the only one that vLLM and others give a base model.
        warnings.filterwarnings("ignore", category=DeprecationWarning, module="openai")
        create = openai.OpenAI(**options).completions.with_streaming_response.create
        return create, self._streaming()

    def arguments(self, request: Request, body: Parameters) -> dict[str, Any]:
        arguments: dict[str, Any] = {"prompt": request.messages[-1].content}
        if request.stop:
            arguments["stop"] = list(request.stop[:_MOST_STOPS])
        return arguments

    def context(self, request: Request) -> object:
        return request.stop

    def reply(self, request: Request) -> Reply:
        return cut_at_stop(super().reply(request), request.stop)


def _turns(request: Request) -> list[dict[str, str]]:
    return [{"role": message.role, "content": message.content} for message in request.messages]
