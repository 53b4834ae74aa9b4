from functools import partial

from hypothesis import given, settings
from hypothesis import strategies as st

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


def play(module, plan, requests):
    (container, made, closed), trace = wire(module, plan), []
    for names in requests:
        with container.scope() as scope:
            for name in names:
                try:
                    trace.append(scope.get(name))
                except module.WiringError:
                    trace.append(None)
        trace.append(list(closed))
    container.close()
    assert sorted(closed) == sorted(made)
    return trace, closed


def part(name, others):
    return st.builds(
        "{}{}{}".format, st.just(name), st.sampled_from("t1s"), st.text(others, max_size=2)
    )


@settings(max_examples=35, deadline=None)
@given(
    parts=st.tuples(
        part("a", "bcd"),
        part("b", "cd"),
        part("c", "d"),
        st.sampled_from(["dt", "d1", "ds", "dta"]),
    ),
    requests=st.lists(st.text("abcd", min_size=1, max_size=3), min_size=2, max_size=2),
)
def test_any_wiring(solution, reference, parts, requests):
    plan = " ".join(parts)
    assert play(solution, plan, requests) == play(reference, plan, requests)
