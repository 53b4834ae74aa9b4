"""Run untrusted code in confined processes. `docs/sandbox.md` explains how.

`host/` runs in the process that owns a sandbox, and `inside/` in the sandbox's own processes.
Neither imports the other. The files beside them are imported by both, so they never log, and they
import little: whatever a fork server has loaded makes each fork slower.
"""
