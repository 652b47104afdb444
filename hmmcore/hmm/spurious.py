"""Spurious maxima: a Gaussian state that clings to a few values which repeat, or happen to lie close together."""

import numpy as np

from hmmcore.arrays import Floats
from hmmcore.hmm.families import Family, GaussianFamily
from hmmcore.hmm.kernels.families import KNOWN, OWN

FEW_POINTS = 10
"""For each column."""
NARROW = 0.12
WITHIN_SDS = 3.0
SPIKE_SHARE = 0.75
"""A state with this much of its weight on one repeated value is a spike."""


def is_spurious(family: Family, k: int, theta: Floats, posteriors: Floats) -> bool:
    """This runs after every few steps of every start, so the states' masses first rule out what they can."""
    if not isinstance(family, GaussianFamily) or family.rule == KNOWN:
        return False
    masses = (family.problem.counts @ posteriors)[:k]
    lightest = min(masses.tolist())
    if family.most_repeats > max(2, SPIKE_SHARE * lightest) and _has_spike(family, masses, posteriors):
        return True
    return family.rule == OWN and lightest < FEW_POINTS * family.d and _has_chance_cluster(family, masses, theta)


def _has_spike(family: GaussianFamily, masses: Floats, posteriors: Floats) -> bool:
    steps, firsts = family.ties()
    spiked = (
        2.5 < mass < family.most_repeats / SPIKE_SHARE
        and np.add.reduceat(posteriors[steps, state], firsts).max(initial=0) > SPIKE_SHARE * mass
        for state, mass in enumerate(masses.tolist())
    )
    return any(spiked) if family.rule == OWN else all(spiked)


def _has_chance_cluster(family: GaussianFamily, masses: Floats, theta: Floats) -> bool:
    """Whether a state of few points sits inside a larger one, and is in some direction far narrower than it.

    Any sample has such chance clusters, and their likelihood can outweigh a penalty. One that stands apart is real.
    """
    d = family.d
    if d == 1:  # in plain numbers, which takes a twentieth of the time
        states = list(zip(masses.tolist(), *theta[-2:].tolist()))
        return any(
            mass < host_mass and variance < NARROW**2 * host and (mean - centre) ** 2 < WITHIN_SDS**2 * host
            for mass, mean, variance in states
            if mass < FEW_POINTS
            for host_mass, centre, host in states
        )
    for small in np.flatnonzero(masses < FEW_POINTS * d):
        parameters = theta[-family.n_rows :, : len(masses)].T
        means, covariances = parameters[:, :d], parameters[:, d:].reshape(-1, d, d)
        larger = masses > masses[small]
        precisions, gaps = np.linalg.inv(covariances[larger]), means[larger] - means[small]
        inside = np.einsum("ki,kij,kj->k", gaps, precisions, gaps) < WITHIN_SDS**2
        if (np.linalg.eigvals(precisions[inside] @ covariances[small]).real < NARROW**2).any():
            return True
    return False
