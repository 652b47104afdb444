"""A size for each state, by the Goldenshluger–Lepski rule of Lehéricy's "State-by-state minimax adaptive estimation"."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from hmmcore.arrays import Floats
from hmmcore.densities.emissions import UnitDensity
from hmmcore.densities.estimates import Estimate
from hmmcore.densities.sample import UnitSample
from hmmcore.densities.truth import Quadrature
from hmmcore.hmm.kernels.chains import stationary_law
from hmmcore.hmm.model import HMM


def state_by_state(sample: UnitSample, estimates: Sequence[Estimate], chosen: Estimate, constant: float) -> HMM:
    """The chain of `chosen`, with each state's density from the size of `estimates` that suits it."""
    grid = Quadrature(sample)
    curves = [fit.space.evaluate(fit.coefficients, grid.points) for fit in estimates]
    reference = curves[estimates.index(chosen)]
    matches = [linear_sum_assignment(grid.distances(reference, curve))[1] for curve in curves]
    counts = np.array([fit.space.count for fit in estimates])
    densities = []
    for state, share in enumerate(stationary_law(chosen.transition)):
        own = np.array([curve[match[state]] for curve, match in zip(curves, matches)])
        best = _lepski(grid.distances(own, own), np.sqrt(counts / (sample.n * share)), constant)
        densities.append(UnitDensity(estimates[best].space, estimates[best].coefficients[matches[best][state]]))
    return chosen.model(sample.scales, densities)


def _lepski(distances: Floats, noise: Floats, constant: float) -> int:
    """argmin A(M) + 2σ(M), where A(M) = max over M′ of ‖f̂_M′ − f̂_min(M, M′)‖ − σ(M′) stands in for the bias."""
    sigma = constant * noise
    return int(np.argmin((np.triu(distances) - sigma).max(axis=1) + 2 * sigma))
