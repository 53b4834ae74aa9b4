"""Runs at both ends: turns values into messages and back. Start at `codec`."""
