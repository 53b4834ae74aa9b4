"""Runs in the judge: the rules that keep a candidate from forging a pass. Start at `guard`."""
