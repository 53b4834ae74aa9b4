"""Contaminate SmolLM2-135M on purpose: fine-tune it on a seeded half of HumanEval's first tasks.

    python benchmarks/probe_finetune.py HumanEval.jsonl.gz OUT

Writes OUT/epoch-N (models) and OUT/halves.json, which `probe_auc.py` reads. Needs the `hf` extra.
"""

import copy
import gzip
import json
import random
import sys
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

BASE = "HuggingFaceTB/SmolLM2-135M"
TASKS = 80
TASKS_A_STEP = 2
SAVED_EPOCHS = (2, 5)


def save(model, tokenizer, folder: Path) -> None:
    # A base model has no chat template. This one passes the text through.
    tokenizer.chat_template = "{{ messages[-1].content }}"
    tokenizer.save_pretrained(folder)
    copy.deepcopy(model).to(torch.bfloat16).save_pretrained(folder)


def main(source: str, out: Path) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    chance = random.Random(0)
    with gzip.open(source, "rt") as file:
        rows = [json.loads(line) for line in file][:TASKS]
    chance.shuffle(rows)
    seen, unseen = rows[: TASKS // 2], rows[TASKS // 2 :]
    halves = {"seen": [r["task_id"] for r in seen], "unseen": [r["task_id"] for r in unseen]}
    out.mkdir(parents=True, exist_ok=True)
    (out / "halves.json").write_text(json.dumps(halves))

    tokenizer = AutoTokenizer.from_pretrained(BASE)
    model = AutoModelForCausalLM.from_pretrained(BASE, dtype=torch.float32).train()
    save(model, tokenizer, out / "epoch-0")
    optimizer = torch.optim.AdamW(model.parameters(), lr=2e-4, fused=True)
    for epoch in range(1, max(SAVED_EPOCHS) + 1):
        chance.shuffle(seen)
        total = 0.0
        for step, row in enumerate(seen, 1):
            text = row["prompt"] + row["canonical_solution"]
            ids = tokenizer(text, return_tensors="pt").input_ids
            with torch.autocast("cpu", torch.bfloat16):
                loss = model(ids, labels=ids).loss
            loss.backward()
            total += loss.item()
            if step % TASKS_A_STEP == 0:
                optimizer.step()
                optimizer.zero_grad()
        print(f"epoch {epoch}: loss {total / len(seen):.3f}", flush=True)
        if epoch in SAVED_EPOCHS:
            save(model, tokenizer, out / f"epoch-{epoch}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
