"""A runner is the one place that knows how a kind of check runs.

`interface` says what a runner does, and `choice` which runner a check gets.
"""
