"""How well `codebench probe` tells the halves of `probe_finetune.py` apart.

    python benchmarks/probe_auc.py IMPORTED_HUMANEVAL OUT

Epoch 0 is the model before fine-tuning, where an AUC near 0.5 is right.
"""

import json
import subprocess
import sys
from pathlib import Path

from scipy.stats import mannwhitneyu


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
        seen, unseen = ([tasks[t] for t in half if tasks[t]["parts"]] for half in halves.values())
        wins = mannwhitneyu([t["score"] for t in seen], [t["score"] for t in unseen]).statistic
        listed = [f"{sum(t['memorised'] for t in half)} of {len(half)}" for half in (seen, unseen)]
        auc = wins / len(seen) / len(unseen)
        print(
            f"{model.name}: AUC {auc:.3f}; listed {listed[0]} seen, {listed[1]} unseen", flush=True
        )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
