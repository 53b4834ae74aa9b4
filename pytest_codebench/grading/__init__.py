"""Run a task's checks on a candidate."""
