"""Calls between two processes that do not trust each other alike.

Plain data crosses by value, and anything else as a stand-in. Both ends run the same code; the
judge's end has a `guard.Guard`, which decides what the candidate may see and do.
"""
