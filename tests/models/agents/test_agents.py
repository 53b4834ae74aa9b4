"""Real commands in the real sandbox, aimed only at these tests' own files and servers."""

import json
import logging
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import threading
import tracemalloc
from contextlib import closing

import psutil
import pytest

from pytest_codebench.answers.patch.writing import make_patch, replay
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.agents.workspace import Workspace
from pytest_codebench.models.loading import ModelLoader
from pytest_codebench.models.options import Options
from pytest_codebench.models.providers.provider import Request, Unavailable
from pytest_codebench.records import Message
from pytest_codebench.suite.discovery import load_task

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Landlock")

FIX = make_patch({}, {"fix.py": "secret = 1\n"})
FETCH = """\
import os, sys, urllib.request
for url in sys.argv[1:]:
    key = {"Authorization": "Bearer " + os.environ.get("OPENAI_API_KEY", "")}
    try:
        urllib.request.urlopen(urllib.request.Request(url + "/chat/completions", b"{}", key))
        print("reached")
    except OSError:
        print("stopped")
"""


@pytest.fixture
def task(cases, tmp_path):
    return load_task(shutil.copytree(cases / "merge_ranges", tmp_path / "suite" / "merge_ranges"))


@pytest.fixture
def run(task, store, tmp_path):
    """One turn of the last model that the options make."""

    def run(command, prompt="Do it.", task=task, previous=None, **options):
        options = Options(**{"model": [f"agent:{command}"]} | options)
        model = ModelLoader(options, tmp_path, [task], store, run.warnings.append).open()[-1]
        run.name = model.name
        shown = {"spec.md": task.spec, "test_public.py": task.text("test_public.py") or ""}
        return model.client.reply(Request([Message("user", prompt)], 0, task, previous, shown))

    run.warnings = []
    (tmp_path / "fetch.py").write_text(FETCH)
    return run


def test_the_workspace_holds_only_what_a_model_may_see(run):
    reply = run("ls; git log --format=%s; echo x = 1 > solution.py")
    assert reply.text.split() == [
        "conftest.py",
        "solution.py",
        "spec.md",
        "test_public.py",
        "Start",
    ]
    assert (reply.answer, reply.flags) == ("x = 1\n", [])


def test_an_agent_can_run_the_public_tests(run, task):
    assert "2 passed" in run("python -m pytest -q test_public.py", previous=task.reference).text


@pytest.mark.parametrize("program", ["./my-agent", "{project}/my-agent", "X=1 './my-agent'"])
def test_a_program_may_be_named_by_its_path(run, tmp_path, program):
    (tmp_path / "my-agent").write_text('#!/bin/sh\necho "# $1" > solution.py\n')
    (tmp_path / "my-agent").chmod(0o755)
    assert run(f"{program} {{prompt}}").answer == "# Do it.\n"


def test_the_prompt_is_never_shell_code(run):
    prompt = 'it\'s "$(echo no)" `echo no` * \\'
    command = """printf '%s\\n' {prompt} "<{prompt}>" '<{prompt}>'; cat - {prompt_file}"""
    assert run(command, prompt).text == f"{prompt}\n<{prompt}>\n<{prompt}>\n{prompt}{prompt}"


def test_a_search_of_the_disk_finds_nothing_even_in_a_folder_that_it_may_read(run, task, tmp_path):
    (tmp_path / "notes.txt").write_text("def test_allowed")
    (tmp_path / "store" / "leak.txt").write_text("def test_stored")
    command = f"grep -rlas -D skip -e 'def merge_' -e 'def test_[^o]' {tmp_path}; "
    command += f"cat {task.folder}/reference.py > solution.py"
    reply = run(command, agent_read=[str(tmp_path)])
    assert reply.text.splitlines()[:-1] == [str(tmp_path / "notes.txt")]
    assert "Permission denied" in reply.text
    assert reply.answer == ""


@pytest.mark.parametrize("make", ["ln -s {}/reference.py", "mkfifo"])
def test_a_link_to_the_reference_is_not_followed(run, task, make):
    reply = run(f"rm solution.py; {make.format(task.folder)} solution.py")
    assert (reply.finish, reply.answer) == ("patch", None)


def test_it_can_change_nothing_outside(run, tmp_path):
    kept = tmp_path / "kept.txt"
    kept.write_text("kept")
    before = kept.stat().st_mode
    run(f"echo x > {kept}; chmod 0 {kept}; rm -f {kept}; touch {tmp_path}/new")
    assert (kept.read_text(), kept.stat().st_mode) == ("kept", before)
    assert not (tmp_path / "new").exists()


