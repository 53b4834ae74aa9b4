"""Models that are asked during a run. One attempt passes through these files in order:

model.py          `LiveModel` gives the attempt a thread
scripts.py        the messages to send, from a template (prompts.py) and `turns.toml` (turns.py)
conversation.py   sends them one by one, has each answer graded, and asks for repairs
client.py         gets one reply, from the store or else from the provider
meter.py          counts tokens and cost, and holds the run to its caps
"""
