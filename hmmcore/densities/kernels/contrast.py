"""The contrast γ = ‖g‖² − 2⟨g, T⟩ of an HMM's law of triples, its exact gradient, and its minimisation in a box.

A point has a row for each state: its emission coefficients, then its transition weights. Both are rescaled to unit
mass inside, so the only constraints left are bounds.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmcore.arrays import Floats
from hmmcore.compiled import inner, kernel
from hmmcore.hmm.kernels.chains import stationary_law, through_stationary_law

MEMORY = 12
PATIENCE = 4


class Target(NamedTuple):
    """The moments T as M × M² matrices, whose rows go by the first and by the middle observation."""

    by_first: Floats
    by_middle: Floats
    gram: Floats
    masses: Floats


@kernel
def contrast(target: Target, point: Floats, gradient: Floats) -> float:
    """g = Σ_k first_k ⊗ middle_k ⊗ last_k, a sum over the middle state."""
    k, size = len(point), len(target.masses)
    middle, transition, totals = np.empty((k, size)), np.empty((k, k)), np.zeros((k, 2))
    for i in range(k):
        for a in range(size):
            totals[i, 0] += point[i, a] * target.masses[a]
        for j in range(k):
            totals[i, 1] += point[i, size + j]
        for a in range(size):
            middle[i, a] = point[i, a] / totals[i, 0]
        for j in range(k):
            transition[i, j] = point[i, size + j] / totals[i, 1]
    law, arrivals = stationary_law(transition), np.empty((k, k))
    for i in range(k):
        for j in range(k):
            arrivals[j, i] = law[i] * transition[i, j]
    first, last = _product(arrivals, middle), _product(transition, middle)
    value, pulls = _factor_gradients(target, first, middle, last)

    to_transition, to_law = np.empty((k, k)), np.zeros(k)
    for i in range(k):
        for j in range(k):
            to_arrival = _dot(pulls[0, j], middle[i])
            to_transition[i, j] = law[i] * to_arrival + _dot(pulls[2, i], middle[j])
            to_law[i] += transition[i, j] * to_arrival
            for a in range(size):
                pulls[1, i, a] += arrivals[j, i] * pulls[0, j, a] + transition[j, i] * pulls[2, j, a]
    through_law = through_stationary_law(transition, law, to_law)
    for i in range(k):
        for j in range(k):
            to_transition[i, j] += law[i] * through_law[j]
        along_emission, along_row = _dot(pulls[1, i], middle[i]), _dot(to_transition[i], transition[i])
        for a in range(size):
            gradient[i, a] = (pulls[1, i, a] - along_emission * target.masses[a]) / totals[i, 0]
        for j in range(k):
            gradient[i, size + j] = (to_transition[i, j] - along_row) / totals[i, 1]
    return value


@inner
def _factor_gradients(target: Target, first: Floats, middle: Floats, last: Floats) -> tuple[float, Floats]:
    """γ, and its gradients in the three factors as if they were free."""
    k, size = middle.shape
    pulls = np.zeros((3, k, size))
    given_first, given_middle = _product(first, target.by_first), _product(middle, target.by_middle)
    value = 0.0
    for i in range(k):
        for a in range(size):
            to_first = to_middle = 0.0
            for c in range(size):
                to_first += given_middle[i, a * size + c] * last[i, c]
                to_middle += given_first[i, a * size + c] * last[i, c]
                pulls[2, i, c] -= 2 * given_first[i, a * size + c] * middle[i, a]
            pulls[0, i, a], pulls[1, i, a] = -2 * to_first, -2 * to_middle
        value += _dot(pulls[0, i], first[i])
    seen = _product(first, target.gram), _product(middle, target.gram), _product(last, target.gram)
    for i in range(k):
        for j in range(k):
            x, y, z = _dot(first[i], seen[0][j]), _dot(middle[i], seen[1][j]), _dot(last[i], seen[2][j])
            value += x * y * z
            for a in range(size):
                pulls[0, i, a] += 2 * y * z * seen[0][j, a]
                pulls[1, i, a] += 2 * x * z * seen[1][j, a]
                pulls[2, i, a] += 2 * x * y * seen[2][j, a]
    return value, pulls


@kernel
def descend(
    target: Target, point: Floats, lower: Floats, upper: Floats, steps: int, tolerance: float
) -> tuple[float, bool]:
    """Projected L-BFGS, in place. Return the contrast, and whether several steps in a row gained under `tolerance`."""
    n, shape = point.size, point.shape
    x, low, high = point.reshape(n), lower.reshape(n), upper.reshape(n)
    slope, trial, trial_slope, direction, free = np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n)
    moves, changes = np.zeros((MEMORY, n)), np.zeros((MEMORY, n))
    value = contrast(target, point, slope.reshape(shape))
    stored, idle = len(moves) - MEMORY, 0  # not a literal 0, for which numba would compile the callee twice
    for _ in range(steps):
        for i in range(n):
            free[i] = not ((x[i] <= low[i] and slope[i] >= 0) or (x[i] >= high[i] and slope[i] <= 0))
            direction[i] = -slope[i] * free[i]
        _apply_inverse_hessian(moves, changes, stored, direction)
        length, reached = 1.0, math.inf
        while length > 1e-7 and not reached <= value:
            promised = 0.0
            for i in range(n):
                trial[i] = min(max(x[i] + length * direction[i] * free[i], low[i]), high[i])
                promised += slope[i] * (trial[i] - x[i])
            reached = contrast(target, trial.reshape(shape), trial_slope.reshape(shape))
            if not reached <= value + 1e-4 * min(promised, 0.0):
                length, reached = 0.3 * length, math.inf
        if not reached <= value:
            if stored == 0:
                return value, True
            stored = 0
            continue
        slot = stored % MEMORY
        for i in range(n):
            moves[slot, i], changes[slot, i] = trial[i] - x[i], (trial_slope[i] - slope[i]) * free[i]
            x[i], slope[i] = trial[i], trial_slope[i]
        stored = stored + 1 if _dot(moves[slot], changes[slot]) > 1e-300 else 0
        idle = idle + 1 if value - reached < tolerance else 0
        value = reached
        if idle == PATIENCE:
            return value, True
    return value, False


@inner
def _apply_inverse_hessian(moves: Floats, changes: Floats, stored: int, direction: Floats) -> None:
    """Nocedal's two loops, over a ring of the latest moves and the changes of gradient that they caused."""
    shares, curvatures, scale = np.zeros(MEMORY), np.zeros(MEMORY), 0.02
    oldest = max(stored - MEMORY, 0)
    for age in range(stored - 1, oldest - 1, -1):
        slot = age % MEMORY
        curvatures[slot] = _dot(moves[slot], changes[slot])
        shares[slot] = _dot(moves[slot], direction) / curvatures[slot]
        for i in range(len(direction)):
            direction[i] -= shares[slot] * changes[slot, i]
        if age == stored - 1:
            scale = curvatures[slot] / _dot(changes[slot], changes[slot])
    for i in range(len(direction)):
        direction[i] *= scale
    for age in range(oldest, stored):
        slot = age % MEMORY
        share = shares[slot] - _dot(changes[slot], direction) / curvatures[slot]
        for i in range(len(direction)):
            direction[i] += share * moves[slot, i]


@inner
def _product(weights: Floats, rows: Floats) -> Floats:
    """weights @ rows. With so few states this beats BLAS, and it never depends on the number of threads."""
    out = np.zeros((len(weights), rows.shape[1]))
    whole = len(rows) - len(rows) % 4
    for a in range(0, whole, 4):
        for i in range(len(weights)):
            w, x, y, z = weights[i, a], weights[i, a + 1], weights[i, a + 2], weights[i, a + 3]
            for c in range(rows.shape[1]):
                out[i, c] += w * rows[a, c] + x * rows[a + 1, c] + y * rows[a + 2, c] + z * rows[a + 3, c]
    for a in range(whole, len(rows)):
        for i in range(len(weights)):
            w = weights[i, a]
            for c in range(rows.shape[1]):
                out[i, c] += w * rows[a, c]
    return out


@inner
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
