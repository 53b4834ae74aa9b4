"""The runner for checks that are pytest files. All of it runs in the worker.

`runner` has the two steps. `layout` chooses the files that a check's judge is given, and `needs`
reads from them whether the check can run split. `execution` runs a judge and a candidate once, and
`verdicts` turns what the judge reported into a pass or a failure.
"""
