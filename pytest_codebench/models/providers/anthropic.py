"""Anthropic's Messages API."""

from typing import Any

from pytest_codebench.models.providers.api import ApiProvider
from pytest_codebench.models.providers.provider import Reply
from pytest_codebench.records import Message

# The API has no default of its own.
_MAX_TOKENS = 8192


class AnthropicProvider(ApiProvider):
    sdk = "anthropic"
    official_url = "https://api.anthropic.com"

    def parameters(self) -> dict[str, Any]:
        settings = self.settings
        budget, effort = settings.thinking_tokens, settings.reasoning_effort
        return {
            "max_tokens": settings.max_tokens or _MAX_TOKENS + (budget or 0),
            # Extended thinking allows no choice of temperature.
            "temperature": None if budget else settings.temperature,
            "top_p": settings.top_p,
            "thinking": {"type": "enabled", "budget_tokens": budget} if budget else None,
            "output_config": {"effort": effort} if effort else None,
        }

    def connect(self, **options: Any) -> Any:
        import anthropic

        # The SDK adds `/v1` itself.
        options["base_url"] = self.url.removesuffix("/v1")
        return anthropic.Anthropic(**options)

    def send(self, client: Any, messages: list[Message], body: dict[str, Any]) -> Reply:
        system = "\n\n".join(m.content for m in messages if m.role == "system")
        turns = [{"role": m.role, "content": m.content} for m in messages if m.role != "system"]
        response = client.messages.create(
            model=self.model,
            max_tokens=body["max_tokens"],
            messages=turns,
            extra_body=body,
            **({"system": system} if system else {}),
        )
        reply = Reply(
            "".join(block.text for block in response.content if block.type == "text"),
            served=response.model,
            input_tokens=getattr(response.usage, "input_tokens", None),
            output_tokens=getattr(response.usage, "output_tokens", None),
        )
        if response.stop_reason == "refusal":
            reply.finish = "refused"
        elif response.stop_reason in ("max_tokens", "model_context_window_exceeded"):
            reply.finish = "truncated"
        return reply
