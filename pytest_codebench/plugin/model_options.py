"""The options about models. Every pytest run loads this module, so it imports nothing of ours."""

from __future__ import annotations

from argparse import ArgumentTypeError
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable

    import pytest


def add_options(group: pytest.OptionGroup) -> None:
    def add(name: str, metavar: str, help: str, **how: Any) -> None:
        group.addoption(f"--codebench-{name}", metavar=metavar, help=help, **how)

    def add_list(name: str, help: str) -> None:
        add(name, "LIST", help, type=_names, action="extend")

    add(
        "model",
        "[NAME=]SOURCE",
        "what to grade (repeatable): reference, wrong, a samples file or folder, openai:MODEL, "
        "anthropic:MODEL, hf:MODEL, agent:COMMAND, or a name from pyproject.toml",
        action="append",
        default=[],
    )
    add("samples", "N", "independent samples a task", type=_number(int, 1))
    add("repair", "N", "add MODEL+repair: up to N rounds on public tests", type=_number(int, 0))
    add("base-url", "URL", "the endpoint of API models that have none of their own")
    add(
        "api",
        "API",
        "how openai: and hf: models are asked: chat, responses, or completions for a base model",
        choices=["chat", "responses", "completions"],
    )
    add("temperature", "T", "sampling temperature (default 0)", type=_number(float, 0))
    add("max-tokens", "N", "the most tokens in a reply", type=_number(int, 1))
    add("concurrency", "N", "requests at once, for each model (default 8)", type=_number(int, 1))
    add("retries", "N", "retries of a failed request (default 4)", type=_number(int, 0))
    add("token-cap", "N", "stop asking after N tokens in this run", type=_number(int, 0))
    add("cost-cap", "COST", "stop asking after this cost in this run", type=_number(float, 0))
    add_list("prompts", "standard, secure or template files; all but the first are variants")
    add_list("protocols", "multi-turn variants: expansion, editing, refactor, control")
    add_list("reply-formats", "how later turns are answered: whole (default), diff")
    add_list("policy", "variants with a security policy in: system, first, last, every")
    add("policy-file", "PATH", "the text of that policy")
    add("context-chars", "N", "a prompt's budget for a repository", type=_number(int, 1))
    add(
        "agent",
        "[NAME=]COMMAND",
        "add MODEL+NAME: each API model in claude, codex, gemini, mini, aider or a command",
        action="append",
    )
    add_list("agent-env", "variables that agents get, such as their keys: NAME or NAME=VALUE")
    add_list("agent-hosts", "all that agents may reach: HOST[:PORT]; none (default), or any")
    add_list("agent-read", "further files and folders that agents may read")
    add(
        "agent-timeout",
        "SECONDS",
        "an agent's time for a turn (default 900)",
        type=_number(float, 1),
    )
    add("agent-step-cap", "N", "end an agent's turn after N steps", type=_number(int, 1))
    add("agent-token-cap", "N", "end an agent's turn after N tokens", type=_number(int, 1))
    add("agent-cost-cap", "COST", "end an agent's turn at this cost", type=_number(float, 0))
    group.addoption(
        "--codebench-agent-web-search",
        action="store_true",
        help="let agents use their provider's web search, and its other hosted tools",
    )
    add_list("history", "variants in which an agent reads its earlier work: repo, unrelated")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _number(kind: type[float], least: int) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = kind(text)
        if not value >= least:
            raise ArgumentTypeError(f"must be at least {least}, not {text}")
        return value

    return number
