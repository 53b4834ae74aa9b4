"""What each preset's program is given. `benchmarks/real_agent.py` runs the real programs."""

import os
import sys

import pytest

from pytest_codebench.models.agents.presets import NAMES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock")

PROGRAM = """\
#!/bin/sh
echo "$@"; cat; env -u CODEBENCH_PROMPT; cat ~/.gemini/settings.json
case "$*" in *--message-file*) cat "$CODEBENCH_PROMPT_FILE";; esac
echo "# ignore_errors" > solution.py
"""


@pytest.fixture(autouse=True)
def _programs(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("programs")
    for name in NAMES:
        (folder / name).write_text(PROGRAM)
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def test_each_preset_runs_with_the_models_that_it_can_use(run, endpoint):
    agents = [f"agent={name}" for name in NAMES]
    found = run("model=o=openai:gpt", "model=a=anthropic:opus", *agents, "-k+")
    expected = {
        "o+codex": ["model_provider=gw", "gw.base_url=http://127.0.0.1:", "web_search=disabled"],
        "o+gemini": ["GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_API_KEY=sk-", "google_web_search"],
        "o+mini": ["--model openai/gpt", "MSWEA_CONFIGURED=true"],
        "o+aider": ["--model openai/gpt"],
        "a+claude": ["--model opus", "ANTHROPIC_BASE_URL=http://127.0.0.1:", "Tools WebSearch"],
        "a+mini": ["--model anthropic/opus"],
        "a+aider": ["--model anthropic/opus"],
    }
    assert list(found) == list(expected)
    for model, (attempt,) in found.items():
        assert [text for text in expected[model] if text not in attempt["reply"]] == []
        assert attempt["reply"].count("Do this by editing") == 1
        assert os.environ["OPENAI_API_KEY"] not in attempt["reply"]
        assert attempt["code"] == "# ignore_errors\n"
    assert "codex needs an openai: model, so it is not run with a" in run.output


def test_a_table_replaces_the_preset_of_its_name(run, project, endpoint):
    (project / "pyproject.toml").write_text('[tool.codebench.agents.claude]\ncommand = "echo mine"')
    assert run("model=openai:m", "agent=claude", "-k+")["m+claude"][0]["reply"] == "mine\n"
