def test_claim_and_ack(solution, tmp_path):
    queue = solution.JobQueue(str(tmp_path / "q.db"), lambda: 0)
    assert queue.put({"to": "ann"}) == 1
    job, token, payload = queue.claim()
    assert (job, payload, queue.claim()) == (1, {"to": "ann"}, None)
    assert queue.ack(token)


def test_empty(solution, tmp_path):
    queue = solution.JobQueue(str(tmp_path / "q.db"), lambda: 0)
    assert (queue.claim(), queue.dead()) == (None, [])
