"""Coding agents: a command, run confined in a workspace that holds only what a model may see.

An agent is a provider, so turns, repair and the store work for it as they do for a chat model.
All of these files run in the controller. `sandbox/host/agent.py` starts and confines the command.

    settings.py    the agent's table and options
    command.py     its command line: the placeholders, and the files that it needs to read
    provider.py    one turn, from top to bottom
    workspace.py   the files that the agent is given, and the answer that is taken from them
    gateway.py     the server through which it asks its model, without ever holding the key
    variables.py   finds the variables that a command line sets
    masking.py     keeps their values out of transcripts, reports and the store
"""
