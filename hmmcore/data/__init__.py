"""Datasets, the files they come from, and the bundled examples."""

from hmmcore.data.datasets import Series, Symbols
from hmmcore.data.examples import EXAMPLES, load_example

__all__ = ["EXAMPLES", "Series", "Symbols", "load_example"]
