"""Where a run's answers come from: stored samples, chat models and coding agents.

All of this runs in the controller. A run opens its models once, before any work starts:

    options.py    what the command line says, and the variants of a model that follow from it
    sources.py    what each `[NAME=]SOURCE` means
    settings.py   a model's table in `pyproject.toml`
    loading.py    checks all of that, and makes one `Model` for each source and variant
    model.py      the `Model` protocol, which is all that the run sees from then on

The run then calls `Model.start` for each task and sample. What follows depends on the source:

    stored/       a file, a folder or the task's own programs: the sample is looked up and graded
    chat/         a model that is asked now: messages are sent, and each reply is graded
    providers/    how chat/ gets one reply from OpenAI, Anthropic, transformers or a plugin
    agents/       one more provider, whose reply is what a command changed in a workspace
"""
