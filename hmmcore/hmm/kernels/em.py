"""EM for every emission family, accelerated by Varadhan and Roland's squared extrapolation.

All parameters are one matrix `theta` with a column for each state, padded to a width w:
row 0 is the first state's law, the next w rows are the transition matrix, and the rest belong to the emissions.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hmmcore.arrays import Floats, Ints
from hmmcore.compiled import address_of, call_at, inner, kernel
from hmmcore.hmm.kernels import families
from hmmcore.hmm.kernels.chains import normalise, stationary_law, stationary_m_step
from hmmcore.hmm.kernels.families import GAUSSIAN, MIXTURE, POISSON
from hmmcore.hmm.kernels.recursions import SMALLEST_PROBABILITY, backward, exponentiate, forward

FREE, STATIONARY, INDEPENDENT = range(3)
CLIMBING, CONVERGED, COLLAPSED = range(3)
MOST_ROUNDS = 10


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


def climb(
    problem: Problem, k: int, theta: Floats, work: Workspace, steps: int, tolerance: float, reach: float
) -> tuple[float, int, int, float]:
    """Improve `theta` in place for about `steps` EM steps; with no tolerance, for exactly that many plain ones.

    Return its log-likelihood, the steps taken, the status, and the longest extrapolation to try next.
    """
    assert theta.flags.carray and theta.dtype == np.float64, "theta must be of the same type as its updates"
    expect = expectation(problem.family, problem.family == GAUSSIAN and problem.values.shape[1] > 1, theta.shape[1])
    like = problem, k, theta, work, theta, theta, theta
    return _climb(
        (address_of(expect, *like), address_of(_maximise, *like)),
        problem,
        k,
        theta,
        work,
        steps,
        float(tolerance),
        reach,
    )


@kernel
def _climb(
    halves: tuple[int, int],
    problem: Problem,
    k: int,
    theta: Floats,
    work: Workspace,
    steps: int,
    tolerance: float,
    reach: float,
) -> tuple[float, int, int, float]:
    once, twice = np.zeros(theta.shape), np.zeros(theta.shape)
    leap, landed = np.zeros(theta.shape), np.zeros(theta.shape)
    value, sound = _em_step(halves, problem, k, theta, work, once)
    taken = 0
    while sound and taken < steps:
        next_value, sound = _em_step(halves, problem, k, once, work, twice)
        taken += 1
        if tolerance > 0 and not next_value > value:
            return value, taken, CONVERGED, reach
        length = _extrapolate(problem, k, theta, once, twice, reach, leap) if sound and tolerance > 0 else 1.0
        _copy(once, theta)
        _copy(twice, once)
        gained = length == 1.0
        if length > 1 and taken + 2 <= steps:
            taken += 2
            if _em_step(halves, problem, k, leap, work, landed)[1]:
                landed_value, landed_sound = _em_step(halves, problem, k, landed, work, twice)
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


@inner
def _em_step(
    halves: tuple[int, int], problem: Problem, k: int, theta: Floats, work: Workspace, new: Floats
) -> tuple[float, bool]:
    """Return the log-likelihood of `theta`, and whether its update `new` is free of collapsed states."""
    width = theta.shape[1]
    arguments = problem, k, theta, work, np.zeros((width, width)), np.zeros((len(theta) - width, width)), new
    value = call_at(halves[0], arguments)
    return value, call_at(halves[1], arguments) > 0 and math.isfinite(value)


@functools.cache
def expectation(family: int, joint: bool, width: int) -> Callable[..., float]:
    """The kernel for the E-step and the sums over the data that the M-step needs. A fit compiles only its own."""
    lanes: Any = (np.int64(0),) * width  # a plain 0 would be a literal, of a type of its own

    def expect(
        problem: Problem, k: int, theta: Floats, work: Workspace, pairs: Floats, moments: Floats, new: Floats
    ) -> float:
        values, codes, bounds, table = problem.values, problem.codes, problem.bounds, work.table
        transition, emissions = theta[1 : 1 + width], theta[1 + width :]
        if family == MIXTURE:
            families.mixture_table(lanes, emissions, problem.columns, problem.heights, table)
        elif family == POISSON:
            families.poisson_logs(k, emissions, values, table)
        elif joint:
            families.joint_normal_logs(k, emissions, values, table)
        else:
            families.normal_logs(lanes, k, emissions, values, table)
        value = 0.0 if family == MIXTURE else exponentiate(lanes, table, problem.counts)
        value += forward(lanes, theta, transition, table, codes, bounds, work.posteriors, work.scales)
        transposed = np.zeros((width, width))
        for i in range(width):
            for j in range(width):
                transposed[i, j] = transition[j, i]
        backward(lanes, transposed, table, codes, bounds, work.posteriors, work.scales, pairs)
        if family != GAUSSIAN:
            families.gather(lanes, codes, work.posteriors, work.weights)
        elif joint:
            families.joint_normal_moments(k, emissions, values, work.posteriors, moments)
        else:
            families.normal_moments(lanes, emissions, values, work.posteriors, moments)
        if family == MIXTURE:
            columns, heights = problem.columns, problem.heights
            # As many rounds as cost less than the recursions did.
            rounds = min(1 + len(codes) // (2 * columns.size), MOST_ROUNDS) if columns.shape[1] > 1 else 1
            families.mixture_m_step(
                lanes, k, rounds, columns, heights, table, work.weights, emissions, new[1 + width :]
            )
        return value

    expect.__qualname__ = f"expect_{family}_{joint}_{width}"  # numba tells machine code apart by name
    return kernel(expect)


@kernel
def _maximise(
    problem: Problem, k: int, theta: Floats, work: Workspace, pairs: Floats, moments: Floats, new: Floats
) -> float:
    """The M-step, into `new`. Return 0 if a state has collapsed, and otherwise 1."""
    first = np.zeros(k)
    for sequence in range(len(problem.bounds) - 1):
        for state in range(k):
            first[state] += work.posteriors[problem.bounds[sequence], state]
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
        chain = _transition(k, new)
        stationary_m_step(pairs, first, _transition(k, theta), chain)
        _copy(chain, new[1:])
        _start_stationary(k, new)
    old, emissions = theta[1 + len(pairs) :], new[1 + len(pairs) :]
    if problem.family == POISSON:
        families.poisson_m_step(k, problem.values, work.weights, emissions)
    elif problem.family == GAUSSIAN:
        d, rule, floor = problem.values.shape[1], problem.variance_rule, problem.spread_floor
        return 1.0 * families.normal_m_step(k, d, rule, floor, moments, old, emissions)
    return 1.0


@inner
def _transition(k: int, theta: Floats) -> Floats:
    """A contiguous copy, since a view is another type and would compile the chain's kernels again."""
    transition = np.zeros((k, k))
    for i in range(k):
        for j in range(k):
            transition[i, j] = theta[1 + i, j]
    return transition


@inner
def _start_stationary(k: int, theta: Floats) -> None:
    law = stationary_law(_transition(k, theta))
    for state in range(k):
        theta[0, state] = law[state]


@inner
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


@inner
def _copy(source: Floats, target: Floats) -> None:
    for i in range(source.shape[0]):
        for j in range(source.shape[1]):
            target[i, j] = source[i, j]
