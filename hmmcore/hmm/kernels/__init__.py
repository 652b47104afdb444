"""Compiled loops. They see only arrays, and trust their callers."""
