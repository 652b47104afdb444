"""Nonparametric HMMs written out in full: whole tensors, plain loops, and SciPy's optimiser."""

import numpy as np
from scipy import optimize


def stationary(transition):
    return np.linalg.matrix_power(np.asarray(transition), 4096)[0]


def orthonormal(basis, size, points):
    """(size, len(points)): the papers' histogram or cosine functions."""
    if basis == "histogram":
        return np.sqrt(size) * np.array([np.minimum(np.floor(points * size), size - 1) == a for a in range(size)])
    return np.array([np.cos(np.pi * a * points) * (np.sqrt(2) if a else 1) for a in range(size)])


def triple_moments(basis, size, sequences):
    """The mean of φ ⊗ φ ⊗ φ over every three observed values in a row."""
    triples = [s[t : t + 3] for s in sequences for t in range(len(s) - 2) if not np.isnan(s[t : t + 3]).any()]
    first, middle, last = (orthonormal(basis, size, column) for column in np.transpose(triples))
    return np.einsum("as,bs,cs->abc", first, middle, last) / len(triples)


def triple_law(transition, emissions):
    """A sum over all three hidden states. `emissions` has a row of coefficients, or of values, for each."""
    return np.einsum(
        "i,ij,jk,ia,jb,kc->abc", stationary(transition), transition, transition, *[emissions] * 3, optimize=True
    )


def contrast(transition, coefficients, moments):
    law = triple_law(transition, coefficients)
    return np.sum(law**2) - 2 * np.sum(law * moments)


def least_contrast(basis, moments, starts=6):
    """The minimum over two-state HMMs, by finite differences from random starts."""
    size, rng = len(moments), np.random.default_rng(0)

    def value(point):
        transition = np.array([[1 - point[0], point[0]], [point[1], 1 - point[1]]])
        rows = point[2:].reshape(2, size)
        rows = np.c_[np.ones(2), rows[:, 1:]] if basis == "cosine" else np.sqrt(size) * rows / rows.sum(axis=1)[:, None]
        return contrast(transition, rows, moments)

    bounds = [(0.01, 0.99)] * 2 + [(-1.4, 1.4) if basis == "cosine" else (1e-9, 5)] * (2 * size)
    return min(optimize.minimize(value, rng.uniform(0.1, 0.6, len(bounds)), bounds=bounds).fun for _ in range(starts))


def log_likelihood(transition, densities):
    """`densities` is (K, n). The chain starts from its stationary law."""
    law, total = stationary(transition), 0.0
    for column in densities.T:
        joint = law * column
        total += np.log(joint.sum())
        law = joint / joint.sum() @ transition
    return total
