"""The runner for checks whose inputs are known beforehand: they go out, and plain data comes back.

- `check` is the form in which it runs one. `rows` makes that of a case file, and `assertions` of a
  pytest file that only asserts things about calls on literals.
- `runner` has the two steps, and `recognised` falls back on pytest for the second kind of file.
- `trial` takes one program through the steps, and `messages` says what went wrong.
- `execution` holds the sandbox's processes: `candidate/lean.py`, and `judge/cases/`.
"""
