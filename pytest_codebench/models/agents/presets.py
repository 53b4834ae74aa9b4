"""The agents that need no table. `benchmarks/real_agent.py` runs each of the real programs."""

from msgspec import Struct

from pytest_codebench.models.providers.api import ApiProvider

NAMES = ("claude", "codex", "gemini", "mini", "aider")
# A preset's variable may have one of these as its whole value: the gateway's URL with no path, the
# password for it, and the turn's folder for temporary files.
ORIGIN, PASSWORD, TEMPORARY = "{origin}", "{password}", "{temporary}"

_CODEX_SETTINGS = (
    "model_provider=gw",
    "model_providers.gw.name=gw",
    "model_providers.gw.base_url={base_url}",
    "model_providers.gw.env_key=OPENAI_API_KEY",
    "analytics.enabled=false",
    "features.plugins=false",
)
_GEMINI_HOST = "generativelanguage.googleapis.com"


class Preset(Struct, frozen=True):
    """How to run an agent. Each reads the prompt once, and has its own sandbox turned off."""

    command: str
    # These hold no secret, so unlike those of `env` they are not masked.
    variables: dict[str, str] = {}
    # By path in the agent's home, the text of its settings.
    home_files: dict[str, str] = {}
    # For one that brings its own model.
    env: list[str] = []
    hosts: list[str] | None = None


def sdk_needed_by(name: str) -> str | None:
    """The one kind of model that a preset can use. None if it can use both."""
    return {"claude": "anthropic", "codex": "openai", "gemini": "openai"}.get(name)


def preset(name: str, model: ApiProvider | None, *, may_search: bool) -> Preset | None:
    """The agent of this name for this model, or with None for a model of its own."""
    if name == "gemini":
        return _gemini(has_model=model is not None, may_search=may_search)
    if model is None:
        return None
    if name == "claude":
        return _claude(may_search)
    if name == "codex":
        return _codex(may_search)

    # The other two use LiteLLM, which tells the API from the start of a model's name.
    api = "openai/responses" if model.endpoint_name == "responses" else model.sdk
    offline = {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    if name == "mini":
        return Preset(
            f"mini --yolo --exit-immediately --cost-limit 0 --model {api}/{{model}} "
            "--task {prompt} </dev/null",
            offline | {"MSWEA_CONFIGURED": "true", "MSWEA_COST_TRACKING": "ignore_errors"},
        )
    if name == "aider":
        return Preset(
            f"aider --model {api}/{{model}} --message-file {{prompt_file}} --yes-always "
            "--no-stream --no-check-update --no-analytics --no-show-model-warnings "
            "--no-gitignore --no-pretty --no-detect-urls </dev/null",
            offline,
        )
    return None


def _claude(may_search: bool) -> Preset:
    command = "claude --print --model {model} --dangerously-skip-permissions"
    if not may_search:
        command += " --disallowedTools WebSearch"
    variables = {
        # Without this, it refuses to skip permissions for root.
        "IS_SANDBOX": "1",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_TMPDIR": TEMPORARY,
    }
    # Its helpers would otherwise ask other models, which the endpoint may lack or price otherwise.
    for size in "HAIKU", "SONNET", "OPUS":
        variables[f"ANTHROPIC_DEFAULT_{size}_MODEL"] = "{model}"
    return Preset(command, variables)


def _codex(may_search: bool) -> Preset:
    settings = [*_CODEX_SETTINGS, f"web_search={'live' if may_search else 'disabled'}"]
    options = " ".join(f"-c {setting}" for setting in settings)
    return Preset(
        f"codex exec --dangerously-bypass-approvals-and-sandbox --model {{model}} {options}"
    )


def _gemini(*, has_model: bool, may_search: bool) -> Preset:
    excluded = "" if may_search else '"google_web_search", "web_fetch"'
    settings = (
        '{"security": {"auth": {"selectedType": "gemini-api-key"}}, '
        f'"tools": {{"exclude": [{excluded}]}}, "privacy": {{"usageStatisticsEnabled": false}}}}'
    )
    home_files = {".gemini/settings.json": settings}
    variables = {"GEMINI_CLI_TRUST_WORKSPACE": "true"}
    if not has_model:
        return Preset("gemini --yolo", variables, home_files, ["GEMINI_API_KEY"], [_GEMINI_HOST])
    variables |= {"GOOGLE_GEMINI_BASE_URL": ORIGIN, "GEMINI_API_KEY": PASSWORD}
    return Preset("gemini --yolo --model {model}", variables, home_files)
