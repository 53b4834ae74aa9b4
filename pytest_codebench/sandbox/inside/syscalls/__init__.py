"""Runs in the launcher: the syscall broker, and each kind of call that it answers."""
