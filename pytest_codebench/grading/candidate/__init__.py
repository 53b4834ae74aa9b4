"""Runs in the candidate's process, which holds the solution and nothing else."""
