"""Runs in the sandbox. Each file is shipped with a task as text, and cannot import this package."""
