"""OpenAI's chat completions, which vLLM, Ollama, llama.cpp and OpenRouter serve too."""

from typing import Any

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.providers.api import ApiProvider
from pytest_codebench.models.providers.provider import Reply, Unavailable
from pytest_codebench.records import Message


class OpenAIProvider(ApiProvider):
    sdk = "openai"
    official_url = "https://api.openai.com/v1"

    def parameters(self) -> dict[str, Any]:
        settings = self.settings
        if settings.thinking_tokens:
            raise CodebenchError(
                f"{settings.source}: set `reasoning_effort`, not `thinking_tokens`"
            )
        # Other servers may ignore the newer name without a word.
        limit = "max_completion_tokens" if self.url == self.official_url else "max_tokens"
        return {
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            limit: settings.max_tokens,
            "reasoning_effort": settings.reasoning_effort,
        }

    def connect(self, **options: Any) -> Any:
        import openai

        return openai.OpenAI(**options)

    def send(self, client: Any, messages: list[Message], body: dict[str, Any]) -> Reply:
        response = client.chat.completions.create(
            model=self.model,
            messages=[{"role": m.role, "content": m.content} for m in messages],
            extra_body=body,
        )
        choice = response.choices[0]
        if choice.finish_reason in ("error", "abort"):
            raise Unavailable(f"{self.url} broke off its reply")
        refusal = getattr(choice.message, "refusal", None)
        content = getattr(choice.message, "content", None) or refusal or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        # OpenRouter states what it charged.
        cost = getattr(response.usage, "cost", None)
        reply = Reply(
            content,
            served=response.model,
            input_tokens=getattr(response.usage, "prompt_tokens", None),
            output_tokens=getattr(response.usage, "completion_tokens", None),
            cost=cost if isinstance(cost, int | float) else None,
        )
        if refusal or choice.finish_reason == "content_filter":
            reply.finish = "refused"
        elif choice.finish_reason in ("length", "model_length"):
            reply.finish = "truncated"
        return reply
