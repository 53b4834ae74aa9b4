"""The judge of checks that are run as cases. It uses no pytest, and never meets the candidate.

The worker passes it each result that is not already known to be right. Reading a hostile pickle, or
running a task's checker on one, may take any time or memory, so neither is done in the worker.
"""