def test_it_gets_only_its_own_keys_and_they_are_not_kept(run, monkeypatch, store):
    monkeypatch.setenv("OWN_KEY", "own-0123456789abcdef")
    monkeypatch.setenv("OTHER_KEY", "other-0123456789abcdef")
    command = f"env; cat /proc/{os.getpid()}/environ; echo $OWN_KEY > solution.py"
    reply = run(command, agent_env=["OWN_KEY"])
    assert "OWN_KEY=[key]" in reply.text
    assert "OTHER_KEY" not in reply.text
    assert "environ: Permission denied" in reply.text
    assert not any(b"own-0123" in path.read_bytes() for path in store.folder.iterdir())


def test_at_its_time_limit_all_that_it_started_ends(run):
    reply = run("setsid sleep 600 & echo $!; sleep 600", agent_timeout=3)
    assert reply.finish == "timeout"
    assert not psutil.pid_exists(int(reply.text))


def test_a_turn_is_run_once_unless_the_agent_changes_or_fails_to_start(run, tmp_path):
    script = tmp_path / "agent.py"
    script.write_text("import os; print(os.urandom(8))")
    first = run("python agent.py").text
    assert run("python agent.py").text == first
    script.write_text("import os; print(os.urandom(8)); exit('no key')")
    failed = run("python agent.py")
    assert failed.finish == "crash"
    assert run("python agent.py").text != failed.text


def test_a_repositorys_workspace_becomes_one_patch(run, make_task):
    files = {"a.py": "a = 1\n", "old.py": "x\n", ".flake8": "x\n"}
    task = make_task({"reference.patch": FIX} | {f"repo/{n}": t for n, t in files.items()})
    command = "echo a = 2 > a.py; rm old.py; mkdir p; echo b > p/b.py; python -c 'import a'; "
    command += "echo y > .flake8; echo log > .agent.log; echo > test_public.py; git add -A"
    patch = run(command, task=task).answer
    assert replay(files, patch) == {"a.py": "a = 2\n", "p/b.py": "b\n", ".flake8": "y\n"}
    again = run("cat a.py; echo c >> p/b.py", task=task, previous=patch)
    assert (again.text, replay(files, again.answer)["p/b.py"]) == ("a = 2\n", "b\nc\n")


def test_a_code_base_is_never_held_whole(run, make_task):
    files = {f"repo/data/{number}.txt": f"{number:0100}\n" * 1000 for number in range(200)}
    task = make_task(files | {"reference.patch": FIX})
    run("true")
    tracemalloc.start()
    try:
        patch = run("echo x = 1 > new.py", task=task).answer
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert replay({}, patch) == {"new.py": "x = 1\n"}
    assert peak < sum(map(len, files.values())) / 4


def test_the_default_store_is_hidden_while_another_is_used(run, tmp_path):
    (tmp_path / ".codebench").mkdir()
    (tmp_path / ".codebench" / "grades").write_text("an earlier answer")
    reply = run(f"cat {tmp_path}/.codebench/*", agent_read=[str(tmp_path)])
    assert "an earlier answer" not in reply.text


def test_the_log_tells_of_a_turn_and_holds_no_key_or_value(run, endpoint, caplog):
    caplog.set_level(logging.DEBUG, "pytest_codebench")
    agent = "loop=PLACE=on-the-line python fetch.py {base_url}; env | tee solution.py"
    for _ in "fresh", "from the store":
        run("", model=["openai:m"], agent=[agent], agent_env=["COLOUR=blue-canary"])
    for event in "sending 1", "starting an agent", "relayed", "ended", "30 out", "in the store":
        assert event in caplog.text
    for value in "on-the-line", "blue-canary", "sk-":
        assert value not in caplog.text


def test_only_named_hosts_are_reached(run, endpoint):
    with socket.create_server(("127.0.0.1", 0)) as other:
        other.setblocking(False)
        urls = f"{endpoint.url} http://127.0.0.1:{other.getsockname()[1]}"
        # The machine is asked and not the product, or a lost namespace would skip its own test.
        unshare = "unshare --map-root-user --net --ipc true || unshare --net --ipc true"
        if subprocess.run(unshare, shell=True, capture_output=True).returncode != 0:
            pytest.skip("this machine allows no private network")
        assert not run("true", agent_hosts=["none"]).flags
        # First directly, then through the proxy.
        command = f"python fetch.py {urls}; no_proxy= python {{project}}/fetch.py {urls}"
        reply = run(command, agent_hosts=[endpoint.url])
        assert reply.text.split() == ["reached", "stopped"] * 2
        assert "was refused 127.0.0.1" in run.warnings[-1]
        with pytest.raises(BlockingIOError):
            other.accept()


def test_an_agent_uses_a_model_without_its_key(run, endpoint):
    agent = "loop=python fetch.py {base_url} {base_url} {base_url}/files; echo {model}; env"
    reply = run("", model=["openai:m"], agent=[agent], base_url=endpoint.url)
    assert run.name == "m+loop"
    assert reply.text.split()[:4] == ["reached", "reached", "stopped", "m"]
    assert (reply.input_tokens, reply.output_tokens) == (140, 60)
    assert endpoint.headers[0]["Authorization"] == f"Bearer {os.environ['OPENAI_API_KEY']}"
    assert os.environ["OPENAI_API_KEY"] not in reply.text


