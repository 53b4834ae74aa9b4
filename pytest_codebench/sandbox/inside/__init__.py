"""Runs in the sandbox's own processes: the launcher, the fork servers and their children."""
