"""An agent that solves `clamp` and `shop`. What it prints differs on every turn."""

import json
import os
import sys
import urllib.request
import uuid
from pathlib import Path

CLAMP = """\
def clamp(values, low, high):
    if low > high:
        raise ValueError
    return [sorted([low, value, high])[1] for value in values]
"""
CART = "def total(prices, discount=0):\n    return sum(prices, -discount)\n"

print("turn", uuid.uuid4())
if len(sys.argv) > 2:
    prompt_file, model, base_url = sys.argv[1:]
    body = {"model": model, "messages": [{"role": "user", "content": Path(prompt_file).read_text()}]}
    key = os.environ.get("OPENAI_API_KEY") or os.environ["ANTHROPIC_API_KEY"]
    route = "/chat/completions" if "OPENAI_API_KEY" in os.environ else "/v1/messages"
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    request = urllib.request.Request(base_url + route, json.dumps(body).encode(), headers)
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).read()

if Path("shop").is_dir():
    Path("shop/cart.py").write_text(CART)
else:
    Path("solution.py").write_text(CLAMP)
