import contextlib
from functools import partial

import pytest

LIFETIMES = {"1": "singleton", "s": "scoped", "t": "transient"}


def wire(module, plan):
    """`a1bc` is the singleton a, which needs b and c. Parts are numbered as they are made."""
    container, made, closed = module.Container(), [], []

    def factory(name, *parts):
        made.append(f"{name}{len(made)}")
        return made[-1]

    for name, kind, *needs in plan.split():
        container.register(
            name, partial(factory, name), needs, LIFETIMES[kind], lambda part: closed.append(part)
        )
    return container, made, closed


def test_lifetimes_and_owners(solution):
    container, made, closed = wire(solution, "astb b1u utt tt")
    with container.scope() as first:
        assert [first.get(name) for name in "aatb"] == ["a4", "a4", "t5", "b3"]
        with container.scope() as second:
            assert second.get("a") == "a7"
        assert closed == ["a7", "t6"]
    assert made == ["t0", "t1", "u2", "b3", "a4", "t5", "t6", "a7"]
    assert closed[2:] == ["t5", "a4", "t0"]
    with pytest.raises(RuntimeError):
        first.get("b")
    container.close()
    container.close()
    assert closed[5:] == ["b3", "u2", "t1"]
    with pytest.raises(RuntimeError):
        container.scope()


@pytest.mark.parametrize(
    "plan", ["asgx", "asga", "asgb btc ctb", "a1gs", "asgtb tts b1t", "atsb b1t ttu uts"]
)
def test_bad_wiring_makes_nothing(solution, plan):
    container, made, _ = wire(solution, f"g1 ss {plan}")
    with container.scope() as scope:
        with pytest.raises(solution.WiringError):
            scope.get("a")
        assert made == []
        assert scope.get("g") == "g0"


def test_registration(solution):
    container, calls = solution.Container(), []
    container.register("pair", lambda *parts: parts, needs=["none", "one", "none"])
    for name, lifetime in ("pair", "scoped"), ("one", "forever"):
        with pytest.raises(ValueError):
            container.register(name, lambda: 0, lifetime=lifetime)
    for count in 1, 2:
        with container.scope() as scope:
            if count == 1:
                with pytest.raises(solution.WiringError):
                    scope.get("pair")
                container.register("none", lambda: calls.append(1))
                container.register("one", lambda: 1)
            assert (scope.get("pair"), len(calls)) == ((None, 1, None), count)


def test_failing_factory(solution):
    container, _, closed = wire(solution, "tt ut")
    container.register(
        "bad", lambda part: 1 / 0, ["t"], "singleton", lambda part: closed.append(part)
    )
    with pytest.raises(ZeroDivisionError), container.scope() as scope:
        with pytest.raises(ZeroDivisionError):
            scope.get("bad")
        scope.get("u")
        scope.get("bad")
    assert closed == ["u1"]
    container.close()
    assert closed == ["u1", "t2", "t0"]


@pytest.mark.parametrize("lifetime", ["scoped", "singleton"])
def test_failing_close(solution, lifetime):
    def fail(part):
        raise OSError(part)

    container = solution.Container()
    container.register("a", lambda: "A", [], lifetime, fail)
    container.register("b", lambda a: "B", ["a"], lifetime, fail)
    with pytest.raises(ExceptionGroup) as caught:
        with contextlib.suppress(KeyError), container.scope() as scope:
            scope.get("b")
            raise KeyError
        container.close()
    assert [str(error) for error in caught.value.exceptions] == ["B", "A"]
    assert caught.value.message == "close failed"
    container.close()


def test_widely_shared_parts(solution):
    container = solution.Container()
    for n in range(40):
        container.register(
            f"p{n}", lambda *parts: sum(parts) or 1, [f"p{k}" for k in range(n)], "singleton"
        )
    with container.scope() as scope:
        assert scope.get("p39") == 2**38
