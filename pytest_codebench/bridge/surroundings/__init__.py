"""Runs at both ends: keeps process-wide state the same in both. Start at `facets`."""
