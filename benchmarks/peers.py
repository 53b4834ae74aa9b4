"""Runs in the peers' environment: grades a samples file with one peer, and prints the labels.

peers.py human-eval PROBLEMS SAMPLES
peers.py evalplus-expected PROBLEMS CACHE
peers.py evalplus-base|evalplus-plus|evalplus-one CACHE SAMPLES
"""

import json
import pickle
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path

WORKERS = 2


def human_eval(problems: str, samples: str) -> list:
    from human_eval.data import stream_jsonl
    from human_eval.evaluation import evaluate_functional_correctness

    evaluate_functional_correctness(samples, [1], WORKERS, 3.0, problems, ignore_incomplete=True)
    return [row["passed"] for row in stream_jsonl(f"{samples}_results.jsonl")]


def expected(problems: str, cache: str) -> list:
    """EvalPlus keeps the references' outputs between runs, so making them is not timed."""
    from evalplus.data.utils import stream_jsonl
    from evalplus.gen.util import trusted_exec

    table = {}
    for problem in stream_jsonl(problems):
        code, name = problem["prompt"] + problem["canonical_solution"], problem["entry_point"]
        for part in "base", "plus":
            inputs = problem[f"{part}_input"]
            outputs, times = trusted_exec(code, inputs, name, record_time=True)
            table[problem["task_id"], part] = inputs, name, outputs, problem["atol"], times
    for part in "base", "plus":
        own = {task: value for (task, kind), value in table.items() if kind == part}
        Path(f"{cache}.{part}").write_bytes(pickle.dumps(own))
    return []


def check(code: str, parts: list) -> bool:
    from evalplus.eval import untrusted_check

    # Unlike its command, stop at the first failure: that is the peer at its quickest.
    return all(untrusted_check("humaneval", code, *p, fast_check=True)[0] == "pass" for p in parts)


def evalplus(mode: str, cache: str, samples: str) -> list:
    import evalplus.eval  # noqa: F401

    parts = ["base", "plus"] if mode == "plus" else ["base"]
    tables = [pickle.loads(Path(f"{cache}.{part}").read_bytes()) for part in parts]
    rows = [json.loads(line) for line in Path(samples).read_text().splitlines()]
    jobs = [(row["solution"], [table[row["task_id"]] for table in tables]) for row in rows]
    if mode == "one":
        return [statistics.median(timed(job) for job in jobs)]
    with ProcessPoolExecutor(WORKERS) as pool:
        return list(pool.map(check, *zip(*jobs, strict=True)))


def timed(job: tuple) -> float:
    began = time.perf_counter()
    check(*job)
    return time.perf_counter() - began


if __name__ == "__main__":
    peer, *arguments = sys.argv[1:]
    with redirect_stdout(sys.stderr):
        if peer == "human-eval":
            result = human_eval(*arguments)
        elif peer == "evalplus-expected":
            result = expected(*arguments)
        else:
            result = evalplus(peer.removeprefix("evalplus-"), *arguments)
    print(json.dumps(result))
