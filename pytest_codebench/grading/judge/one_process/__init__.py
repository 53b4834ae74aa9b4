"""Guard a shared check, whose tests run in one process with the candidate. Start at `guard`."""
