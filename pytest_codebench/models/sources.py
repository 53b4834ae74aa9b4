"""Work out what `--codebench-model=[NAME=]SOURCE` means.

SOURCE is tried in this order: `reference` or `wrong`; `SCHEME:REST`, such as `openai:MODEL` or
`agent:COMMAND`; the name of a table in `pyproject.toml`; a file or a folder; a plugin's source.
"""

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
from pytest_codebench.models.providers.openai import open_openai
from pytest_codebench.models.providers.plugin import Ask, PluginProvider
from pytest_codebench.models.providers.provider import Provider
from pytest_codebench.models.settings import ModelSettings, named_models
from pytest_codebench.models.stored import SUFFIXES
from pytest_codebench.suite.names import OWN_ANSWERS

# The hook `pytest_codebench_source`: a plugin's function for a source, or None if none knows it.
Offer = Callable[[str], Ask | None]

_PROVIDERS: dict[str, Callable[[str, ModelSettings], Provider]] = {
    "openai": open_openai,
    "anthropic": AnthropicProvider,
    "hf": LocalProvider,
}
_SCHEMES = (*_PROVIDERS, "agent")


class Source(NamedTuple):
    """What one `--codebench-model` stands for."""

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
    """The meaning of `[NAME=]SOURCE`. An unknown source is refused later, by `open_provider`."""
    name, source = _split_name(text)
    settings = ModelSettings(source)
    # A path on the command line starts from the working folder, one in a table from the project.
    start = Path()
    if not _is_built_in(source):
        table = named_models(project).get(source)
        if table is not None:
            name = name or source
            settings = table
            start = project

    source = settings.source
    if _scheme(source) == "agent":
        return Source(name, settings)
    path = start / os.path.expanduser(source)
    if not _is_built_in(source) and os.path.exists(path):
        stem = _stem(path)
        return Source(name or as_name(stem), settings, path)
    _, _, model = source.partition(":")
    return Source(name or as_name(model or source), settings)


def open_provider(settings: ModelSettings, project: Path, offer: Offer | None) -> Provider:
    """The provider of a source that is neither stored nor an agent."""
    source = settings.source
    scheme = _scheme(source)
    if scheme:
        model = source.removeprefix(f"{scheme}:").strip()
        if not model:
            raise CodebenchError(f"{source!r} names no model; write {scheme}:MODEL")
        return _PROVIDERS[scheme](model, settings)

    ask = offer(source) if offer else None
    if not ask:
        raise CodebenchError(_why_unknown(source, project))
    return PluginProvider(ask, settings)


def as_name(text: str) -> str:
    """Make a text fit to name a model, by replacing the marks that split `NAME=SCHEME:MODEL`."""
    return re.sub(r"[:=]", "-", text.strip())


def _split_name(text: str) -> tuple[str, str]:
    """The name, which may be empty, and the source. An existing path may hold a `=` of its own."""
    name, source = "", text
    named = re.fullmatch(r"([^:=]*)=(.*)", text, re.DOTALL)
    if named and not os.path.exists(text):
        name, source = named.groups()
    if not source.strip():
        raise CodebenchError(f"the model {text!r} names no source")
    return name.strip(), source.strip()


def _scheme(source: str) -> str | None:
    scheme, colon, _ = source.partition(":")
    return scheme if colon and scheme in _SCHEMES else None


def _is_built_in(source: str) -> bool:
    """Whether the source means the same whatever tables and files there are."""
    return source in OWN_ANSWERS or _scheme(source) is not None


def _stem(path: Path) -> str:
    """A folder's name, or a samples file's without its suffixes. Any other file is refused."""
    name = Path(os.path.abspath(path)).name
    if path.is_dir():
        return name
    stem, suffix = os.path.splitext(re.sub(r"(?i)\.gz\Z", "", name))
    if suffix.lower() not in SUFFIXES:
        message = f"{path}: a samples file ends in .jsonl, .jsonl.gz or .json"
        if suffix == ".py":
            message += "; to grade a program, save it as FOLDER/TASK.py and name the folder"
        raise CodebenchError(message)
    return stem


def _why_unknown(source: str, project: Path) -> str:
    """The message for a source that nothing knows, with a guess at what was meant."""
    if source.lower().endswith((*SUFFIXES, ".gz")):
        return f"{source}: no such file"

    first_word, colon, rest = source.partition(":")
    # A misspelt `agent:` may be followed by the values of variables.
    tail = colon + command_without_values(rest)
    shown = first_word + tail
    known = list(_SCHEMES) if colon else [*OWN_ANSWERS, *named_models(project)]
    close = difflib.get_close_matches(first_word.lower(), known, n=1)
    if close:
        return f"unknown model source {shown!r}; did you mean {close[0] + tail!r}?"
    return (
        f"unknown model source {shown!r}; give reference, wrong, a samples file or folder, "
        "openai:MODEL, anthropic:MODEL, hf:MODEL, agent:COMMAND or a name from pyproject.toml"
    )
