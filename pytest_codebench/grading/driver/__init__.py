"""Runs a repository's test command in the repository's own interpreter, and reports each test.

This package is copied into the sandbox. It runs on Python 3.6 and later, and it imports nothing
but the standard library and itself. That is why its annotations are strings.

    main.py             reads the request and runs the command
    reporter.py         sends the results, on a channel that is not the command's output
    integrity.py        notices changes to the test runner
    pytest_hooks.py, unittest_hooks.py, sympy_hooks.py    get the results out of each runner
    clock.py, lines.py  move the clock, and record which lines run
    debugger.py         pdb inside the sandbox, which the other runners use too
"""
