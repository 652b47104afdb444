"""The hidden chain alone: its stationary law, its simulation, and its M-step."""

import math

import numpy as np

from hmmcore.arrays import Floats, Ints
from hmmcore.compiled import inner, kernel
from hmmcore.hmm.kernels.recursions import SMALLEST_PROBABILITY

WORTH_A_ROUND = 0.05
"""In nats. After a smaller gain the M-step stops, and the next step of EM carries on from there."""


@kernel
def stationary_law(transition: Floats) -> Floats:
    """π with πQ = π, by Grassmann, Taksar and Heyman's elimination, which subtracts nothing and so never cancels.

    Forbidden transitions count as barely possible, which picks one law if there are several.
    """
    k = len(transition)
    q = np.zeros((k, k))
    for i in range(k):
        for j in range(k):
            q[i, j] = max(transition[i, j], SMALLEST_PROBABILITY)
    for last in range(k - 1, 0, -1):
        leaving = 0.0
        for j in range(last):
            leaving += q[last, j]
        for i in range(last):
            q[i, last] /= leaving
            for j in range(last):
                q[i, j] += q[i, last] * q[last, j]
    law = np.zeros(k)
    law[0] = 1.0
    for j in range(1, k):
        for i in range(j):
            law[j] += law[i] * q[i, j]
    normalise(law)
    return law


@kernel
def through_stationary_law(transition: Floats, law: Floats, gradient: Floats) -> Floats:
    """Z·gradient with Z = (I − Q + 1πᵀ)⁻¹. If f has this gradient in π, then ∂f/∂Q_ij = π_i · result_j."""
    k = len(transition)
    system = np.zeros((k, k + 1))
    for i in range(k):
        system[i, k] = gradient[i]
        for j in range(k):
            system[i, j] = (i == j) - transition[i, j] + law[j]
    for column in range(k):
        pivot = column
        for i in range(column + 1, k):
            if abs(system[i, column]) > abs(system[pivot, column]):
                pivot = i
        for j in range(k + 1):
            system[column, j], system[pivot, j] = system[pivot, j], system[column, j]
        for i in range(k):
            factor = system[i, column] / system[column, column]
            for j in range(column, k + 1 if i != column else 0):
                system[i, j] -= factor * system[column, j]
    solution = np.zeros(k)
    for i in range(k):
        solution[i] = system[i, k] / system[i, i]
    return solution


@inner
def normalise(weights: Floats) -> None:
    """Scale to a law with no zero in it. Weights that are all zero become uniform."""
    mass = 0.0
    for index in range(len(weights)):
        mass += weights[index]
    for index in range(len(weights)):
        weights[index] = max(weights[index] / mass, SMALLEST_PROBABILITY) if mass > 0 else 1 / len(weights)


@kernel
def walk(cumulative: Floats, draws: Floats) -> Ints:
    """A path of the chain, from uniform draws. The last row of `cumulative` is the law of the first state."""
    states = np.empty(len(draws), np.int64)
    state = len(cumulative) - 1
    for t in range(len(draws)):
        following = 0
        for edge in range(cumulative.shape[1] - 1):
            following += draws[t] >= cumulative[state, edge]
        state = states[t] = following
    return states


@inner
def stationary_m_step(counts: Floats, first: Floats, old: Floats, new: Floats) -> None:
    """Raise Σ counts·ln Q + Σ first·ln π(Q), which has no closed form, from the better of `old` and `new`.

    At the maximum Q_ij ∝ counts_ij + Q_ij·(g_ij − any constant of i), where g is the second term's gradient.
    """
    k = len(old)
    value, old_value = _objective(counts, first, new), _objective(counts, first, old)
    if not value >= old_value:
        value = old_value
        _blend(new, old, 1.0, new)
    target, trial, gradient = np.zeros((k, k)), np.zeros((k, k)), np.zeros(k)
    for _ in range(3):
        law = stationary_law(new)
        for i in range(k):
            gradient[i] = first[i] / law[i]
        pull = through_stationary_law(new, law, gradient)
        least = math.inf
        for j in range(k):
            least = min(least, pull[j])
        for i in range(k):
            for j in range(k):
                target[i, j] = counts[i, j] + new[i, j] * law[i] * (pull[j] - least)
            normalise(target[i])
        before = value
        for share in (1.0, 0.3, 0.1):
            _blend(new, target, share, trial)
            reached = _objective(counts, first, trial)
            if reached > value:
                value = reached
                _blend(new, trial, 1.0, new)
                break
        if value < before + WORTH_A_ROUND:
            break


@inner
def _objective(counts: Floats, first: Floats, transition: Floats) -> float:
    law = stationary_law(transition)
    value = 0.0
    for i in range(len(law)):
        value += first[i] * math.log(law[i])
        for j in range(len(law)):
            value += counts[i, j] * math.log(transition[i, j])
    return value


@inner
def _blend(a: Floats, b: Floats, share: float, out: Floats) -> None:
    for i in range(len(a)):
        for j in range(len(a)):
            out[i, j] = (1 - share) * a[i, j] + share * b[i, j]
