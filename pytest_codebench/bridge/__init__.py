"""Lets tests in one process, the judge, use a program in another, the candidate.

Plain data crosses by value, and anything else as a stand-in. Both ends run the same code, with
different rules: the candidate's allow everything, and the judge's, in `judge/`, decide what the
candidate may see and do. Start at `peer`. `docs/bridge.md` follows a call message by message.
"""
