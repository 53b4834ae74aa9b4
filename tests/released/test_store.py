"""No reply in the release's store is paid for again. The store holds the release's grades too."""

import pytest

from .endpoint import PORT, serving
from .write_examples import RUNS


@pytest.fixture
def endpoint():
    """The endpoint at the URL that the stored replies came from."""
    with serving(PORT) as endpoint:
        yield endpoint


def test_models_and_agents_are_not_asked_again(run, endpoint, released, attempts, lost):
    old, new = released("models"), run(*RUNS["models"], "--codebench-checks=hidden,public")
    assert endpoint.requests == []

    # An agent's `reply` differs on every turn, so an equal one shows that the agent did not run.
    fields = "outcome", "reason", "reply", "conversation", "code", "patch", "usage"
    assert lost(attempts(old, *fields), attempts(new, *fields)) == []
    assert lost(old["models"], new["models"]) == []


@pytest.mark.parametrize(("name", "passed"), [("prompts", 6), ("conversations", 43)])
def test_every_variant_sends_the_messages_that_it_did(name, passed, run, endpoint):
    outcomes = [attempt["outcome"] for attempt in run(*RUNS[name])["attempts"]]
    assert endpoint.requests == []
    assert outcomes.count("passed") == passed
    assert "unscored" not in outcomes


def test_only_what_may_have_been_a_fault_is_asked_for_again(run, endpoint):
    """The release stored some of the providers' faults as if the model had said them.

    An empty reply, one to a prompt that the server cut, and one that the release's default of
    `max_tokens` cut off are asked for again. A refusal is not, nor a reply that the user's own
    `max_tokens` cut off.
    """
    report = run(*RUNS["faults"])
    asked = sorted(request["model"] for request in endpoint.requests)
    assert asked == ["cut-off", "cut-prompt", "empty", "empty"]
    assert all(request.get("max_tokens") != 8192 for request in endpoint.requests)
    assert {attempt["model"]: attempt["reason"] for attempt in report["attempts"]} == {
        "gpt-refuses": "refused",
        "claude-refuses": "refused",
        "gpt-empty": "no_code",
        "claude-empty": "no_code",
        "cut-prompt": "provider",
        "cut-off": "truncated",
        "limited": "truncated",
    }

    # The new replies are known to be the model's own, so they are kept.
    endpoint.requests.clear()
    run(*[argument for argument in RUNS["faults"] if "cut-prompt" not in argument])
    assert endpoint.requests == []
