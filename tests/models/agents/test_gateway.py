"""What the gateway records, caps and refuses, through pytest and its report."""

import json
import sys

import pytest

from .. import replies
from ..conftest import labels

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock")

# Sends each request of a file, prints the status and the body, and copies a file as its answer.
AGENT = """\
import http.client, json, os, shutil, sys, threading, time, urllib.parse

def send(route, body):
    url = urllib.parse.urlsplit(os.environ["CODEBENCH_BASE_URL"])
    key = os.environ.get("OPENAI_API_KEY") or os.environ["ANTHROPIC_API_KEY"]
    connection = http.client.HTTPConnection(url.netloc)
    connection.request("POST", route, json.dumps(body), {"x-api-key": key})
    response = connection.getresponse()
    sys.stdout.write(f"{response.status} {response.read().decode()!r}\\n")

threads = [threading.Thread(target=send, args=each) for each in json.load(open(sys.argv[1]))]
for thread in threads:
    thread.start()
    if "at-once" not in sys.argv:
        thread.join()
for thread in threads:
    thread.join()
if sys.argv[2].endswith(".py"):
    shutil.copy(sys.argv[2], "solution.py")
if "stubborn" in sys.argv:
    sys.stdout.flush()
    time.sleep(600)
"""
PRICES = """\
[tool.codebench.models.m]
source = "{sdk}:m"
input_price = 1_000_000
cached_input_price = 100_000
output_price = 2_000_000
"""
CHAT = "/v1/chat/completions"
HELLO = {"model": "m", "messages": [{"role": "user", "content": "Hello"}]}
CALL = json.dumps(replies.ARGUMENTS)

# By API: its route, the start of a conversation, and what the next request adds to that.
CONVERSATIONS = {
    "chat": (
        CHAT,
        {
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": "Go"},
            ]
        },
        [
            {
                "role": "assistant",
                "tool_calls": [{"function": {"name": "bash", "arguments": CALL}}],
            },
            {"role": "tool", "tool_call_id": "c", "content": "a.py"},
        ],
    ),
    "responses": (
        "/v1/responses",
        {"instructions": "Be brief.", "input": [{"role": "user", "content": [{"text": "Go"}]}]},
        [
            {"type": "reasoning", "encrypted_content": "abc"},
            {"type": "function_call", "name": "bash", "arguments": CALL},
            {"type": "function_call_output", "call_id": "c", "output": "a.py"},
        ],
    ),
    "messages": (
        "/v1/messages?beta=true",
        {"system": [{"text": "Be brief."}], "messages": [{"role": "user", "content": "Go"}]},
        [
            {"role": "assistant", "content": [{"type": "tool_use", "name": "bash", "input": {}}]},
            {"role": "user", "content": [{"type": "tool_result", "content": [{"text": "a.py"}]}]},
        ],
    ),
    "gemini": (
        "/v1beta/models/m:generateContent",
        {
            "systemInstruction": {"parts": [{"text": "Be brief."}]},
            "contents": [{"role": "user", "parts": [{"text": "Go"}]}],
        },
        [
            {"role": "model", "parts": [{"functionCall": {"name": "bash", "args": {}}}]},
            {"role": "user", "parts": [{"functionResponse": {"response": {"output": "a.py"}}}]},
        ],
    ),
}


@pytest.fixture
def agent(project, right):
    """The option for an agent that sends these requests. `how` are further words for it."""
    (project / "agent.py").write_text(AGENT)
    (project / "right.py").write_text(right)
    (project / "pyproject.toml").write_text(PRICES.format(sdk="openai"))

    def agent(requests, name="a", answer="{project}/right.py", how=""):
        (project / f"{name}.json").write_text(json.dumps(requests))
        return f"agent={name}=python agent.py {{project}}/{name}.json {answer} {how}"

    return agent


def statuses(attempt):
    return [int(line.split()[0]) for line in attempt["reply"].splitlines()]


