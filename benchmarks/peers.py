"""Runs in the peers' environment: grades a samples file with one peer, and prints the labels.

peers.py human-eval PROBLEMS SAMPLES
peers.py evalplus-expected PROBLEMS CACHE
peers.py evalplus-base|evalplus-plus|evalplus-one|calls-alone CACHE SAMPLES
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
    """Make the references' outputs, which EvalPlus keeps between runs. Gives the seconds taken."""
    from evalplus.data.mbpp import mbpp_deserialize_inputs
    from evalplus.data.utils import stream_jsonl
    from evalplus.eval._special_oracle import MBPP_OUTPUT_NOT_NONE_TASKS
    from evalplus.gen.util import trusted_exec

    tables = {"base": {}, "plus": {}}
    rows = list(stream_jsonl(problems))
    began = time.perf_counter()
    for problem in rows:
        is_mbpp = problem["task_id"].startswith("Mbpp/")
        code, name = problem["prompt"] + problem["canonical_solution"], problem["entry_point"]
        for part, table in tables.items():
            inputs = problem[f"{part}_input"]
            if is_mbpp:
                inputs = mbpp_deserialize_inputs(problem["task_id"], inputs)
            not_none = is_mbpp and name in MBPP_OUTPUT_NOT_NONE_TASKS
            outputs, times = trusted_exec(code, inputs, name, True, output_not_none=not_none)
            # The arguments of `untrusted_check`, in its order.
            table[problem["task_id"]] = inputs, name, outputs, problem["atol"], times
    for part, table in tables.items():
        Path(f"{cache}.{part}").write_bytes(pickle.dumps(table))
    return [time.perf_counter() - began]


def check(dataset: str, code: str, parts: list) -> bool:
    from evalplus.eval import untrusted_check

    for arguments in parts:
        # Unlike its command, stop at the first failure: that is the peer at its quickest.
        status, *_ = untrusted_check(dataset, code, *arguments, fast_check=True)
        if status != "pass":
            return False
    return True


def read(cache: str, parts: list, samples: str) -> tuple[list, list, list]:
    """For each sample its program, the arguments of each of its checks, and its dataset."""
    tables = [pickle.loads(Path(f"{cache}.{part}").read_bytes()) for part in parts]
    rows = [json.loads(line) for line in Path(samples).read_text().splitlines()]
    programs = [row["solution"] for row in rows]
    tests = [[table[row["task_id"]] for table in tables] for row in rows]
    datasets = [row["task_id"].partition("/")[0].lower() for row in rows]
    return programs, tests, datasets


def evalplus(mode: str, cache: str, samples: str) -> list:
    """The samples' labels or, in the mode `one`, the median time of a check."""
    # Loaded once here, so that no check and no worker pays for it.
    import evalplus.eval  # noqa: F401

    parts = ["base", "plus"] if mode == "plus" else ["base"]
    programs, tests, datasets = read(cache, parts, samples)
    if mode == "one":
        checks = map(timed_check, datasets, programs, tests)
        return [statistics.median(checks)]
    with ProcessPoolExecutor(WORKERS) as pool:
        return list(pool.map(check, datasets, programs, tests))


def timed_check(dataset: str, code: str, parts: list) -> float:
    began = time.perf_counter()
    check(dataset, code, parts)
    return time.perf_counter() - began


def calls_alone(cache: str, samples: str) -> list:
    """The CPU seconds inside the programs' own functions, on all inputs. Nothing is compared."""
    programs, tests, _ = read(cache, ["base", "plus"], samples)
    with ProcessPoolExecutor(WORKERS) as pool:
        return [sum(pool.map(timed_calls, programs, tests))]


def timed_calls(code: str, parts: list) -> float:
    variables = {}
    exec(code, variables)
    began = time.process_time()
    for inputs, name, *_ in parts:
        for arguments in inputs:
            variables[name](*arguments)
    return time.process_time() - began


if __name__ == "__main__":
    peer, *arguments = sys.argv[1:]
    with redirect_stdout(sys.stderr):
        if peer == "human-eval":
            result = human_eval(*arguments)
        elif peer == "evalplus-expected":
            result = expected(*arguments)
        elif peer == "calls-alone":
            result = calls_alone(*arguments)
        else:
            result = evalplus(peer.removeprefix("evalplus-"), *arguments)
    print(json.dumps(result))
