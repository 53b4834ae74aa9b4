import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

GROUPS = [["a", "A", "a "], ["", "None", "null"], ["1", "01", "1.0"], ["a\0b", "a\0c", "%"]]
PAYLOADS = [None, False, 0, 1.0, 0.1, 2**70 + 1, "", "007", "é\0\ud800", [], {"b": [{}], "a": True}]
OPTIONS = {"lease": [0, 0.5, 2, 2, 5], "attempts": [1, 2, 2, 4]}


def play(module, path, start, options, moves):
    now, tokens, trace = start, ["", "%"], []

    def opened():
        return module.JobQueue(path, lambda: now, **options)

    queues = [opened(), opened()]
    for pause, worker, move, pick, job in moves:
        now += pause
        queue, result = queues[worker], None
        if move == "put":
            result = queue.put(*json.loads(job))
        elif move == "open":
            queues[worker] = opened()
        elif move == "dead":
            result = queue.dead()
        elif move != "claim":
            result = getattr(queue, move)(tokens[-1 - pick % len(tokens)])
        elif claim := queue.claim():
            assert claim[1] not in tokens
            tokens.append(claim[1])
            result = claim[::2]
        trace.append((now, move, json.dumps(result, sort_keys=True)))
    now += 1000
    return trace, json.dumps(queues[0].dead(), sort_keys=True)


@settings(max_examples=9)
@given(rng=st.randoms(use_true_random=True))
def test_histories(solution, reference, tmp_path_factory, rng):
    options = {name: rng.choice(values) for name, values in OPTIONS.items() if rng.random() < 0.85}
    groups = [[], [None], *([group] for group in rng.choice(GROUPS) * 2)]
    moves = [
        (
            rng.choice([*[0] * 8, 0.25, 0.5, 1, 2, 2, options.get("lease", 30)]),
            rng.randrange(2),
            rng.choice([*["claim"] * 7, *["put", "fail"] * 3, "ack", "ack", "dead", "open"]),
            rng.choice([0, 0, 0, 1, 2]),
            json.dumps([rng.choice(PAYLOADS), *rng.choice(groups)]),
        )
        for _ in range(70)
    ]
    folder, start = tmp_path_factory.mktemp("case"), rng.choice([0, -4, 1.7e9])
    expected = play(reference, str(folder / "theirs"), start, options, moves)
    assert play(solution, str(folder / "ours"), start, options, moves) == expected, (options, moves)


@pytest.mark.parametrize("group", [None, ""])
def test_pauses_keep_doubling(solution, tmp_path, group):
    now = 0.25
    queue = solution.JobQueue(str(tmp_path / "q.db"), lambda: now, lease=0.5, attempts=36)
    queue.put("x", group)
    for failures in range(1, 37):
        token = queue.claim()[1]
        if failures % 2:
            assert queue.fail(token) is True
        else:
            now += 0.5
        now += 2**failures - 0.25
        assert queue.claim() is None
        now += 0.25
    assert (queue.claim(), queue.dead(), queue.put("y", group)) == (None, [(1, "x")], 2)


def test_long_group_holds_up_nobody(solution, tmp_path):
    now = 0
    queue = solution.JobQueue(str(tmp_path / "q.db"), lambda: now, attempts=1)
    others = [group for groups in GROUPS for group in groups]
    for group in ["g"] * 130 + others:
        queue.put(0, group)
    claimed = [1, *range(131, 131 + len(others))]
    claims = [queue.claim() for _ in claimed]
    assert ([claim[0] for claim in claims], queue.claim()) == (claimed, None)
    assert queue.fail(claims[-1][1]) is True
    for guess in claims[0][1] + " ", claims[0][1][:-1] + "%", "é":
        assert (queue.ack(guess), queue.fail(guess)) == (False, False)
    now = 30
    assert queue.dead() == [(job, 0) for job in claimed]
    assert queue.claim()[0] == 2


def test_refused_payloads(solution, tmp_path):
    queue, loop = solution.JobQueue(str(tmp_path / "q.db"), lambda: 0), []
    loop.append(loop)
    for payload, error in (loop, ValueError), (b"x", TypeError), ({(1,): 1}, TypeError):
        with pytest.raises(error):
            queue.put(payload, "g")
    payload = {"a": ["x" * 100_000]}
    assert queue.put(payload, "g") == 1
    payload["a"].clear()
    assert queue.claim()[2] == {"a": ["x" * 100_000]}


@pytest.mark.parametrize("lease", [0, 0.5])
def test_dead_jobs_keep_their_payloads_and_order(solution, tmp_path, lease):
    now = 0
    queue = solution.JobQueue(str(tmp_path / "q.db"), lambda: now, lease, 1)
    jobs = [(queue.put(payload), payload) for payload in PAYLOADS]
    claims = [queue.claim() for _ in jobs]
    assert json.dumps([c[::2] for c in claims], sort_keys=True) == json.dumps(jobs, sort_keys=True)
    for claim in reversed(claims):
        now += 1 / 64
        assert queue.fail(claim[1]) is (lease > 0)
    assert json.dumps(queue.dead(), sort_keys=True) == json.dumps(jobs, sort_keys=True)


@pytest.fixture
def tmp_path(tmp_path):
    """A folder whose name means something else as a pattern, a URI or a format string."""
    folder = tmp_path / "a [b]*?#%41 {0}'$x"
    folder.mkdir()
    return folder


# Different texts that normalising, another encoding or a cut would merge or put in another order.
TWINS = ["é", "e\u0301", "\uff41", "\U00020000", "a", "a\n"]
TWINS += ["x" * 100_000 + end for end in "ba"]


def test_each_file_is_its_own_queue(solution, tmp_path):
    paths = [tmp_path / name for name in ("q", "q?a", "q#a", "%71")]
    assert [solution.JobQueue(str(path), lambda: 0).put(0) for path in paths] == [1] * 4
    assert all(path.exists() for path in paths)


def test_groups_and_payloads_are_kept_exactly(solution, tmp_path):
    queue = solution.JobQueue(str(tmp_path / "q.db"), lambda: 0)
    payloads = [1, 1.0, True, 10**400, "e\u0301", "1", [1], [True]]
    for payload, group in zip(payloads, TWINS, strict=True):
        queue.put(payload, group)
    queue.put("held up", TWINS[-1])
    assert repr([queue.claim()[2] for _ in TWINS]) == repr(payloads)
    assert queue.claim() is None