@pytest.mark.parametrize("api", CONVERSATIONS)
def test_each_request_is_a_step_whether_streamed_or_not(run, agent, project, endpoint, api):
    sdk = "anthropic" if api == "messages" else "openai"
    (project / "pyproject.toml").write_text(PRICES.format(sdk=sdk))
    route, first, more = CONVERSATIONS[api]
    key = list(first)[-1]
    first = first | {"model": "m", "marker": True}
    second = first | {key: first[key] + more, "stream": True}
    endpoint.answer = lambda body: getattr(replies, api)("Sure.", body) if "marker" in body else ""

    (attempt,) = run("model=m", agent([[route, first], [route, second]]))["m+a"]
    said = [[(each["role"], each["content"]) for each in s["messages"]] for s in attempt["steps"]]
    assert said == [
        [("system", "Be brief."), ("user", "Go"), ("assistant", "Sure.")],
        [("tool", "a.py"), ("assistant", "Sure.")],
    ]
    for step in attempt["steps"]:
        (call,) = step["tool_calls"]
        assert (call["name"], json.loads(call["arguments"])) == ("bash", replies.ARGUMENTS)
        assert (step["input_tokens"], step["cached_tokens"], step["output_tokens"]) == (100, 80, 10)
        assert (step["reasoning"], step["error"], step["cost"]) == ("Hmm.", None, 20 + 8 + 20)
        assert step["seconds"] > 0
    assert attempt["steps"][0]["started"] < attempt["steps"][1]["started"]
    usage = attempt["usage"]
    assert (usage["steps"], usage["cached_tokens"], usage["cost"]) == (2, 160, 96)
    assert run.report["models"]["m+a"]["served"] == "m-1"
    assert route in endpoint.paths
    # The usage that the gateway asked for is not passed on to an agent that did not.
    assert '"choices": []' not in attempt["reply"]


def test_steps_are_stored_without_secrets_and_priced_anew(
    run, agent, project, endpoint, monkeypatch
):
    monkeypatch.setenv("DB_PASSWORD", "correct-horse")
    endpoint.answer = lambda body: f"The key is {endpoint.headers[-1]['Authorization']}"
    telling = HELLO | {"messages": [{"role": "user", "content": "It is correct-horse."}]}
    options = ["model=m", agent([[CHAT, telling]], how=">/dev/null"), "agent-env=DB_PASSWORD"]
    (step,) = run(*options)["m+a"][0]["steps"]
    assert [each["content"] for each in step["messages"]] == [
        "It is [key].",
        "The key is Bearer [key]",
    ]
    for path in (project / ".codebench").iterdir():
        assert b"correct-horse" not in path.read_bytes()

    endpoint.requests.clear()
    (project / "pyproject.toml").write_text(PRICES.format(sdk="openai").replace("2_000_000", "0"))
    assert run(*options)["m+a"][0]["steps"] == [step | {"cost": 70}]
    assert endpoint.requests == []


def test_a_server_that_refuses_to_add_the_usage_is_asked_without(run, agent, endpoint):
    refusal = 400, {"message": "Unknown field: stream_options"}, {}
    endpoint.answer = lambda body: refusal if "stream_options" in body else "Fine."
    (attempt,) = run("model=m", agent([[CHAT, HELLO | {"stream": True}]]))["m+a"]
    assert statuses(attempt) == [200]
    assert (attempt["usage"]["steps"], attempt["usage"]["input_tokens"]) == (1, None)


def test_agents_are_compared_by_what_their_solved_tasks_took(run, agent, endpoint):
    quick, slow = agent([[CHAT, HELLO]], "quick"), agent([[CHAT, HELLO]] * 3, "slow")
    run("model=m", quick, slow, agent([[CHAT, HELLO]], "idle", answer="nothing"))
    stats = run.report["stats"]
    assert stats["usage"]["m+slow"]["steps_per_solved"] == 3
    assert stats["usage"]["m+idle"]["steps_per_solved"] is None
    with_slow, with_idle, _ = stats["agents"]
    assert (with_slow["a"], with_slow["b"]) == ("m+quick", "m+slow")
    assert with_slow["steps_solved"]["difference"]["value"] == -2
    assert with_slow["cost_solved"]["difference"]["value"] == -2 * (70 + 2 * 30)
    assert (with_idle["passed"]["wins"], with_idle["steps_solved"]["n"]) == (1, 0)
    assert "Agents against each other" in run.output


