"""Runs at both ends: objects that stay where they are, and are used through stand-ins.

The owner describes an object's class (`shapes`). The other end builds a class to match, a mirror
(`mirrors`). An instance of a mirror is a stand-in, and each use of it is a request (`standins`).
"""
