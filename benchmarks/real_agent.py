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
    """aider gets the whole file. mini-swe-agent, which offers tools, gets one command a turn."""
    if not request.get("tools"):
        return {"content": f"solution.py\n```python\n{scripted.PROGRAM}```\n"}
    steps = [
        f"cat > solution.py <<'END'\n{scripted.PROGRAM}END",
        "python -m pytest -q test_public.py",
        "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT",
    ]
    done = sum(message["role"] == "tool" for message in request["messages"])
    step = steps[min(done, len(steps) - 1)]
    call = {"name": "bash", "arguments": json.dumps({"command": step})}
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
    return 0 if all(f"script+{name}" in passed for name in AGENTS) else 1


if __name__ == "__main__":
    sys.exit(main())
