"""The table `[tool.codebench]`."""

import pytest

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.loading import asker

SLIPS = [
    (
        '[tool.codebench.model.m]\nsource = "openai:m"',
        "unknown field `model`; did you mean `models`",
    ),
    ("[tool.codebench]\nseed = 1", "unknown field `seed`; the fields are models, agents, scanners"),
    ("[tool.codebench.models.m]\nmax-tokens = 1", "`max-tokens`; did you mean `max_tokens`"),
    ('[tool.codebench.agents.a]\ncomand = "true"', "`comand`; did you mean `command`"),
    ('[tool.codebench.scanners.s]\nBatch = "true"', "`Batch`; did you mean `batch`"),
    ('[tool.codebench.models.gpt-4.1]\nsource = "openai:m"', "a dot in quotes"),
    ('[tool.codebench.models]\nsource = "openai:m"', "`source` belongs in a table with a name"),
    ('[tool.pytest-codebench.models.m]\nsource = "openai:m"', r"name it \[tool.codebench]"),
    ("[tool]\ncodebench = 1", "must be a table"),
]


@pytest.mark.parametrize(("text", "message"), SLIPS)
def test_a_slip_is_named_though_the_model_uses_no_table(text, message, endpoint, store, tmp_path):
    (tmp_path / "pyproject.toml").write_text(text)
    with pytest.raises(CodebenchError, match=message):
        asker("openai:m", store=store, project=tmp_path)
