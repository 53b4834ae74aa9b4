"""Anthropic's Messages API."""

import logging
from typing import Any

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.providers.api import ApiProvider
from pytest_codebench.models.providers.parameters import Parameters
from pytest_codebench.models.providers.provider import Request

logger = logging.getLogger(__name__)

# Tried where the server does not state the model's maximum, and lowered if it is refused.
_LIKELY_MAXIMUM = 128_000
_LOOKUP_SECONDS = 20
# The `max_tokens` that version 0.1.0 sent by default, beyond any budget for thinking.
_RELEASED_DEFAULT = 8192


class AnthropicProvider(ApiProvider):
    """The models `anthropic:NAME`. Unless the user sets a limit, they may write their maximum."""

    sdk = "anthropic"
    official_url = "https://api.anthropic.com"
    needs_limit = True

    def parameters(self) -> Parameters:
        settings = self.settings
        if settings.api not in (None, "chat"):
            raise CodebenchError(f"{settings.source}: Anthropic has no `{settings.api}` API")
        budget = settings.thinking_tokens
        effort = settings.reasoning_effort
        return {
            "max_tokens": settings.max_tokens,
            # Extended thinking allows no choice of temperature.
            "temperature": None if budget else settings.temperature,
            "top_p": settings.top_p,
            "stop_sequences": settings.stop,
            "thinking": {"type": "enabled", "budget_tokens": budget} if budget else None,
            "output_config": {"effort": effort} if effort else None,
        }

    def earlier_identity(self) -> dict[str, Any] | None:
        if "max_tokens" in self.identity:
            return None
        # Replies that version 0.1.0 stored need not be paid for again.
        limit = _RELEASED_DEFAULT + (self.settings.thinking_tokens or 0)
        return self.identity | {"max_tokens": limit}

    def connect(self, **options: Any) -> tuple[Any, Parameters]:
        import anthropic

        # The SDK adds `/v1` itself.
        options["base_url"] = self.url.removesuffix("/v1")
        client = anthropic.Anthropic(**options)
        defaults: Parameters = {"stream": True}
        if "max_tokens" not in self.identity:
            defaults["max_tokens"] = self._maximum(client)
        return client.messages.with_streaming_response.create, defaults

    def arguments(self, request: Request, body: Parameters) -> dict[str, Any]:
        messages = request.messages
        turns = [{"role": m.role, "content": m.content} for m in messages if m.role != "system"]
        arguments = {"messages": turns, "max_tokens": body["max_tokens"]}
        if system := "\n\n".join(m.content for m in messages if m.role == "system"):
            arguments["system"] = system
        return arguments

    def _maximum(self, client: Any) -> int:
        """The most tokens that the model can write. Thinking counts toward them."""
        try:
            seconds = min(_LOOKUP_SECONDS, self.settings.timeout)
            stated = client.models.retrieve(self.model, timeout=seconds).max_tokens
        except Exception as error:
            # Few other servers have this route. A real fault shows at the first request.
            logger.debug("cannot look up the maximum of %r: %s", self.model, type(error).__name__)
            return _LIKELY_MAXIMUM
        if isinstance(stated, int) and stated > 0:
            return stated
        return _LIKELY_MAXIMUM
