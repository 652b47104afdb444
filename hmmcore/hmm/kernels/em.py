"""EM for every emission family, accelerated by Varadhan and Roland's squared extrapolation.

All parameters are one matrix `theta` with a column for each state, padded to a width w:
row 0 is the first state's law, the next w rows are the transition matrix, and the rest belong to the emissions.
"""

import math
from typing import NamedTuple

import numpy as np

from hmmcore.arrays import Floats, Ints
from hmmcore.compiled import kernel
from hmmcore.hmm.kernels import families
from hmmcore.hmm.kernels.chains import normalise, stationary_law, stationary_m_step
from hmmcore.hmm.kernels.families import GAUSSIAN, MIXTURE, POISSON
from hmmcore.hmm.kernels.recursions import SMALLEST_PROBABILITY, backward, exponentiate, forward
from hmmcore.hmm.kernels.vectors import Lanes

FREE, STATIONARY, INDEPENDENT = range(3)
CLIMBING, CONVERGED, COLLAPSED = range(3)


class Problem(NamedTuple):
    """The data as `families` describes them. `counts` is how often each row of `values` occurs."""

    family: int
    chain: int
    variance_rule: int
    spread_floor: float
    codes: Ints
    bounds: Ints
    values: Floats
    counts: Floats
    columns: Ints
    heights: Floats


class Workspace(NamedTuple):
    table: Floats
    posteriors: Floats
    scales: Floats
    weights: Floats


@kernel
def climb(
    problem: Problem, k: int, theta: Floats, work: Workspace, steps: int, tolerance: float, reach: float
) -> tuple[float, int, int, float]:
    """Improve `theta` in place for about `steps` EM steps; with no tolerance, for exactly that many plain ones.

    Return its log-likelihood, the steps taken, the status, and the longest extrapolation to try next.
    """
    once, twice, leap, landed = (
        np.zeros(theta.shape),
        np.zeros(theta.shape),
        np.zeros(theta.shape),
        np.zeros(theta.shape),
    )
    value, sound = em_step(problem, k, theta, work, once)
    taken = 0
    while sound and taken < steps:
        next_value, sound = em_step(problem, k, once, work, twice)
        taken += 1
        if tolerance > 0 and not next_value > value:
            return value, taken, CONVERGED, reach
        length = _extrapolate(problem, k, theta, once, twice, reach, leap) if sound and tolerance > 0 else 1.0
        _copy(once, theta)
        _copy(twice, once)
        gained = length == 1.0
        if length > 1 and taken + 2 <= steps:
            taken += 2
            if em_step(problem, k, leap, work, landed)[1]:
                landed_value, landed_sound = em_step(problem, k, landed, work, twice)
                gained = landed_sound and landed_value >= next_value
                if gained:
                    next_value = landed_value
                    _copy(landed, theta)
                    _copy(twice, once)
            reach = (4 * reach if length == reach else reach) if gained else max(2.0, length / 3)
        value, gain = next_value, next_value - value
        if sound and gained and gain < tolerance and tolerance > 0:
            return value, taken, CONVERGED, reach
    return value, taken, CLIMBING if sound else COLLAPSED, reach


@kernel
def em_step(problem: Problem, k: int, theta: Floats, work: Workspace, new: Floats) -> tuple[float, bool]:
    """Return the log-likelihood of `theta`, and whether its update `new` is free of collapsed states."""
    width = theta.shape[1]
    pairs, moments = np.zeros((width, width)), np.zeros((len(theta) - width, width))
    if width == 2:
        value = _expect((0, 0), problem, k, theta, work, pairs, moments, new)
    elif width == 4:
        value = _expect((0, 0, 0, 0), problem, k, theta, work, pairs, moments, new)
    elif width == 6:
        value = _expect((0, 0, 0, 0, 0, 0), problem, k, theta, work, pairs, moments, new)
    elif width == 8:
        value = _expect((0, 0, 0, 0, 0, 0, 0, 0), problem, k, theta, work, pairs, moments, new)
    else:
        value = _expect(_TWENTY, problem, k, theta, work, pairs, moments, new)
    _update_chain(problem, k, theta, work.posteriors, pairs, new)
    old_emissions, emissions = theta[1 + width :], new[1 + width :]
    sound = math.isfinite(value)
    if problem.family == POISSON:
        families.poisson_m_step(k, problem.values, work.weights, emissions)
    elif problem.family == GAUSSIAN:
        d = problem.values.shape[1]
        if d > 1:
            families.joint_normal_moments(k, old_emissions, problem.values, work.posteriors, moments)
        rule, floor = problem.variance_rule, problem.spread_floor
        sound &= families.normal_m_step(k, d, rule, floor, moments, old_emissions, emissions)
    return value, sound