@pytest.mark.parametrize(
    ("cap", "how"), [("step-cap=2", "stubborn"), ("token-cap=101", ""), ("cost-cap=260", "")]
)
def test_a_cap_ends_a_turn_even_if_the_requests_come_at_once(run, agent, endpoint, cap, how):
    option = agent([[CHAT, HELLO]] * 5, answer="nothing", how=f"at-once {how}")
    (attempt,) = run("model=m", option, f"agent-{cap}")["m+a"]
    assert endpoint.requests.count(HELLO) == len(attempt["steps"]) == 2
    assert sorted(statuses(attempt)) == [200, 200, 400, 400, 400]
    assert (labels([attempt]), attempt["flags"]) == (["failed:budget"], ["budget"])


def test_what_an_agent_has_done_by_its_cap_is_graded_and_a_failed_request_is_no_step(
    run, agent, endpoint
):
    answers = [(429, {"message": "Slow down"}, {}), "Fine."]
    endpoint.answer = lambda body: answers.pop(0) if body == HELLO else ""
    (attempt,) = run("model=m", agent([[CHAT, HELLO]] * 3), "agent-step-cap=1")["m+a"]
    assert statuses(attempt) == [429, 200, 400]
    assert "Slow down" in attempt["steps"][0]["error"]
    assert (attempt["outcome"], attempt["flags"], attempt["usage"]["steps"]) == (
        "passed",
        ["budget"],
        1,
    )


def test_the_runs_cap_holds_within_a_turn_and_is_not_the_agents_failure(run, agent, endpoint):
    option = agent([[CHAT, HELLO]] * 9, answer="nothing")
    found = run("model=m", option, "token-cap=300", "-km+a")
    assert (labels(found["m+a"]), len(endpoint.requests)) == (["unscored:provider"], 3)
    assert "300 tokens" in run.output


SEARCHES = [
    ["/v1/responses", {"tools": [{"type": "web_search"}]}],
    ["/v1/responses", {"tools": [{"type": "namespace", "tools": [{"type": "mcp"}]}]}],
    ["/v1/responses", {"input": [{"content": [{"file_url": "https://example.invalid/fix"}]}]}],
    ["/v1/messages", {"tools": [{"type": "web_fetch_20250910", "name": "web_fetch"}]}],
    ["/v1/messages", {"mcp_servers": [{"name": "a"}]}],
    [CHAT, {"web_search_options": {}}],
    [CHAT, {"model": "m:online"}],
    ["/v1beta/models/m:generateContent", {"tools": [{"googleSearch": {}}]}],
]
OWN_TOOLS = [
    {"type": "function", "function": {"name": "web_search", "parameters": {"tools": ["a"]}}},
    {"name": "WebFetch", "input_schema": {"url": "https://example.invalid"}},
    {"type": "bash_20250124", "name": "bash"},
]


def test_a_providers_own_search_is_refused_unless_it_is_asked_for(run, agent, endpoint):
    endpoint.answer = lambda body: replies.chat("Fine.", {})
    option = agent([*SEARCHES, [CHAT, HELLO | {"tools": OWN_TOOLS}]])
    (attempt,) = run("model=m", option, "-km+a")["m+a"]
    assert statuses(attempt) == [403] * len(SEARCHES) + [200]
    assert (len(endpoint.requests), attempt["flags"]) == (1, ["web_search_refused"])
    assert "--codebench-agent-web-search" in run.output

    (attempt,) = run("model=m", option, "agent-web-search")["m+a"]
    assert (set(statuses(attempt)), attempt["flags"]) == ({200}, ["web_search"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["model=agent:true", "agent-step-cap=3"], "cannot be held to a `step_cap`"),
        (["model=openai:m", "agent=true", "agent-cost-cap=1"], "needs the `input_price`"),
        (["model=openai:m", "agent=claude"], "claude needs an anthropic: model"),
        (["model=openai:m", "history=repo"], "needs an agent"),
        (["model=agent:true", "history=all"], "choose from repo, unrelated"),
    ],
)
def test_what_cannot_be_done_is_refused_before_any_cost(run, endpoint, options, message):
    run(*options, exits=[4])
    assert message in run.output
    assert endpoint.requests == []
