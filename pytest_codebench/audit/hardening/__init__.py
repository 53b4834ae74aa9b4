"""`codebench harden`: propose hidden tests that catch the faults which the present ones miss.

`hardener.py` collects suspects, some of them made by `omissions.py`, and chooses among the tests
that `search.py` finds. For a task with no oracle, `guesses.py` makes up the inputs, within what
`preconditions.py` takes to be allowed. `proposals.py` writes the tests.
"""