_TWENTY = (0,) * 20


@kernel
def _expect(
    lanes: Lanes, problem: Problem, k: int, theta: Floats, work: Workspace, pairs: Floats, moments: Floats, new: Floats
) -> float:
    """All of a step that depends on the width: the E-step, and the sums over the data that the M-step needs."""
    width, family, values, codes, bounds = len(lanes), problem.family, problem.values, problem.codes, problem.bounds
    transition, emissions = theta[1 : 1 + width], theta[1 + width :]
    if family == MIXTURE:
        families.mixture_table(lanes, emissions, problem.columns, problem.heights, work.table)
    elif family == POISSON:
        families.poisson_logs(k, emissions, values, work.table)
    elif values.shape[1] == 1:
        families.normal_logs(lanes, k, emissions, values, work.table)
    else:
        families.joint_normal_logs(k, emissions, values, work.table)
    value = 0.0 if family == MIXTURE else exponentiate(lanes, work.table, problem.counts)
    value += forward(lanes, theta, transition, work.table, codes, bounds, work.posteriors, work.scales)
    transposed = np.empty((width, width))
    _copy(transition.T, transposed)
    backward(lanes, transposed, work.table, codes, bounds, work.posteriors, work.scales, pairs)
    if family != GAUSSIAN:
        families.gather(lanes, codes, work.posteriors, work.weights)
    elif values.shape[1] == 1:
        families.normal_moments(lanes, emissions, values, work.posteriors, moments)
    if family == MIXTURE:
        columns, heights = problem.columns, problem.heights
        families.mixture_m_step(lanes, k, columns, heights, work.table, work.weights, emissions, new[1 + width :])
    return value


@kernel
def _update_chain(problem: Problem, k: int, theta: Floats, posteriors: Floats, pairs: Floats, new: Floats) -> None:
    first = np.zeros(k)
    for sequence in range(len(problem.bounds) - 1):
        for state in range(k):
            first[state] += posteriors[problem.bounds[sequence], state]
    for i in range(k):
        new[0, i] = first[i]
        for j in range(k):
            pairs[i, j] *= theta[1 + i, j]
            new[1 + i, j] = pairs[i, j]
    if problem.chain == INDEPENDENT:
        for j in range(k):
            for i in range(k):
                new[0, j] += pairs[i, j]
            for i in range(k):
                new[1 + i, j] = new[0, j]
    for i in range(1 + k):
        normalise(new[i, :k])
    if problem.chain == STATIONARY:
        stationary_m_step(pairs, first, theta[1 : 1 + k, :k], new[1 : 1 + k, :k])
        _start_stationary(k, new)


@kernel
def _start_stationary(k: int, theta: Floats) -> None:
    law = stationary_law(theta[1 : 1 + k, :k])
    for state in range(k):
        theta[0, state] = law[state]


@kernel
def _extrapolate(
    problem: Problem, k: int, start: Floats, once: Floats, twice: Floats, reach: float, out: Floats
) -> float:
    """out = start + 2·a·r + a²·v, with r and v the first and second differences. Return the length a = |r| / |v|.

    Whatever must stay positive is extrapolated by its square root.
    """
    chain_rows, d = 1 + start.shape[1], problem.values.shape[1]
    signed_rows = (1 if d == 1 else d + d * d) if problem.family == GAUSSIAN else 0
    speed, bend, length = 0.0, 1e-300, 1.0
    for measuring in (True, False):
        for i in range(len(start)):
            signed = chain_rows <= i < chain_rows + signed_rows
            for j in range(0 if k < i < chain_rows else k):
                a, b, c = start[i, j], once[i, j], twice[i, j]
                if not signed:
                    a, b, c = math.sqrt(a), math.sqrt(b), math.sqrt(c)
                r, v = b - a, c - 2 * b + a
                if measuring and i > 0:  # the first state's law rests on one observation, and would only add noise
                    speed, bend = speed + r * r, bend + v * v
                moved = a + 2 * length * r + length * length * v if i > 0 or problem.chain == INDEPENDENT else c
                out[i, j] = moved if signed else max(moved * moved, SMALLEST_PROBABILITY)
        length = min(max(math.sqrt(speed / bend), 1.0), reach)
    for i in range(1 + k):
        normalise(out[i, :k])
    for state in range(k if problem.family == MIXTURE else 0):
        normalise(out[chain_rows:, state])
    if problem.chain == STATIONARY:
        _start_stationary(k, out)
    return length


@kernel
def _copy(source: Floats, target: Floats) -> None:
    for i in range(source.shape[0]):
        for j in range(source.shape[1]):
            target[i, j] = source[i, j]
