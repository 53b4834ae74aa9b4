"""Confined processes. `cell` is the side outside; `launcher` and `server` are the side within."""
