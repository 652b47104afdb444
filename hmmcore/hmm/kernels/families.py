"""Each emission family's table and M-step. Parameters are a matrix with a column for each state.

GAUSSIAN  d means, then d² covariances; `values` has a row for each step, NaN if missing
POISSON   the rate; `values` has a row for each distinct count, and a last one for missing steps
MIXTURE   weights on fixed components; distinct observation u has probability Σ_j heights[u, j] · weights[columns[u, j]]
"""

import math

import numpy as np

from hmmcore.arrays import Floats, Ints
from hmmcore.compiled import inner, kernel
from hmmcore.hmm.kernels.chains import normalise
from hmmcore.hmm.kernels.recursions import SMALLEST_PROBABILITY
from hmmcore.hmm.kernels.vectors import Lanes, filled, put, row

GAUSSIAN, POISSON, MIXTURE = range(3)
OWN, COMMON, KNOWN = range(3)
FEWEST_POINTS = 1.5
"""A Gaussian state with under d + this many points is held at the data's spread, so an outlier is not a spike."""


@kernel
def normal_logs(lanes: Lanes, k: int, parameters: Floats, values: Floats, table: Floats) -> None:
    """Log densities of one column."""
    terms = np.zeros((2, len(lanes)))
    for state in range(len(lanes)):
        terms[0, state] = -0.5 * math.log(2 * math.pi * parameters[1, state]) if state < k else -math.inf
        terms[1, state] = math.sqrt(0.5 / parameters[1, state]) if state < k else 0.0
    mean, peak, sharpness = row(parameters, 0, lanes), row(terms, 0, lanes), row(terms, 1, lanes)
    for t in range(len(values)):
        z = (values[t, 0] - mean) * sharpness
        put(table, t, filled(0.0, lanes) if math.isnan(values[t, 0]) else peak - z * z)


@inner
def normal_moments(lanes: Lanes, parameters: Floats, values: Floats, weights: Floats, moments: Floats) -> None:
    """Σw, Σw·(x − mean) and Σw·(x − mean)² of one column. Centring on the old mean avoids cancellation."""
    mean = row(parameters, 0, lanes)
    mass = first = second = filled(0.0, lanes)
    for t in range(len(values)):
        if not math.isnan(values[t, 0]):
            weight, gap = row(weights, t, lanes), values[t, 0] - mean
            mass, first, second = mass + weight, first + weight * gap, second + weight * gap * gap
    put(moments, 0, mass)
    put(moments, 1, first)
    put(moments, 2, second)


@kernel
def joint_normal_logs(k: int, parameters: Floats, values: Floats, table: Floats) -> None:
    """Log densities of several columns."""
    d = values.shape[1]
    z = np.empty(d)
    for state in range(table.shape[1]):
        root = _cholesky(parameters, min(state, k - 1), d)
        peak = -0.5 * d * math.log(2 * math.pi) if state < k else -math.inf
        for i in range(d):
            peak -= math.log(root[i, i])
            root[i, i] = 1 / root[i, i]
        for t in range(len(values)):
            log = peak
            for i in range(d):
                gap = values[t, i] - parameters[i, state]
                for j in range(i):
                    gap -= root[i, j] * z[j]
                z[i] = gap * root[i, i]
                log -= 0.5 * z[i] * z[i]
            table[t, state] = 0.0 if math.isnan(values[t, 0]) else log


@inner
def joint_normal_moments(k: int, parameters: Floats, values: Floats, weights: Floats, moments: Floats) -> None:
    d = values.shape[1]
    for t in range(len(values)):
        for state in range(0 if math.isnan(values[t, 0]) else k):
            moments[0, state] += weights[t, state]
            for i in range(d):
                term = weights[t, state] * (values[t, i] - parameters[i, state])
                moments[1 + i, state] += term
                for j in range(d):
                    moments[1 + d + i * d + j, state] += term * (values[t, j] - parameters[j, state])


