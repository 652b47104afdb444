"""Estimates by linear algebra alone, after De Castro, Gassiat and Le Corff, and Lehéricy's spectral rank."""

from typing import NamedTuple

import numpy as np

from hmmcore.arrays import Floats
from hmmcore.densities.bases import Cosines, Space, nearest_law
from hmmcore.densities.estimates import Estimate
from hmmcore.densities.moments import blocks
from hmmcore.densities.sample import UnitSample
from hmmcore.errors import DataError
from hmmcore.work import stage

ROTATIONS = 20
RANK_MARGIN = 1.5
RANK_SIZES = {1: 40, 2: 6}


class SpectralRank(NamedTuple):
    """`n_states` leading singular values of the moments of pairs stand above their `thresholds`."""

    n_states: int
    singular_values: Floats
    thresholds: Floats


def spectral_estimate(space: Space, moments: Floats, k: int, rng: np.random.Generator) -> Estimate:
    """Diagonalise together the matrices (UᵀP₁₃U)⁻¹·UᵀT[:, b, :]U, whose eigenvalues are the emissions' coefficients."""
    whitening = np.linalg.inv(np.linalg.cholesky(space.gram))
    one = np.linalg.solve(space.gram, space.masses)
    pairs, skips = moments @ one, one @ moments
    u = whitening.T @ np.linalg.svd(whitening @ skips @ whitening.T)[2][:k].T
    slices = np.einsum("ai,abj,bm->mij", u, moments @ u, u, optimize=["einsum_path", (0, 1), (0, 1)])
    reduced = _joint_eigenvalues(np.linalg.pinv(u.T @ skips @ u) @ slices, rng)
    inverse = np.linalg.pinv(reduced)
    law = nearest_law((inverse @ u.T @ pairs @ one)[None], np.ones(k))[0][0]
    joint = inverse @ u.T @ pairs @ u @ inverse.T
    transition = nearest_law(joint / np.maximum(law, 1e-3)[:, None], np.ones(k))[0] + 1e-6
    coefficients = (u @ reduced).T
    if space.signed:
        laws = space.masses > 0
        coefficients[:, laws] = nearest_law(coefficients[:, laws], space.masses[laws])[0]
    else:
        coefficients = nearest_law(coefficients, space.masses)[0]
    return Estimate(space, transition / transition.sum(axis=1, keepdims=True), coefficients)


def spectral_rank(sample: UnitSample) -> SpectralRank:
    """Count the singular values above 1.5 times the straight line through all but the five largest.

    That line describes the noise only if the values are spread evenly. So they are replaced by their ranks and the
    cosines are whitened, which leaves the number of states as it is.
    """
    firsts, columns = sample.runs(2), sample.points.shape[1]
    if not len(firsts):
        raise DataError("The spectral rank needs observations that follow one another.")
    space = Space([Cosines(RANK_SIZES[columns], ())] * columns)
    untied = sample.points + (sample.points > 1) * 1e-9 * np.random.default_rng(sample.seed).random(sample.points.shape)
    even = (untied.argsort(axis=0).argsort(axis=0) + 0.5) / sample.n
    gram, pairs = np.zeros((2, space.count, space.count))
    for points, piece in blocks(even, firsts, 1 << 14, stage(None)):
        values = space.matrix(points)
        gram += values[piece].T @ values[piece]
        pairs += values[piece].T @ values[piece + 1]
    whitening = np.linalg.inv(np.linalg.cholesky(gram + 0.01 * len(firsts) * np.eye(space.count)))
    singular_values, ranks = np.linalg.svd(whitening @ pairs @ whitening.T, compute_uv=False), np.arange(space.count)
    thresholds = RANK_MARGIN * np.polyval(np.polyfit(ranks[5:], singular_values[5:], 1), ranks)
    return SpectralRank(max(int(np.argmin(singular_values > thresholds)), 1), singular_values, thresholds)


def _joint_eigenvalues(matrices: Floats, rng: np.random.Generator) -> Floats:
    """[m, state]: an eigenvalue of matrix m. Of several random mixes, the one that parts the states best decides."""
    k = len(matrices)
    rotations = np.linalg.qr(rng.standard_normal((ROTATIONS, k, k)))[0]
    mixes = np.einsum("rmn,mij->rnij", rotations, matrices)
    vectors = np.linalg.eig(mixes[:, 0])[1]
    # A complex pair spans a real plane, which its real and imaginary parts describe.
    vectors = vectors.real + vectors.imag
    values = np.einsum("rsi,rnij,rjs->rns", np.linalg.pinv(vectors), mixes, vectors)
    gaps = np.diff(np.sort(values, axis=2), axis=2).min(axis=(1, 2), initial=np.inf)
    best = np.argmax(gaps)
    return rotations[best] @ values[best]
