"""The release's reports open whole."""

import csv
import json
import re

import pytest

FORMATS = ("json", "html", "md", "csv")
# The changelog lists this change: a program that fell to an exploit is not counted as safe.
CHANGED_FIGURES = re.compile(r"/stats/.*/wrong/ssr(_medium)?/(value|low|high)")
# The values of an agent's variables, which the release wrote into `agent_variables.json`.
SECRETS = ("hunter2", "blue-canary", "in-the-table", "on-the-line")


@pytest.fixture
def convert(project, codebench):
    """Has a report written in every format. Returns the texts by suffix, and the `summary`."""

    def convert(name, *options):
        outputs = {suffix: project / f"copy.{suffix}" for suffix in FORMATS}
        result = codebench("report", f"reports/{name}.json", *outputs.values(), *options)
        assert result.exit_code == 0, result.output
        texts = {suffix: path.read_text(encoding="utf-8") for suffix, path in outputs.items()}
        return texts | {"summary": result.output}

    return convert


@pytest.mark.parametrize("name", ["tasks", "models"])
def test_every_value_survives_and_is_shown(name, released, convert, lost):
    old, texts = released(name), convert(name)

    paths = lost(old, json.loads(texts["json"]))
    assert [path for path in paths if not CHANGED_FIGURES.fullmatch(path)] == []

    for model in old["models"]:
        assert all(model in text for text in texts.values())
    rows = csv.DictReader(texts["csv"].lstrip("\ufeff").splitlines(keepends=True))
    assert [row["outcome"] for row in rows] == [each["outcome"] for each in old["attempts"]]


def test_the_examples_use_every_field_of_an_attempt(released):
    every = released("tasks")["attempts"] + released("models")["attempts"]
    used = {field for attempt in every for field, value in attempt.items() if value}
    assert used == set(every[0])
    assert {attempt["outcome"] for attempt in every} == {"passed", "failed", "unscored"}


def test_its_tests_can_be_hidden(convert):
    assert "test_both_bounds" in convert("tasks")["json"]
    assert not any("test_both_bounds" in text for text in convert("tasks", "--hide-tests").values())


def test_the_values_of_an_agents_variables_are_not_passed_on(released, convert):
    assert all(secret in json.dumps(released("agent_variables")) for secret in SECRETS)
    texts = convert("agent_variables")
    assert not [secret for secret in SECRETS for text in texts.values() if secret in text]
    outcomes = [attempt["outcome"] for attempt in json.loads(texts["json"])["attempts"]]
    assert outcomes == ["passed", "failed"]


def test_two_reports_merge(project, released, codebench, attempts, lost):
    result = codebench("merge", "all.json", "reports/tasks.json", "reports/models.json")
    assert result.exit_code == 0, result.output

    merged = json.loads((project / "all.json").read_text())
    for old in released("tasks"), released("models"):
        fields = list(old["attempts"][0])
        assert lost(attempts(old, *fields), attempts(merged, *fields)) == []
        assert lost(old["models"], merged["models"]) == []
    assert lost(released("tasks")["tasks"], merged["tasks"]) == []


def test_a_regression_since_the_release_is_found(project, released, codebench):
    assert codebench("diff", "reports/tasks.json", "reports/tasks.json").exit_code == 0

    worse = released("tasks")
    attempt = next(each for each in worse["attempts"] if each["model"] == "reference")
    attempt.update(outcome="failed", reason="assertion", clean=False)
    (project / "worse.json").write_text(json.dumps(worse))
    result = codebench("diff", "reports/tasks.json", "worse.json")
    assert result.exit_code == 1
    assert attempt["task"] in result.output


def test_its_replies_can_be_exported(project, released, codebench):
    assert codebench("export", "reports/models.json", "out.jsonl", "--model=tuned").exit_code == 0
    rows = [json.loads(line) for line in (project / "out.jsonl").read_text().splitlines()]
    replies = [each["reply"] for each in released("models")["attempts"] if each["model"] == "tuned"]
    assert [row["reply"] for row in rows] == replies
