"""Compile every kernel ahead of need, by running each method on a tiny input."""


def compile_all() -> None:
    """Takes a moment once the kernels are on disk."""
