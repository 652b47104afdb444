"""Forward–backward and Viterbi, for any emission family.

The emissions come as a table with a row for each distinct observation: step t emits `table[codes[t]]`.
Sequence s is the steps from `bounds[s]` to `bounds[s + 1]`.
"""

import math

import numpy as np

from hmmcore.arrays import Floats, Ints
from hmmcore.compiled import inner, kernel
from hmmcore.hmm.kernels.vectors import (
    Lanes,
    add_outer,
    filled,
    largest,
    max_plus_matrix,
    maximum,
    put,
    row,
    shifted_into_exponent,
    times_matrix,
    total,
)

SMALLEST_PROBABILITY = 1e-30
"""With no transition rarer than this, the scaled recursions are exact to rounding and cannot underflow."""
LOWEST_LOG_RATIO = -200.0
TAYLOR = tuple(1 / math.factorial(power) for power in range(11, -1, -1))
ROUNDER = 1.5 * 2**52 + 1023
"""Adding this rounds to a whole number, and leaves that number's biased exponent in the low bits."""


@kernel
def exponentiate(lanes: Lanes, table: Floats, counts: Floats) -> float:
    """Turn each row of log densities into exp(row − its maximum). Return Σ counts · maximum."""
    removed = 0.0
    for index in range(len(table)):
        logs = row(table, index, lanes)
        top = largest(logs)
        if counts[index] > 0:
            removed += counts[index] * top
        put(table, index, maximum(logs - top, LOWEST_LOG_RATIO))
    entries = table.reshape(-1)  # one flat loop fills whole registers, however few the states
    for index in range(len(entries)):
        rounded = entries[index] * (1 / math.log(2)) + ROUNDER
        rest = entries[index] - (rounded - ROUNDER) * math.log(2)
        series = 0.0
        for power in range(len(TAYLOR)):
            series = series * rest + TAYLOR[power]
        entries[index] = series * shifted_into_exponent(rounded)
    return removed


@kernel
def forward(
    lanes: Lanes,
    initial: Floats,
    transition: Floats,
    table: Floats,
    codes: Ints,
    bounds: Ints,
    alpha: Floats,
    scales: Floats,
) -> float:
    """Fill alpha[t] ∝ P(state at t, observations up to t), and return the log-likelihood.

    Rescaling only when alpha has grown small keeps divisions and logarithms off the critical path.
    """
    log_likelihood = 0.0
    for sequence in range(len(bounds) - 1):
        predicted = row(initial, 0, lanes)
        mass = 1.0
        for t in range(bounds[sequence], bounds[sequence + 1]):
            emitted = row(table, codes[t], lanes)
            mass, scales[t] = total(predicted * emitted), 1.0
            if mass < SMALLEST_PROBABILITY:
                log_likelihood += math.log(mass)
                mass, scales[t] = 1.0, 1 / mass
                emitted = emitted * scales[t]
            put(alpha, t, predicted * emitted)
            predicted = times_matrix(predicted, emitted, transition)
        log_likelihood += math.log(mass)
    return log_likelihood


@kernel
def backward(
    lanes: Lanes,
    transposed: Floats,
    table: Floats,
    codes: Ints,
    bounds: Ints,
    alpha: Floats,
    scales: Floats,
    pairs: Floats,
) -> None:
    """Turn `alpha` into P(state at t | all observations). Add expected transitions ÷ their probabilities to `pairs`."""
    for sequence in range(len(bounds) - 1):
        first, last = bounds[sequence], bounds[sequence + 1] - 1
        beta = filled(1 / total(row(alpha, last, lanes)), lanes)
        for t in range(last, first, -1):
            put(alpha, t, row(alpha, t, lanes) * beta)
            emitted = row(table, codes[t], lanes) * scales[t]
            add_outer(pairs, alpha, t - 1, emitted * beta)
            beta = times_matrix(beta, emitted, transposed)
        put(alpha, first, row(alpha, first, lanes) * beta)


@kernel
def in_logs(
    initial: Floats, transition: Floats, table: Floats, codes: Ints, bounds: Ints, out: Floats, smooth: bool
) -> float:
    """Filtering or smoothing with every argument in logs, for chains with forbidden transitions.

    There a state can fall behind by any number of nats and still be the only one left later. Slower, but never wrong.
    """
    width = len(transition)
    log_likelihood = 0.0
    for sequence in range(len(bounds) - 1):
        first, end = bounds[sequence], bounds[sequence + 1]
        message, zeros = initial[0].copy(), np.zeros(width)
        for t in range(first, end):
            for state in range(width):
                out[t, state] = message[state] + table[codes[t], state]
            log_likelihood += _normalise(out[t], zeros)
            for state in range(width):
                message[state] = _log_dot(out[t], transition[:, state])
        ahead = table[codes[end - 1]].copy()
        for t in range(end - 2 if smooth else -1, first - 1, -1):
            for state in range(width):
                message[state] = _log_dot(ahead, transition[state])
                out[t, state] += message[state]
            shift = _normalise(out[t], zeros)
            for state in range(width):
                ahead[state] = message[state] - shift + table[codes[t], state]
    return log_likelihood


@inner
def _log_dot(a: Floats, b: Floats) -> float:
    top, mass = -math.inf, 0.0
    for index in range(len(a)):
        top = max(top, a[index] + b[index])
    if top == -math.inf:
        return top
    for index in range(len(a)):
        mass += math.exp(a[index] + b[index] - top)
    return top + math.log(mass)


@inner
def _normalise(logs: Floats, zeros: Floats) -> float:
    log_mass = _log_dot(logs, zeros)
    for index in range(len(logs) if log_mass > -math.inf else 0):
        logs[index] -= log_mass
    return log_mass


@kernel
def viterbi(
    lanes: Lanes,
    initial: Floats,
    transition: Floats,
    table: Floats,
    codes: Ints,
    bounds: Ints,
    sources: Ints,
    path: Ints,
) -> float:
    """Fill `path` with the likeliest states, and return ln P(path, observations). Every probability is in logs.

    `sources[t, j]` becomes the state at t on the best way to state j at t + 1.
    """
    joint, ending = 0.0, np.empty((1, len(lanes)))
    for sequence in range(len(bounds) - 1):
        first, end = bounds[sequence], bounds[sequence + 1]
        reached = current = row(initial, 0, lanes)
        for t in range(first, end):
            current = reached + row(table, codes[t], lanes)
            reached = max_plus_matrix(current, transition, sources, t)
        joint += largest(current)
        put(ending, 0, current)
        state = path[end - 1] = np.argmax(ending[0])
        for t in range(end - 2, first - 1, -1):
            state = path[t] = sources[t, state]
    return joint
