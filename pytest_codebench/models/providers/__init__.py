"""The ways of getting a reply from a model. All of them run in the controller.

`provider.py` is the contract. `openai.py`, `anthropic.py`, `hf.py` and `plugin.py` each meet it.
The first two build on `api.py`, which sends a request and then uses:

    wire.py         the JSON documents in a response's body
    responses.py    the reply that those documents add up to
    formats.py      where each API puts the answer, the reasoning and the tool calls
    content.py      those three, as they are gathered
    meaning.py      which parts are the answer, and how it ended; saved responses use it too
    usage.py        how many tokens it took
    rejections.py   what an error means
    parameters.py   what to send instead, when a parameter is refused
    cut_prompts.py  whether the server dropped part of the prompt
    stopping.py     where a base model's reply ends; `hf.py` uses it too
"""
