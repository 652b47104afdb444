"""One regression repeated on many samples, to set Monte Carlo averages beside the exact bias and variance."""

import numpy as np

from hmmcore.arrays import Floats, Ints
from hmmcore.lessons.curves import Curve
from hmmcore.lessons.regression import RegressionPath


class Repetition:
    """New noise on the points and models of `path`. Errors are sums over the n points, not means."""

    def __init__(self, path: RegressionPath, truth: Curve, repeats: int = 300, seed: int = 0) -> None:
        self.path, self.sigma, self.signal = path, truth.sigma, truth.predict(path.x)
        self.samples = self.signal + np.random.default_rng([seed, 1]).normal(0, truth.sigma, (repeats, len(path.x)))
        self.residuals = path.spaces.residuals(self.samples)
        self.errors = path.spaces.errors(self.samples, self.signal)
        self.bias = path.spaces.residuals(self.signal)
        """‖f − Π_D f‖², the squared bias."""
        self.variance = truth.sigma**2 * path.spaces.dimensions
        self.risk = self.bias + self.variance
        """E‖Π_D y − f‖². For subsets, it is that of the best subset of each size chosen with f in hand."""
        self.oracle_risk = float(self.risk.min())

    def fits(self, row: int, count: int) -> Floats:
        """One model's fit to each of the first samples."""
        return self.path.spaces.project(self.samples[:count], row)

    def selections(self, constants: Floats, shape: Floats) -> Ints:
        """The row that each constant selects on each sample, as (constants, samples)."""
        return np.array([np.argmin(self.residuals + constant * shape, axis=1) for constant in constants])

    def selected_risk(self, constants: Floats, shape: Floats) -> Floats:
        """E‖f̂ − f‖² for each constant, where the model is selected anew on each sample."""
        return self.errors[np.arange(len(self.errors)), self.selections(constants, shape)].mean(axis=1)

    def penalised_bias(self, constants: Floats, shape: Floats) -> Floats:
        """inf over models of ‖f − Πf‖² + pen: the right-hand side of the oracle inequality."""
        return (self.bias + np.outer(constants, shape)).min(axis=1)
