"""Measure a suite as an instrument, and mend it. A task's code runs only in the grading pool."""
