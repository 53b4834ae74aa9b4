"""The packages and checkouts that a task's code runs with."""
