import pytest


@pytest.mark.parametrize(
    ("value", "result"),
    [
        ("", ""),
        ("$X_1 }\n$", "$X_1 }\n$"),
        ("$${X_1}$$${X_1}$}", "${X_1}$x}"),
        ("${dollar}{X_1}", "${X_1}"),
        ("<${empty}>", "<>"),
        ("${blank:-d}", "d"),
        ("${no:-}", ""),
        ("${no:-a${no:-${X_1}b}c}d}", "axbcd}"),
        ("${no:-{a$}:-}", "{a}:-"),
        ("${no:-$$}", "$"),
        ("${X_1:-${no}${v}}", "x"),
        ("${X_1}${X_1}", "xx"),
    ],
)
def test_values(solution, value, result):
    settings = {"v": value, "X_1": "x", "dollar": "$$", "blank": "${empty}", "empty": ""}
    expanded = solution.expand(settings)
    assert list(expanded.items()) == [
        ("v", result),
        ("X_1", "x"),
        ("dollar", "$"),
        ("blank", ""),
        ("empty", ""),
    ]
    assert settings["v"] == value


@pytest.mark.parametrize(
    ("settings", "error", "name"),
    [
        ({"a": "${no}", "b": "${", "c": "${"}, SyntaxError, "b"),
        ({"a": "${}"}, SyntaxError, "a"),
        ({"a": "${é}"}, SyntaxError, "a"),
        ({"a": "${b:-$}"}, SyntaxError, "a"),
        ({"a": "${b:-${c d}}", "b": "x"}, SyntaxError, "a"),
        ({"a": "${b:-d}", "b": "${no}"}, KeyError, "no"),
        ({"a": "${x}${b}", "b": "${b}"}, KeyError, "x"),
        ({"a": "${a:-d}"}, ValueError, "a"),
        ({"a": "${b}${no}", "b": "${c}", "c": "${b}"}, ValueError, "b"),
    ],
)
def test_faults(solution, settings, error, name):
    with pytest.raises(error) as caught:
        solution.expand(settings)
    assert caught.value.args == (name,)


def test_long_chain(solution):
    settings = {str(i): f"${{{i + 1}}}" for i in range(3000)} | {"3000": "x"}
    assert solution.expand(settings) == dict.fromkeys(settings, "x")


def doubling(seed, times):
    return {str(i): f"${{{i + 1}}}" * 2 for i in range(times)} | {str(times): seed}


def test_shared_settings_are_expanded_once(solution):
    assert solution.expand(doubling("", 60))["0"] == ""


def test_large_but_real(solution):
    assert len(solution.expand(doubling("abc", 17))["0"]) == 3 * 2**17
