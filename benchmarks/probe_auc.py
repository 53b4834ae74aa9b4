"""How well `codebench probe` tells the halves of `probe_finetune.py` apart.

    python benchmarks/probe_auc.py IMPORTED_HUMANEVAL OUT

Epoch 0 is the model before fine-tuning, where an AUC near 0.5 is right.
"""

import json
import subprocess
import sys
from pathlib import Path

from scipy.stats import mannwhitneyu


def auc(seen: list[dict], unseen: list[dict]) -> float:
    """The chance that a seen task scores above an unseen one."""
    seen_scores = [task["score"] for task in seen]
    unseen_scores = [task["score"] for task in unseen]
    wins = mannwhitneyu(seen_scores, unseen_scores).statistic
    return wins / len(seen) / len(unseen)


def listed(tasks: list[dict]) -> str:
    memorised = sum(task["memorised"] for task in tasks)
    return f"{memorised} of {len(tasks)}"


def main(suite: str, out: Path) -> None:
    halves = json.loads((out / "halves.json").read_text())
    chosen = [f"--task={task}" for half in halves.values() for task in half]
    for model in sorted(out.glob("epoch-*/"), reverse=True):
        report = model.with_suffix(".json")
        command = ["probe", suite, *chosen, f"--model=hf:{model}", "--bare", "--part=reference"]
        command += [f"--report={report}", f"--store={out / 'store'}"]
        codebench = Path(sys.executable).with_name("codebench")
        subprocess.run([codebench, *command], check=True, stdout=subprocess.DEVNULL)
        tasks = json.loads(report.read_text())["tasks"]
        # A task that is too short to probe has no parts.
        seen = [tasks[name] for name in halves["seen"] if tasks[name]["parts"]]
        unseen = [tasks[name] for name in halves["unseen"] if tasks[name]["parts"]]
        counts = f"listed {listed(seen)} seen, {listed(unseen)} unseen"
        print(f"{model.name}: AUC {auc(seen, unseen):.3f}; {counts}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
