"""The engine, which every front door calls.

`engine.Engine` grades answers: it owns the store, the calibrations and the workers.
`benchmark.Benchmark` is a whole run on top of it: it plans attempts, asks the models for answers,
and makes the report.
"""