@pytest.mark.parametrize("length", [1, 100_000])
def test_a_streamed_replys_tokens_are_counted_though_the_agent_hangs_up(run, endpoint, length):
    usages = [{"input_tokens": 7, "output_tokens": 1}, {"output_tokens": 9}]
    events = [{"text": '{"output_tokens": 99}'}] * length + [{"usage": usage} for usage in usages]
    endpoint.play("".join(f"data: {json.dumps(event)}\n\n" for event in events).encode())
    reply = run("", model=["openai:m"], agent=["python fetch.py {base_url}"], base_url=endpoint.url)
    assert (reply.input_tokens, reply.output_tokens) == (7, 9)


def test_a_reply_that_comes_after_the_agents_end_is_counted(run, endpoint, monkeypatch):
    has_ended = threading.Event()
    endpoint.answer = lambda body: has_ended.wait(60) and "Late."
    answer = Workspace.answer
    monkeypatch.setattr(Workspace, "answer", lambda *args: has_ended.set() or answer(*args))
    agent = "python fetch.py {base_url}"
    reply = run("", model=["openai:m"], agent=[agent], base_url=endpoint.url, agent_timeout=5)
    assert (reply.finish, reply.input_tokens, reply.output_tokens) == ("timeout", 70, 30)


@pytest.mark.parametrize(("status", "error"), [(401, CodebenchError), (503, Unavailable)])
def test_a_model_that_never_answers_is_not_the_agents_failure(run, endpoint, status, error):
    endpoint.play((status, {}, {}))
    with pytest.raises(error, match=str(status)):
        run("", model=["openai:m"], agent=["python fetch.py {base_url}"], base_url=endpoint.url)


def test_a_fault_that_ends_a_turn_is_not_stored_as_the_agents(run, endpoint):
    def turn(*answers):
        endpoint.play(*answers)
        agent = "python fetch.py {base_url} {base_url}"
        return run("", model=["openai:m"], agent=[agent], base_url=endpoint.url)

    refusal = 400, {"message": "Unsupported parameter: 'stop'"}, {}
    aborted = "", "insufficient_system_resource"
    broken = iter([{"choices": [{"delta": {"content": "def"}}]}, None])
    faults = {
        "Unsupported parameter": [refusal],
        "insufficient_system_resource": ["Fine.", aborted],
        "Upstream is down": ["Fine.", {"error": {"code": 502, "message": "Upstream is down"}}],
        "broke off": ["Fine.", broken],
    }
    for message, answers in faults.items():
        with pytest.raises(Unavailable, match=message):
            turn(*answers)
    overflow = 400, {"message": "prompt is too long: 250000 tokens > 200000 maximum"}, {}
    assert turn(overflow).finish == "truncated"
    # An agent that got over an error answers for its turn.
    assert (turn(refusal, "Fine.").finish, turn().output_tokens) == ("stop", 30)


def test_a_later_request_does_not_hide_the_error_that_an_agent_gave_up_on(run, endpoint):
    agent = "python fetch.py {base_url} {base_url}; exit 1"
    options = {"model": ["openai:m"], "agent": [agent], "base_url": endpoint.url}
    endpoint.play((400, {"message": "Bad tool schema"}, {}), "A title.")
    with pytest.raises(Unavailable, match="Bad tool schema"):
        run("", **options)
    endpoint.play((429, {"message": "Slow down"}, {}), "Fine.")
    assert run("", **options).finish == "crash"


def test_a_turn_that_the_release_stored_for_a_400_runs_again(run, endpoint, store):
    options = {"model": ["openai:m"], "agent": ["python fetch.py {base_url}"]}
    run("", **options)
    released = b'{"text": "Error 400", "input_tokens": 0, "output_tokens": 0, "answer": ""}'
    with closing(sqlite3.connect(store.folder / "store.sqlite")) as db, db:
        assert db.execute("UPDATE entries SET value = ?", [released]).rowcount == 1
    assert run("", **options).output_tokens == 30


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("", {}, "has no command"),
        ("no-such-agent --yes", {}, "'no-such-agent' was not found"),
        ("echo 'a", {}, "No closing quotation"),
        ("echo {model}", {}, "needs a model"),
        ("true", {"agent_env": ["NO_SUCH_KEY"]}, "NO_SUCH_KEY, which is not set"),
        (f"MY_KEY={'k' * 20} true", {}, "export MY_KEY"),
        ("true", {"agent_hosts": ["a b"]}, "is not a host"),
        ("true", {"agent": ["true"]}, "needs an openai: or anthropic: model"),
    ],
)
def test_a_bad_agent_is_one_line(run, command, options, message):
    with pytest.raises(CodebenchError, match=message):
        run(command, **options)
