"""Spurious maxima: a Gaussian state that clings to a few values which happen to lie close together."""

import numpy as np

from hmmcore.arrays import Floats
from hmmcore.hmm.families import Family, GaussianFamily
from hmmcore.hmm.kernels.families import OWN

FEW_POINTS = 10
"""For each column."""
NARROW = 0.12
WITHIN_SDS = 3.0


def has_spurious_state(family: Family, theta: Floats, posteriors: Floats) -> bool:
    """Whether a state of few points sits inside a larger one, and is in some direction far narrower than it.

    Any sample has such chance clusters, and their likelihood can outweigh a penalty. One that stands apart is real.
    """
    if not isinstance(family, GaussianFamily) or family.rule != OWN:
        return False
    d, masses = family.d, family.problem.counts @ posteriors
    for small in np.flatnonzero(masses < FEW_POINTS * d):
        parameters = theta[-family.n_rows :, : len(masses)].T
        means, covariances = parameters[:, :d], parameters[:, d:].reshape(-1, d, d)
        larger = masses > masses[small]
        precisions, gaps = np.linalg.inv(covariances[larger]), means[larger] - means[small]
        inside = np.einsum("ki,kij,kj->k", gaps, precisions, gaps) < WITHIN_SDS**2
        if (np.linalg.eigvals(precisions[inside] @ covariances[small]).real < NARROW**2).any():
            return True
    return False
