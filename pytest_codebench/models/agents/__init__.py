"""Coding agents: a command, run confined in a workspace that holds only what a model may see."""
