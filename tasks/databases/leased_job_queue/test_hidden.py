import pytest


@pytest.fixture
def now():
    return [100]


@pytest.fixture
def open_queue(solution, tmp_path, now):
    return lambda **options: solution.JobQueue(str(tmp_path / "q.db"), lambda: now[0], **options)


def test_ids_and_payloads(open_queue):
    queue = open_queue()
    for n, payload in enumerate([None, "1", 10**30, {"é": [1.5]}], 1):
        with pytest.raises(TypeError):
            queue.put({1})
        assert queue.put(payload) == n
        job, token, got = open_queue().claim()
        assert (job, got, type(token)) == (n, payload, str)
        assert [queue.ack(token), queue.ack(token), queue.fail(token), queue.ack("")] == [
            True,
            False,
            False,
            False,
        ]


def test_leases_expire_unobserved(open_queue, now):
    queue = open_queue()
    queue.put("x")
    tokens = [queue.claim()[1]]
    for due in 132, 166:
        now[0] = due - 0.5
        assert queue.claim() is None
        now[0] = due
        tokens.append(queue.claim()[1])
        assert not queue.ack(tokens[-2]) and not queue.fail(tokens[-2])
    now[0] = 195.5
    assert queue.dead() == []
    now[0] = 196
    assert not queue.ack(tokens[-1]) and not queue.fail(tokens[-1])
    assert open_queue().dead() == [(1, "x")]
    now[0] = 9999
    assert queue.claim() is None


def test_backoff_after_fail(open_queue, now):
    queue = open_queue(lease=5, attempts=4)
    queue.put("x")
    for pause in 2, 4, 8:
        token = queue.claim()[1]
        now[0] += 4.5
        assert [queue.fail(token), queue.fail(token), queue.ack(token)] == [True, False, False]
        now[0] += pause - 0.25
        assert queue.claim() is None
        now[0] += 0.25
    assert queue.fail(queue.claim()[1])
    assert queue.dead() == [(1, "x")]


def test_groups(open_queue, now):
    queue = open_queue(lease=10, attempts=2)
    for group in "", "", None, None, "1", "01":
        queue.put(0, group=group)
    claims = [queue.claim() for _ in range(5)]
    assert [claim[0] for claim in claims] == [1, 3, 4, 5, 6]
    assert queue.fail(claims[0][1]) and all(queue.ack(claim[1]) for claim in claims[1:])
    assert queue.claim() is None
    now[0] = 102
    assert (queue.claim()[0], queue.claim()) == (1, None)
    now[0] = 112
    queue.put(0, "")
    job, token, _ = queue.claim()
    assert (job, queue.claim(), queue.ack(token), queue.claim()[0]) == (2, None, True, 7)