@inner
def normal_m_step(k: int, d: int, rule: int, floor: float, moments: Floats, old: Floats, new: Floats) -> bool:
    """Return False if a state has collapsed: its spread in some direction is under `floor`."""
    everyone = 0.0
    for state in range(k):
        moments[0, state] = max(moments[0, state], 1e-300)
        everyone += moments[0, state]
        for i in range(d):
            moments[1 + i, state] /= moments[0, state]
            new[i, state] = old[i, state] + moments[1 + i, state]
    for entry in range(d * d):
        i, j = divmod(entry, d)
        pooled = 0.0
        for state in range(k):
            mass = moments[0, state]
            own = moments[1 + d + entry, state] / mass - moments[1 + i, state] * moments[1 + j, state]
            pooled += own * mass / everyone
            if k > 1 and mass < d + FEWEST_POINTS:
                own = max(own, 1.0) if i == j else 0.0
            new[d + entry, state] = own
        for state in range(0 if rule == OWN else k):
            new[d + entry, state] = pooled if rule == COMMON else 1.0 * (i == j)
    for state in range(0 if rule == KNOWN else k):
        root = _cholesky(new, state, d)
        for i in range(d):
            if not root[i, i] > floor:
                return False
    return True


@inner
def _cholesky(parameters: Floats, state: int, d: int) -> Floats:
    root = np.zeros((d, d))
    for i in range(d):
        for j in range(i + 1):
            rest = parameters[d + i * d + j, state]
            for m in range(j):
                rest -= root[i, m] * root[j, m]
            root[i, j] = math.sqrt(rest) if i == j else rest / root[j, j]
    return root


@inner
def poisson_logs(k: int, parameters: Floats, values: Floats, table: Floats) -> None:
    """x·ln rate − rate. The term −ln x! is the same for every model, and is added outside."""
    for state in range(table.shape[1]):
        rate = parameters[0, state] if state < k else 1.0
        log_rate, level = math.log(rate), -rate if state < k else -math.inf
        for u in range(len(values)):
            table[u, state] = 0.0 if math.isnan(values[u, 0]) else values[u, 0] * log_rate + level


@inner
def poisson_m_step(k: int, values: Floats, weights: Floats, new: Floats) -> None:
    for state in range(k):
        mass, events = 1e-300, 0.0
        for u in range(len(values) - 1):
            mass += weights[u, state]
            events += weights[u, state] * values[u, 0]
        new[0, state] = max(events / mass, SMALLEST_PROBABILITY)


@inner
def mixture_table(lanes: Lanes, parameters: Floats, columns: Ints, heights: Floats, table: Floats) -> None:
    for u in range(len(columns)):
        probability = filled(0.0, lanes)
        for j in range(columns.shape[1]):
            probability = probability + heights[u, j] * row(parameters, columns[u, j], lanes)
        put(table, u, probability)
    put(table, len(columns), filled(1.0, lanes))


@inner
def mixture_m_step(
    lanes: Lanes,
    k: int,
    rounds: int,
    columns: Ints,
    heights: Floats,
    table: Floats,
    weights: Floats,
    old: Floats,
    new: Floats,
) -> None:
    """Share each observation's weight among the components in proportion to what they explain of it.

    Where components overlap, one such step falls short of the maximum, so it is taken for several `rounds`.
    """
    pulls = np.zeros(new.shape)
    for component in range(len(new)):
        put(new, component, row(old, component, lanes))
    for done in range(rounds):
        if done:
            mixture_table(lanes, new, columns, heights, table)
        for u in range(len(columns)):
            for state in range(k):
                table[u, state] = weights[u, state] / (table[u, state] + 1e-200)
        for u in range(len(columns)):
            for j in range(columns.shape[1]):
                put(pulls, columns[u, j], row(pulls, columns[u, j], lanes) + heights[u, j] * row(table, u, lanes))
        for component in range(len(new)):
            put(new, component, row(pulls, component, lanes) * row(new, component, lanes))
            put(pulls, component, filled(0.0, lanes))
        for state in range(k):
            normalise(new[:, state])


@inner
def gather(lanes: Lanes, codes: Ints, posteriors: Floats, weights: Floats) -> None:
    """Sum each state's posterior over the steps that share an observation."""
    for u in range(len(weights)):
        put(weights, u, filled(0.0, lanes))
    for t in range(len(codes)):
        put(weights, codes[t], row(weights, codes[t], lanes) + row(posteriors, t, lanes))
