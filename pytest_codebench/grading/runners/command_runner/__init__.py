"""Run a repository's own test command, in the environment that its task describes.

    runner.py        the `Runner`: holds a candidate to the calibration
    calibrating.py   which tests count, found from runs with and without the reference
    listed.py        match the tests that `task.toml` lists to those that ran
    controls.py      the tests that are planted among the real ones, and must fail
    layout.py        the test files of a check, and its command line
    messages.py      a failure's traceback, made readable
    execution.py     one run in the sandbox
    starter.py       the sandbox's side: becomes the environment's interpreter

`grading/driver/` is what runs in that interpreter.
"""
