"""Datasets, the files they come from, and the bundled examples."""

from hmmcore.data.datasets import Series, Symbols

__all__ = ["Series", "Symbols"]
