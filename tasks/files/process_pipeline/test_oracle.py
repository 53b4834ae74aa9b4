import signal
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solution import PipelineError, run_pipeline

WORDS = ["", "", " ", "a b", "*", "~", "$HOME", "'", '"', "\\", "|", "\n", "-", "é"]
ENDINGS = {f"exit {code}": code for code in (0, 1, 13, 127, 141, 243, 255)}
ENDINGS |= {f"kill -{name} $$": -signal.Signals["SIG" + name] for name in ("PIPE", "TERM", "KILL")}


def shell(script, *args):
    return ["sh", "-c", script, "sh", *map(str, args)]


def outcome(commands, *args):
    try:
        return run_pipeline(commands, *args)
    except PipelineError as error:
        return error.index, error.returncode, error.stderr, error.output


@settings(max_examples=12)
@given(rng=st.randoms(use_true_random=True))
def test_output_and_blame(rng):
    data = output = rng.choice([b"", b" \r\n\0\xff\n", rng.randbytes(70_000)])
    commands, failures, count = [], [], rng.randint(1, 4)
    for index in range(count):
        ending = rng.choice([*ENDINGS, *["exit 0"] * 12])
        words = rng.choices(WORDS, k=rng.randint(1, 5))
        noise = "".join(rng.choices("é \r\nx", k=rng.choice([0, 5, 830, 3000])))
        script = f'printf %s "$1" >&2; shift; cat; printf "[%s]" "$@"; {ending}'
        commands.append(shell(script, noise, *words))
        output += "".join(f"[{word}]" for word in words).encode()
        if ENDINGS[ending] and (ending != "kill -PIPE $$" or index == count - 1):
            failures.append((index, ENDINGS[ending], noise.encode()[-1000:]))
    before = repr(commands)
    assert outcome(commands, data) == ((*failures[0], output) if failures else output), commands
    assert repr(commands) == before


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_ending_in_both_places(ending):
    code, ends = ENDINGS[ending], shell(f"printf ' out\\n'; printf ' err\\n' >&2; {ending}")
    is_fine = code in (0, -signal.SIGPIPE)
    assert outcome([ends, ["cat"]]) == (b" out\n" if is_fine else (0, code, b" err\n", b" out\n"))
    assert outcome([["true"], ends]) == ((1, code, b" err\n", b" out\n") if code else b" out\n")


def test_the_same_command_twice():
    command = shell('read x; echo y; test "$x" != y')
    assert outcome([command, command, command], b"x\n") == (1, 1, b"", b"y\n")


def test_endless_writers_die_of_sigpipe():
    endless = shell("while :; do echo y || exit 9; done")
    assert outcome([endless, ["cat"], ["cat"], ["head", "-n", "2"]]) == b"y\ny\n"
    assert outcome([endless, shell("exit 3"), ["cat"]]) == (1, 3, b"", b"")


def test_slow_stage_is_waited_for_and_blamed_first():
    slow = shell("exec >&-; printf a >&2; sleep 0.2; printf b >&2; exit 3")
    assert outcome([slow, shell("exit 4")]) == (0, 3, b"ab", b"")
    assert outcome([shell("exec >&- 2>&-; sleep 0.2; exit 3"), ["cat"]]) == (0, 3, b"", b"")


def test_any_amount_in_any_order():
    data, flood = bytes(range(256)) * 5000, "head -c 1200000 /dev/zero"
    is_right = outcome([shell(f"{flood}; {flood} >&2; cat")], data) == bytes(1_200_000) + data
    assert is_right
    late = shell(f"cat; exec >&-; {flood} >&2; printf end >&2; exit 1")
    is_right = outcome([late, ["cat"]], data) == (0, 1, bytes(997) + b"end", data)
    assert is_right
    assert outcome([["true"]], data) == outcome([["cat"]]) == b""


@pytest.mark.parametrize(
    ("name", "error"), [("missing", FileNotFoundError), ("plain", PermissionError), ("", OSError)]
)
def test_no_stage_outlives_a_failed_start(tmp_path, name, error):
    gate, marker = tmp_path / "gate", tmp_path / "marker"
    (tmp_path / "plain").touch()
    script = 'trap "" TERM; until [ -e "$1" ]; do sleep 0.02; done; : > "$2"'
    waiting, broken = shell(script, gate, marker), [str(tmp_path / name)]
    for commands in [broken], [waiting, waiting, waiting, broken, waiting]:
        with pytest.raises(error):
            run_pipeline(commands, bytes(100_000))
    gate.touch()
    time.sleep(0.15)
    assert not marker.exists()


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


def test_the_same_command_is_last_only_once():
    command = shell('read x; echo y; test "$x" = y || kill -PIPE $$')
    assert outcome([command, command], b"x\n") == b"y\n"


def test_arguments_arrive_exactly(tmp_path):
    program = tmp_path / "my sh"
    program.symlink_to("/bin/sh")
    words = ["é", "e\u0301", "\U00020000", "x" * 100_000, *map(str, range(3000))]
    output = outcome([[str(program), "-c", 'printf "%s," "$@"', "sh", *words]])
    assert output.decode().split(",") == [*words, ""]


def test_stages_that_end_alike_are_judged_by_their_place():
    def ending(name, script):
        return shell(f"printf {name} >&2; {script}")

    broken, failed, code = "kill -PIPE $$", "exit 3", -signal.SIGPIPE
    assert outcome([ending("a", broken), ending("b", broken)]) == (1, code, b"b", b"")
    assert outcome([ending("a", broken), ["true"], ending("c", broken)]) == (2, code, b"c", b"")
    assert outcome([ending("a", broken), ending("b", broken), ["true"]]) == b""
    stages = [ending("a", broken), ending("b", failed), ending("c", failed), ending("d", broken)]
    assert outcome(stages) == (1, 3, b"b", b"")
    assert outcome([ending("a", broken)]) == (0, code, b"a", b"")
