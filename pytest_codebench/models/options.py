"""What the command line says about models, and the variants that follow from it.

A variant is one way of asking a model. With `--codebench-prompts=standard,secure` and
`--codebench-repair=2`, the model `m` is run as `m`, `m+repair`, `m+secure` and `m+secure+repair`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.chat.prompts import CONTEXT_CHARS, Prompt, read_policy
from pytest_codebench.models.chat.scripts import (
    HISTORIES,
    PLACEMENTS,
    PROTOCOLS,
    REPLY_FORMATS,
    Variant,
)


@dataclass(frozen=True)
class Options:
    """The options about models, which the plugin fills in. Each field is `--codebench-FIELD`."""

    model: Sequence[str] = ()
    samples: int | None = None
    base_url: str | None = None
    api: str | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    concurrency: int | None = None
    retries: int | None = None
    token_cap: int | None = None
    cost_cap: float | None = None
    repair: int = 0
    prompts: Sequence[str] = ("standard",)
    protocols: Sequence[str] = ()
    reply_formats: Sequence[str] = ("whole",)
    policy: Sequence[str] = ()
    policy_file: str | None = None
    context_chars: int = CONTEXT_CHARS
    agent: Sequence[str] = ()
    agent_env: Sequence[str] = ()
    agent_hosts: Sequence[str] = ()
    agent_read: Sequence[str] = ()
    agent_timeout: float | None = None
    agent_step_cap: int | None = None
    agent_token_cap: int | None = None
    agent_cost_cap: float | None = None
    agent_web_search: bool = False
    history: Sequence[str] = ()

    def variants(self) -> dict[str, Variant]:
        """Each variant, by the suffix that it adds to a model's name. The first adds none."""
        _check_choices("protocol", self.protocols, PROTOCOLS)
        _check_choices("reply format", self.reply_formats, REPLY_FORMATS)
        _check_choices("place for the policy", self.policy, PLACEMENTS)
        _check_choices("kind of history", self.history, HISTORIES)
        prompts = self._read_prompts()

        variants: dict[str, Variant] = {}
        for prompt in prompts:
            for variant in self._variants_with(prompt):
                suffix = _suffix(variant, is_base_prompt=prompt is prompts[0])
                variants.setdefault(suffix, variant)

        if "diff" in self.reply_formats and not any("+diff" in suffix for suffix in variants):
            raise CodebenchError("a diff needs an earlier reply; ask for repair or a protocol too")
        return variants

    def _read_prompts(self) -> list[Prompt]:
        policy = read_policy(self.policy_file)
        choices = dict.fromkeys(self.prompts)
        prompts = [Prompt(choice, policy, self.context_chars) for choice in choices]
        if len({prompt.name for prompt in prompts}) < len(prompts):
            raise CodebenchError("two prompts have the same name; rename one's file")
        return prompts

    def _variants_with(self, prompt: Prompt) -> Iterator[Variant]:
        """Every combination of the other options, each also left off. Some may be equal."""
        protocols = dict.fromkeys(["single", *self.protocols])
        places = [None, *self.policy]
        repairs = dict.fromkeys([0, self.repair])
        histories = [None, *self.history]
        for protocol, place, repair, history in product(protocols, places, repairs, histories):
            # In a single turn the first, the last and every turn are one place.
            if protocol == "single" and place in ("last", "every"):
                place = "first"
            variant = Variant(prompt, protocol, policy=place, repair=repair, history=history)
            # Beside a protocol that is named, the plain model is the single turn to compare with.
            variant = replace(variant, follows_tasks=not self.protocols)

            # The format matters only where the model revises an answer of its own.
            if repair or protocol not in ("single", "control"):
                for reply_format in self.reply_formats:
                    yield replace(variant, reply_format=reply_format)
            else:
                yield variant


def _suffix(variant: Variant, *, is_base_prompt: bool) -> str:
    """How a variant differs from the plain model, such as `+secure+editing+repair`."""
    suffix = ""
    if not is_base_prompt and variant.prompt.name:
        suffix += f"+{variant.prompt.name}"
    if variant.protocol != "single":
        suffix += f"+{variant.protocol}"
    if variant.policy:
        suffix += f"+policy-{variant.policy}"
    if variant.reply_format == "diff":
        suffix += "+diff"
    if variant.repair:
        suffix += "+repair"
    if variant.history:
        suffix += f"+history-{variant.history}"
    return suffix


def _check_choices(what: str, given: Sequence[str], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            raise CodebenchError(f"{name!r} is not a {what}; choose from {', '.join(known)}")
