"""End a reply at a stop sequence. A base model would otherwise write on past its answer."""

from collections.abc import Sequence

from pytest_codebench.models.providers.provider import Reply

# The limit on a reply of a base model or a local one, unless the user sets another.
COMPLETION_TOKENS = 1024


def cut_at_stop(reply: Reply, stops: Sequence[str]) -> Reply:
    """Cut the reply before its first stop sequence. It is then whole, even at the token limit."""
    places = [reply.text.index(stop) for stop in stops if stop in reply.text]
    if places:
        reply.text = reply.text[: min(places)]
        if reply.finish == "truncated":
            reply.finish = "stop"
    return reply
