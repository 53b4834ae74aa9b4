"""Tell a request that would have the provider fetch something, such as the answer, from the web.

Providers keep adding such tools. So the tools that the agent runs by itself are listed here, and
any other counts as hosted.
"""

import re
from typing import Any

from pytest_codebench.models.agents.requests import Request, as_list

_OWN_TOOL = re.compile(
    r"function|custom|local_shell|apply_patch|(?:bash|text_editor|memory|computer|tool_search)\w*"
)
# Settings that turn a search on, or that name a server or a container with tools of its own.
_HOSTED_SETTINGS = (
    *("web_search_options", "search_parameters", "enable_search", "search_mode"),
    *("mcp_servers", "plugins", "data_sources", "container"),
)
_TURNED_OFF: tuple[object, ...] = (None, False, [], {"mode": "off"})
# Models that search whenever they see fit.
_SEARCHING_MODEL = re.compile(r"(?<!re)search|deep-research|sonar|compound|:online", re.IGNORECASE)
# The keys under which a part of a message names a file that the provider is to download.
_URL_KEYS = ("url", "image_url", "file_url", "video_url", "audio_url", "file_data", "fileUri")
_WEB_ADDRESS = re.compile(r"\s*https?:", re.IGNORECASE)
# What the model or a tool wrote, and schemas. The provider acts on no key in there.
_DATA_KEYS = (
    *("args", "arguments", "response", "metadata", "client_metadata"),
    *("parameters", "schema", "input_schema", "output_schema", "parametersJsonSchema"),
)


def hosted_tool_in(request: Request, model: str | None, own_model: str) -> str | None:
    """The name of what the provider would run or fetch, if anything. `model` is the request's."""
    for name, value in request.items():
        if name.lower() in _HOSTED_SETTINGS and value not in _TURNED_OFF:
            return name
    # The user chose the agent's own model, whatever that does.
    if model and model != own_model and _SEARCHING_MODEL.search(model):
        return model

    pending: list[Any] = [request]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            if found := _hosted_in(value):
                return found
            is_call = value.get("type") == "tool_use"
            if not is_call:
                pending += [inner for key, inner in value.items() if key not in _DATA_KEYS]
    return None


def _hosted_in(table: dict[str, Any]) -> str | None:
    """Look at one table, at any depth: a group of tools, or a message, may list more tools."""
    for key, value in table.items():
        if key in _URL_KEYS and isinstance(value, str) and _WEB_ADDRESS.match(value):
            return "a download"
        if key.lower() == "tools":
            for tool in as_list(value):
                if name := _name_if_hosted(tool):
                    return name
    return None


def _name_if_hosted(tool: Any) -> str | None:
    match tool:
        case {"type": "namespace"} | {"type": "shell", "environment": {"type": "local"}}:
            return None
        case {"type": str(kind)}:
            return None if _OWN_TOOL.fullmatch(kind) else kind
        case {"name": _} | {"function": _}:
            return None
        case dict():
            # Gemini names a hosted tool by its key, as in `{"googleSearch": {}}`.
            return next((key for key in tool if key != "functionDeclarations"), None)
    return None if tool is None else str(tool)
