"""Compiled loops. They take and return arrays, and check nothing.

`codes` is always the int16 symbols with a gap (−1) before each sequence, so a walk into the past stops by itself.
"""
