"""Measure a suite as an instrument, and mend it. A task's code runs only in the sandbox.

Each command starts in one place: `codebench audit` in `auditor.py`, `codebench harden` in
`hardening/hardener.py`, and `codebench probe` in `probe.py`. All that differs between a task that
takes a program and one that takes a patch is in `references.py`.
"""
