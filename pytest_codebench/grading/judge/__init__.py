"""The judge: a sandboxed process that runs one check's tests with real pytest.

- `main` is the fork server, and shows what a judge does with a request from `protocol`.
- `imports` makes the candidate importable: across the bridge, or into this process.
- `warm` runs a test file in a pytest that is already configured, and `cold` starts a new pytest.
- `recorder` runs each test and sends its result, with a message from `failures`.
- `cases/` is the judge of the other runner, and has no use for any of this.
- `one_process/` guards a check whose tests share this process with the candidate.

Nothing here may log: a judge's log records and its output belong to the tests.
"""
