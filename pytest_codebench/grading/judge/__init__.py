"""Runs in the judge's process: real pytest, with one of a task's test files."""
