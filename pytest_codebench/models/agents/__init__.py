"""Coding agents: a command, run confined in a workspace that holds only what a model may see.

An agent is a provider, so turns, repair and the store work for it as they do for a chat model.
All of these files run in the controller. `sandbox/host/agent.py` starts and confines the command.

    settings.py      the agent's table and options
    presets.py       the commands of the agents that need no table
    command.py       its command line: the placeholders, and the files that it names
    program.py       what its program needs to run
    writer.py        what it is told
    history.py       its work on earlier tasks, in the variants that show that
    provider.py      one turn, from top to bottom
    starting.py      its process: the variables, the hosts and what it may read
    endings.py       how a turn ended, and whose fault that was
    workspace.py     the files that it is given, and the answer that is taken from them
    left_out.py      the new files that are no part of an answer
    environment.py   the task's Python, and what it may read of any other
    releases.py      finds other releases of the task's repository, to hide them
    gateway.py       the server through which it asks its model, without ever holding the key
    relay.py         one request through the gateway
    requests.py      the messages in a request
    hosted_tools.py  the requests that would have the provider look something up
    steps.py         the record of a turn's requests
    caps.py          the limits on a turn's steps, tokens and cost
    variables.py     finds the variables that a command line sets
    masking.py       keeps their values out of transcripts, reports and the store
"""
