"""Runs in the host: the unconfined process that owns a sandbox, a worker or the controller."""
