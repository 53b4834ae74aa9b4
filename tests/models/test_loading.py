"""Sources, names and variants, as the options give them."""

import pytest

from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.loading import ModelLoader
from pytest_codebench.models.options import Options

TURNS = '[editing]\nturns = ["a", "b"]\n'


@pytest.fixture
def open_models(tmp_path, store, make_task, endpoint, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tasks = [make_task({"turns.toml": TURNS, "wrong/a.py": ""}, "a"), make_task(id="b")]

    def open_models(*model, tasks=tasks, **options):
        options = Options(model, base_url=options.pop("base_url", endpoint.url), **options)
        models = ModelLoader(options, tmp_path, tasks, store, open_models.warnings.append).open()
        assert not endpoint.requests
        return {model.name: model for model in models}

    open_models.warnings, open_models.tasks = [], tasks
    return open_models


def test_names(open_models, tmp_path):
    for name in ("gpt-3.5.jsonl", "t=0.2.jsonl"):
        (tmp_path / name).write_text('{"task_id": "a", "solution": ""}\n' * 3)
    sources = ["gpt-3.5.jsonl", "t=0.2.jsonl", "x=t=0.2.jsonl", "openai:llama3:8b", "wrong"]
    models = open_models(*sources, "agent:env A=1 true")
    planned = {name: [*map(model.samples, open_models.tasks)] for name, model in models.items()}
    files = dict.fromkeys(["gpt-3.5", "t-0.2", "x"], [3, 1])  # noqa: RUF024
    assert planned == files | {"llama3-8b": [1, 1], "wrong": [1, 0], "env": [1, 1]}


def test_variants(open_models):
    assert [*open_models("openai:m", prompts=["standard", "secure"], repair=1)] == [
        *("m", "m+repair", "m+secure", "m+secure+repair")
    ]
    models = open_models(
        "openai:m", protocols=["editing"], reply_formats=["whole", "diff"], policy=["last"]
    )
    assert [*models] == [
        *("m", "m+policy-first", "m+editing", "m+editing+diff"),
        *("m+editing+policy-last", "m+editing+policy-last+diff"),
    ]
    assert [*map(models["m+editing"].samples, open_models.tasks)] == [1, 0]
    assert open_models.warnings[-1] == "1 task(s) have no [editing] turns, and are left out of it"


def test_a_named_model_keeps_its_url_and_yields_the_rest(open_models, tmp_path, endpoint):
    (tmp_path / "pyproject.toml").write_text(
        f'\ufeff[tool.codebench.models."m.1"]\nsource = "openai:m"\nbase_url = "{endpoint.url}/"\n'
        'temperature = 1\nmax_tokens = 5\nreasoning_effort = "low"\ncutoff = "2024-06-01"\n'
    )
    info = open_models("m.1", base_url=f"{endpoint.url}/other", temperature=0.5)["m.1"].info
    assert (info.source, info.temperature, info.cutoff) == ("openai:m", 0.5, "2024-06-01")
    wanted = {"base_url": endpoint.url, "max_tokens": 5, "reasoning_effort": "low"}
    assert wanted.items() <= info.settings.items()


@pytest.mark.parametrize(
    ("sources", "options", "message"),
    [
        (["refrence"], {}, "did you mean 'reference'"),
        (["opneai:m"], {}, "did you mean 'openai:m'"),
        (["agnet:PW=hunter2 ./a"], {}, r"'agnet:PW=\*+ ./a'; did you mean 'agent:PW=\*+ ./a'"),
        (["gpt-4o"], {}, "unknown model source 'gpt-4o'; give .*openai:MODEL"),
        (["openai:"], {}, "names no model"),
        (["m="], {}, "names no source"),
        (["none.jsonl"], {}, "none.jsonl: no such file"),
        (["bad.j2"], {}, "a samples file ends in"),
        (["openai:m", "anthropic:m"], {}, "two models are named 'm'"),
        (["openai:m"], {"base_url": "127.0.0.1:1"}, "must be like http"),
        (["openai:m"], {"base_url": "http://me:secret@127.0.0.1:1"}, "no password"),
        (["openai:m"], {"cost_cap": 1}, "needs m's `input_price`"),
        (["openai:m"], {"temperature": 7}, "temperature"),
        (["openai:m"], {"protocols": ["edit"]}, "'edit' is not a protocol"),
        (["openai:m"], {"protocols": ["refactor"]}, r"no task has \[refactor]"),
        (["openai:m"], {"reply_formats": ["diff"]}, "needs an earlier reply"),
        (["openai:m"], {"prompts": ["safe"]}, "'safe' is not `standard`"),
        (["openai:m"], {"prompts": ["bad.j2"]}, "'reference' is undefined; it may use spec"),
    ],
)
def test_a_mistake_is_one_line(open_models, tmp_path, sources, options, message):
    (tmp_path / "bad.j2").write_text("{{ reference }}")
    with pytest.raises(CodebenchError, match=message) as caught:
        open_models(*sources, **options)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('m]\nsource = "openai:m"\ntemprature = 1', r"models\.m]: .*unknown field `temprature`"),
        ('m]\nsource = "openai:m"\ninput_price = 1', "set both"),
        ('m.5]\nsource = "openai:m"', "in quotes"),
        ('m]\nsource = "openai:m"\napi_key_env = "sk-abc"', "a variable's name, not the key"),
        ("m]\nsource = openai", r"pyproject\.toml: .*line 2"),
    ],
)
def test_a_bad_table_is_one_line(open_models, tmp_path, table, message):
    (tmp_path / "pyproject.toml").write_text(f"[tool.codebench.models.{table}\n")
    with pytest.raises(CodebenchError, match=message):
        open_models("m")
