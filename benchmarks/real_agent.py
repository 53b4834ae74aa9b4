"""Run mini-swe-agent and aider, as docs/agents.md sets them up, against a loopback endpoint.

A script is behind the endpoint, not a model: this shows that the agents work when confined, and
says nothing of their skill. Both must be on PATH. Exits 1 unless each edits its workspace and
passes.
"""

import json
import re
import sys
import tempfile
from pathlib import Path

import scripted

AGENTS = ("mini", "aider")
MANUAL = Path(__file__).parents[1] / "docs/agents.md"


def answer(request: dict) -> dict:
    if not request.get("tools"):
        return {"content": f"solution.py\n```python\n{scripted.PROGRAM}```\n"}
    steps = [
        f"cat > solution.py <<'END'\n{scripted.PROGRAM}END",
        "python -m pytest -q test_public.py",
        "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT",
    ]
    done = sum(message["role"] == "tool" for message in request["messages"])
    call = {"name": "bash", "arguments": json.dumps({"command": steps[min(done, 2)]})}
    return {"content": "", "tool_calls": [{"id": f"c{done}", "type": "function", "function": call}]}


def main() -> int:
    tables = re.findall(r"```toml\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pyproject.toml").write_text("\n".join(tables))
        options = (f"--codebench-agent={name}" for name in AGENTS)
        attempts = scripted.run(folder, scripted.serve(answer), *options)
    for attempt in attempts:
        print(attempt["model"], attempt["outcome"], attempt["flags"], attempt["usage"])
    passed = {attempt["model"] for attempt in attempts if attempt["outcome"] == "passed"}
    return int(not passed >= {f"script+{name}" for name in AGENTS})


if __name__ == "__main__":
    sys.exit(main())
