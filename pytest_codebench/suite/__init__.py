"""Tasks, the suites that hold them, and importers."""
