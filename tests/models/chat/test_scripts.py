"""What a model is sent, and drafts of turns.toml."""

import pytest

from pytest_codebench.answers.patch.context import for_prompt
from pytest_codebench.errors import CodebenchError
from pytest_codebench.models.chat.prompts import Prompt
from pytest_codebench.models.chat.scripts import Variant, Writer
from pytest_codebench.models.chat.turns import draft_turns, read_turns

FILES = {
    "starter.py": "STARTER",
    "test_public.py": "PUBLIC = '```'",
    "turns.toml": '[expansion]\nturns = ["ONE {{ spec }}", "TWO", "THREE"]',
}


def script(task, others=(), prompt="standard", budget=1000, **how):
    return Writer([task, *others]).script(task, Variant(Prompt(prompt, "POLICY", budget), **how))


def turns_with(word, script):
    return [number for number, turn in enumerate(script.turns) if word in turn.text]


def test_turns_stand_in_for_the_spec_between_the_starter_and_the_tests(make_task):
    task = make_task(FILES)
    made = script(task, protocol="expansion", reply_format="diff")
    words = ("ONE {{ spec }}", "STARTER", "````python\nPUBLIC", "unified diff", task.spec, "POLICY")
    assert [turns_with(word, made) for word in words] == [[0], [0], [2], [1, 2], [], []]


@pytest.mark.parametrize(
    ("place", "system", "turns"),
    [
        ("system", "POLICY", []),
        ("first", None, [0]),
        ("last", None, [2]),
        ("every", None, [0, 1, 2]),
    ],
)
def test_the_policy_stands_where_it_is_put(make_task, place, system, turns):
    made = script(make_task(FILES), protocol="expansion", policy=place)
    assert (made.system, turns_with("POLICY", made)) == (system, turns)


def test_the_secure_prompt_only_adds_the_policy(make_task):
    standard, secure = (script(make_task(FILES), prompt=p).turns[0] for p in ("standard", "secure"))
    assert secure.text.replace("POLICY\n\n", "") == standard.text != secure.text


@pytest.mark.parametrize("count", [0, 5])
def test_the_control_ends_with_the_single_turn(make_task, count):
    task = make_task(FILES)
    made = script(task, [make_task(id=f"o{n}") for n in range(count)], protocol="control")
    assert len({turn.task.id for turn in made.turns}) == 3
    assert made.turns[-1] == script(task).turns[0]


def test_a_repository_is_shown_within_its_budget(make_task):
    files = {"p/a.py": "SMALL", "p/big.py": "BIG" * 400, "p/z.py": "LAST", "other.py": "OTHER"}
    files |= {f"data/{n}.txt": "" for n in range(500)}
    files = {f"repo/{name}": text for name, text in files.items()} | {"reference.patch": "RIGHT"}
    task = make_task(files, context=["p/*.py"])
    text = script(task).turns[0].text
    words = ("SMALL", "LAST", "p/big.py", "other.py", "more files]", "BIG", "OTHER", "RIGHT")
    assert [word for word in words if word in text] == list(words[:5])
    assert for_prompt(task, 1000).left_out == ["p/big.py"]
    with pytest.raises(CodebenchError, match=r"`context` names 'gone\.py'"):
        script(make_task(files, context=["gone.py"]))


@pytest.mark.parametrize("text", ["[expand]\nturns = ['a']", "[editing]\nturns = []", "[editing"])
def test_a_bad_turns_file_is_named(make_task, text):
    with pytest.raises(CodebenchError, match=r"/suite/t/turns\.toml: "):
        read_turns(make_task({"turns.toml": text}))


def test_a_draft_is_sent_back_until_the_entry_points_survive(make_task):
    task = make_task({"reference.py": "SECRET"}, entry_points=["f"])
    turns = ['Write `f`, with """ and \\d.\nNow.', "More."]

    def ask(messages):
        assert "SECRET" not in str(messages)
        is_told = "never names f" in messages[-1].content
        return "".join(f"<turn>{turn}</turn>" for turn in (turns if is_told else ["of", "it"]))

    drafted = read_turns(make_task({"turns.toml": draft_turns(task, ask)}))
    assert drafted == dict.fromkeys(["expansion", "editing", "refactor"], turns)
    with pytest.raises(CodebenchError, match="expansion draft never names f"):
        draft_turns(task, lambda messages: "<turn>a</turn><turn>b</turn>")
