"""A size for each state, by the Goldenshluger–Lepski rule of Lehéricy's "State-by-state minimax adaptive estimation"."""

from collections.abc import Sequence

import numpy as np

from hmmcore.arrays import Floats
from hmmcore.densities.emissions import UnitDensity
from hmmcore.densities.estimates import Estimate
from hmmcore.densities.truth import Quadrature, closest_pairs
from hmmcore.hmm.kernels.chains import stationary_law
from hmmcore.hmm.model import HMM

NOISE = 1.3
"""σ(M) = NOISE·√(M / visits) bounds the estimation error of one state. Seen directly, it would be about √(M / visits)."""


def state_by_state(grid: Quadrature, estimates: Sequence[Estimate], chosen: Estimate, strictness: float) -> HMM:
    """The chain of `chosen`, with each state's density from the size of `estimates` that suits it."""
    sample = grid.sample
    curves = [fit.space.evaluate(fit.coefficients, grid.points) for fit in estimates]
    reference = curves[estimates.index(chosen)]
    matches = [closest_pairs(grid.distances(reference, curve))[1] for curve in curves]
    counts = np.array([fit.space.count for fit in estimates])
    densities = []
    for state, share in enumerate(stationary_law(chosen.transition)):
        own = np.array([curve[match[state]] for curve, match in zip(curves, matches)])
        best = _lepski(grid.distances(own, own), strictness * NOISE * np.sqrt(counts / (sample.n * share)))
        densities.append(UnitDensity(estimates[best].space, estimates[best].coefficients[matches[best][state]]))
    return chosen.model(sample.scales, densities)


def _lepski(distances: Floats, sigma: Floats) -> int:
    """argmin A(M) + 2σ(M), where A(M) = max over M′ of ‖f̂_M′ − f̂_min(M, M′)‖ − σ(M′) stands in for the bias."""
    return int(np.argmin((np.triu(distances) - sigma).max(axis=1) + 2 * sigma))
