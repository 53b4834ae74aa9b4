"""What the command line says about models, and the variants that follow from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.chat.prompts import CONTEXT_CHARS, Prompt, read_policy
from pytest_codebench.models.chat.scripts import PLACEMENTS, PROTOCOLS, REPLY_FORMATS, Variant


@dataclass(frozen=True)
class Options:
    """Each field is the option `--codebench-FIELD`."""

    model: Sequence[str] = ()
    samples: int | None = None
    base_url: str | None = None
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

    def variants(self) -> dict[str, Variant]:
        """By the suffix that each adds to a model's name. The first, the base, adds none."""
        _check("protocol", self.protocols, PROTOCOLS)
        _check("reply format", self.reply_formats, REPLY_FORMATS)
        _check("place for the policy", self.policy, PLACEMENTS)
        policy = read_policy(self.policy_file)
        prompts = [Prompt(each, policy, self.context_chars) for each in dict.fromkeys(self.prompts)]
        if len({prompt.name for prompt in prompts}) < len(prompts):
            raise CodebenchError("two prompts have the same name; rename one's file")
        found: dict[str, Variant] = {}
        for prompt in prompts:
            for variant in self._under(prompt):
                found.setdefault(_suffix(variant, prompt is prompts[0]), variant)
        if "diff" in self.reply_formats and not any("+diff" in suffix for suffix in found):
            raise CodebenchError("a diff needs an earlier reply; ask for repair or a protocol too")
        return found

    def _under(self, prompt: Prompt) -> Iterator[Variant]:
        protocols = dict.fromkeys(["single", *self.protocols])
        repairs = dict.fromkeys([0, self.repair])
        for protocol, policy, repair in product(protocols, [None, *self.policy], repairs):
            # In a single turn the first, the last and every turn are one place.
            place = "first" if protocol == "single" and policy in ("last", "every") else policy
            variant = Variant(prompt, protocol, policy=place, repair=repair)
            if repair or protocol not in ("single", "control"):
                yield from (replace(variant, reply_format=each) for each in self.reply_formats)
            else:
                yield variant


def _suffix(variant: Variant, is_base_prompt: bool) -> str:
    parts = [
        not is_base_prompt and variant.prompt.name,
        variant.protocol != "single" and variant.protocol,
        variant.policy and f"policy-{variant.policy}",
        variant.reply_format == "diff" and "diff",
        variant.repair and "repair",
    ]
    return "".join(f"+{part}" for part in parts if part)


def _check(what: str, given: Sequence[str], known: Sequence[str]) -> None:
    for name in given:
        if name not in known:
            raise CodebenchError(f"{name!r} is not a {what}; choose from {', '.join(known)}")
