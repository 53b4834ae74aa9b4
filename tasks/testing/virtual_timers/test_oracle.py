from hypothesis import given, settings
from hypothesis import strategies as st

timers = st.lists(st.tuples(st.booleans(), st.integers(3, 12), st.integers(0, 15)), max_size=4)


def play(module, timers, amounts):
    clock, log = module.Clock(), []

    def callback(name, sleeps):
        def run():
            log.append((name, clock.now()))
            if sleeps:
                clock.advance(sleeps.pop())

        return run

    for name, (repeats, delay, sleep) in enumerate(timers):
        (clock.call_every if repeats else clock.call_later)(delay, callback(name, [sleep]))
    for amount in amounts:
        clock.advance(amount)
        log.append((clock.pending(), clock.now()))
    return log


@settings(max_examples=40)
@given(timers=timers, amounts=st.lists(st.integers(0, 15), min_size=1, max_size=3))
def test_agrees_and_never_runs_backwards(solution, reference, timers, amounts):
    log = play(solution, timers, amounts)
    times = [time for _, time in log]
    assert times == sorted(times)
    assert log == play(reference, timers, amounts)
