"""OpenAI's chat completions, which vLLM, Ollama, llama.cpp and OpenRouter serve too."""

from typing import Any

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.providers.api import ApiProvider
from pytest_codebench.models.providers.parameters import Parameters
from pytest_codebench.records import Message


class OpenAIProvider(ApiProvider):
    """The models `openai:NAME`, at OpenAI or at any base URL."""

    sdk = "openai"
    official_url = "https://api.openai.com/v1"
    needs_limit = False

    def parameters(self) -> Parameters:
        settings = self.settings
        if settings.thinking_tokens:
            raise CodebenchError(
                f"{settings.source}: set `reasoning_effort`, not `thinking_tokens`"
            )
        # Other servers may silently ignore `max_completion_tokens`, which is the newer name.
        limit = "max_completion_tokens" if self.url == self.official_url else "max_tokens"
        return {
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            limit: settings.max_tokens,
            "reasoning_effort": settings.reasoning_effort,
        }

    def connect(self, **options: Any) -> tuple[Any, Parameters]:
        import openai

        create = openai.OpenAI(**options).chat.completions.with_streaming_response.create
        if not self.settings.extra.get("stream", True):
            return create, {}
        return create, {"stream": True, "stream_options": {"include_usage": True}}

    def arguments(self, messages: list[Message], body: Parameters) -> dict[str, Any]:
        return {"messages": [{"role": m.role, "content": m.content} for m in messages]}
