"""Checks that read a program and do not run it: scanners, quality and signs of gaming.

They parse hostile text, so the built-in ones run in a sandboxed process under limits (`inspector`),
and a project's own scanners run as commands under limits (`sarif`).
"""
