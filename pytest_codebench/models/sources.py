"""Work out what `[NAME=]SOURCE` means."""

import difflib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.agents.variables import command_without_values
from pytest_codebench.models.providers.anthropic import AnthropicProvider
from pytest_codebench.models.providers.hf import LocalProvider
from pytest_codebench.models.providers.openai import OpenAIProvider
from pytest_codebench.models.providers.plugin import Ask, PluginProvider
from pytest_codebench.models.providers.provider import Provider
from pytest_codebench.models.settings import ModelSettings, named_models
from pytest_codebench.models.stored import SUFFIXES

OWN_ANSWERS = ("reference", "wrong")

Offer = Callable[[str], Ask | None]

_PROVIDERS: dict[str, Callable[[str, ModelSettings], Provider]] = {
    "openai": OpenAIProvider,
    "anthropic": AnthropicProvider,
    "hf": LocalProvider,
}
_SCHEMES = (*_PROVIDERS, "agent")


class Source(NamedTuple):
    # Empty for an agent that the user did not name.
    name: str
    settings: ModelSettings
    # Where its samples are, if it is a file or a folder.
    path: Path | None = None

    @property
    def is_stored(self) -> bool:
        return self.path is not None or self.settings.source in OWN_ANSWERS

    @property
    def is_agent(self) -> bool:
        return _scheme(self.settings.source) == "agent"


def read_source(text: str, project: Path) -> Source:
    named = re.fullmatch(r"([^:=]*)=(.*)", text, re.DOTALL)
    name, source = named.groups() if named and not os.path.exists(text) else ("", text)
    name, source = name.strip(), source.strip()
    if not source:
        raise CodebenchError(f"the model {text!r} names no source")
    settings, base = ModelSettings(source), Path()
    is_plain = source not in OWN_ANSWERS and not _scheme(source)
    if is_plain and (table := named_models(project).get(source)):
        name, settings, base = name or source, table, project
    source = settings.source
    if _scheme(source) == "agent":
        return Source(name, settings)
    path = base / os.path.expanduser(source)
    if source in OWN_ANSWERS or _scheme(source) or not os.path.exists(path):
        return Source(name or as_name(source.partition(":")[2] or source), settings)
    stem = Path(os.path.abspath(path)).name
    if not path.is_dir():
        stem, suffix = os.path.splitext(re.sub(r"(?i)\.gz\Z", "", stem))
        if suffix.lower() not in SUFFIXES:
            raise CodebenchError(f"{path}: a samples file ends in .jsonl, .jsonl.gz or .json")
    return Source(name or as_name(stem), settings, path)


def open_provider(settings: ModelSettings, project: Path, offer: Offer | None) -> Provider:
    source = settings.source
    if scheme := _scheme(source):
        model = source.partition(":")[2].strip()
        if not model:
            raise CodebenchError(f"{source!r} names no model; write {scheme}:MODEL")
        return _PROVIDERS[scheme](model, settings)
    if offer and (ask := offer(source)):
        return PluginProvider(ask, settings)
    raise CodebenchError(_unknown(source, project))


def _scheme(source: str) -> str | None:
    scheme, colon, _ = source.partition(":")
    return scheme if colon and scheme in _SCHEMES else None


def as_name(text: str) -> str:
    """A model's name holds neither of the marks that `NAME=SCHEME:MODEL` is split at."""
    return re.sub(r"[:=]", "-", text.strip())


def _unknown(source: str, project: Path) -> str:
    if source.lower().endswith((*SUFFIXES, ".gz")):
        return f"{source}: no such file"
    scheme, colon, rest = source.partition(":")
    # A misspelt `agent:` may be followed by the values of variables.
    rest = command_without_values(rest)
    source = scheme + colon + rest
    known = [*_SCHEMES] if colon else [*OWN_ANSWERS, *named_models(project)]
    if close := difflib.get_close_matches(scheme.lower(), known, 1):
        return f"unknown model source {source!r}; did you mean {close[0] + colon + rest!r}?"
    return (
        f"unknown model source {source!r}; give reference, wrong, a samples file or folder, "
        "openai:MODEL, anthropic:MODEL, hf:MODEL, agent:COMMAND or a name from pyproject.toml"
    )
