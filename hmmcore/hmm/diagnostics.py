"""Checks of a fitted model against its data, and its forecast."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hmmcore.arrays import Floats, Ints
from hmmcore.data.datasets import Symbols
from hmmcore.errors import DataError, require_whole
from hmmcore.hmm.model import HMM
from hmmcore.hmm.resampling import simulate_like

MARGINAL_DRAWS = 200_000
STEPS_PER_CALL = 1 << 17
LARGEST_RESIDUAL = 8.0


def pseudo_residuals(model: HMM, data: Any, seed: int = 0) -> Floats:
    """Φ⁻¹(P(Y_t ≤ y_t | the past)), which are independent N(0, 1) if the model is right. NaN where y_t is missing.

    A value with a probability of its own (a count, a symbol, an atom) takes a random place within that probability.
    Several columns give one such series each. Residuals are cut off at ±8, where the probabilities round to 0 or 1.
    """
    dataset = model.emissions.accept(data)
    predicted = np.roll(model.filter(dataset) @ model.transition, 1, axis=0)
    predicted[dataset.bounds[:-1]] = model.initial
    steps, rng = np.flatnonzero(dataset.observed), np.random.default_rng(require_whole("seed", seed, 0, 2**128))
    values = (dataset.codes if isinstance(dataset, Symbols) else dataset.values).reshape(len(dataset), -1)
    residuals = np.full(values.shape, np.nan)
    for column in range(values.shape[1]):
        cdf = _marginal_cdf(model.emissions, column)
        for part in np.split(steps, range(STEPS_PER_CALL, len(steps), STEPS_PER_CALL)):
            points, codes = values[part, column], slice(None)
            if model.emissions.discrete:
                points, codes = np.unique(points, return_inverse=True)  # type: ignore[assignment]
            levels = cdf(points)[:, codes] - rng.random(len(part)) * _masses(model.emissions, points)[:, codes]
            residuals[part, column] = special.ndtri(np.einsum("tk,kt->t", predicted[part], levels).clip(0, 1))
    return residuals.clip(-LARGEST_RESIDUAL, LARGEST_RESIDUAL)[:, 0 if values.shape[1] == 1 else slice(None)]


def autocorrelations(residuals: Floats, bounds: Ints, lags: int = 20) -> pd.DataFrame:
    """The correlation at each lag, over the pairs of observed steps within one sequence, and how many there are."""
    observed = ~np.isnan(residuals)
    centred = np.where(observed, residuals - residuals[observed].mean(), 0.0)
    variance = centred @ centred / observed.sum()
    since_start = np.arange(len(residuals)) - np.repeat(bounds[:-1], np.diff(bounds))
    rows = []
    for lag in range(1, min(lags + 1, len(residuals))):
        paired = (since_start[lag:] >= lag) & observed[lag:] & observed[:-lag]
        if (pairs := np.count_nonzero(paired)) and variance:
            rows.append((lag, (centred[lag:] * paired) @ centred[:-lag] / pairs / variance, pairs))
    return pd.DataFrame(rows, columns=["lag", "correlation", "pairs"])


def stays(states: Ints, bounds: Ints) -> pd.DataFrame:
    """Each unbroken run of one state: the `state`, its `length`, and whether the end of its sequence `cut` it short."""
    begins = np.r_[True, states[1:] != states[:-1]]
    begins[bounds[:-1]] = True
    starts = np.flatnonzero(begins)
    ends = np.append(starts[1:], len(states))
    return pd.DataFrame({"state": states[starts], "length": ends - starts, "cut": np.isin(ends, bounds)})


def stay_lengths(model: HMM, data: Any) -> pd.DataFrame:
    """For each state (from 1) and length, the share of stays that last at least that long.

    `decoded` is Kaplan and Meier's estimate from the Viterbi path, out of the `stays` that got that far, and `model` is
    Q_kk^(length − 1). Decoding misses short visits, so `expected` decodes a long sample from the model in the same way.
    """
    dataset = model.emissions.accept(data)
    found = stays(model.viterbi(dataset), dataset.bounds)
    sample = simulate_like(model, dataset, np.random.default_rng(0), copies=max(1, 100_000 // len(dataset)))
    simulated = stays(model.viterbi(sample), sample.bounds)
    tables = []
    for state, own in found.groupby("state"):
        longest = own["length"].max()
        lengths, (reaching, decoded) = np.arange(1, longest + 2), _survival(own, longest + 1)
        columns = {
            "state": state + 1,
            "length": lengths,
            "stays": reaching,
            "decoded": decoded,
            "expected": _survival(simulated[simulated["state"] == state], longest + 1)[1],
            "model": model.transition[state, state] ** (lengths - 1),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def _survival(runs: pd.DataFrame, longest: int) -> tuple[Ints, Floats]:
    """How many stays reached each length from 1 to `longest`, and the chance of reaching it."""
    lengths, cut = runs["length"].to_numpy(), runs["cut"].to_numpy()
    reaching = np.cumsum(np.bincount(lengths, minlength=longest + 1)[::-1])[::-1]
    ended = np.bincount(lengths[~cut], minlength=len(reaching))
    going_on = np.append(reaching[1:], 0)
    chances = np.where(ended > 0, going_on / np.maximum(going_on + ended, 1), 1.0)
    return reaching[1 : longest + 1], np.cumprod(chances, dtype=float)[:longest]


def forecast(model: HMM, data: Any, steps: int = 20, coverage: float = 0.95) -> pd.DataFrame:
    """The law of each step after the end of the last sequence, with the parameters taken as known.

    Always P(state k). For numbers also the mean, the median and an interval from `low` to `high`, with a row for each
    column. For symbols, the probability of each.
    """
    steps = require_whole("steps", steps, 1, 10_000)
    if not 0 < coverage < 1:
        raise DataError(f"coverage must lie between 0 and 1, not {coverage!r}.")
    emissions, law = model.emissions, model.filter(data)[-1]
    laws = np.array([law := law @ model.transition for _ in range(steps)])
    ahead = {"ahead": np.arange(1, steps + 1)}
    states = {f"P(state {state + 1})": column for state, column in enumerate(laws.T)}
    if hasattr(emissions, "alphabet"):
        symbols = zip(emissions.alphabet, (laws @ emissions.probabilities).T)
        return pd.DataFrame(ahead | {f"P({symbol!r})": column for symbol, column in symbols} | states)
    means, tables = laws @ emissions.moments()[0].reshape(model.n_states, -1), []
    for column in range(emissions.n_columns):
        low, median, high = _quantiles(emissions, column, laws, np.array([(1 - coverage) / 2, 0.5, (1 + coverage) / 2]))
        which = {"column": column + 1} if emissions.n_columns > 1 else {}
        values = {"mean": means[:, column], "low": low, "median": median, "high": high}
        tables.append(pd.DataFrame(ahead | which | values | states))
    return pd.concat(tables, ignore_index=True)


def _quantiles(emissions: Any, column: int, laws: Floats, levels: Floats) -> Floats:
    """(levels, laws): the least y at which each mixture of the states reaches each level, by bisection."""
    cdf, weights, targets = _marginal_cdf(emissions, column), np.tile(laws, (len(levels), 1)), levels.repeat(len(laws))
    reached = lambda points: np.einsum("tk,kt->t", weights, cdf(points)) >= targets
    draws = _draws(emissions, column, 100)
    low, high = np.full(len(targets), draws.min(), float), np.full(len(targets), draws.max(), float)
    for _ in range(30):
        too_high, too_low, width = reached(low), ~reached(high), np.where(high > low, high - low, 1.0)
        if not (too_high | too_low).any():
            break
        low, high = low - width * too_high, high + width * too_low
    for _ in range(60):
        middle = (low + high) / 2
        low, high = np.where(reached(middle), [low, middle], [middle, high])
    for atom in getattr(emissions, "atoms", ()):
        high[(low < atom) & (atom <= high)] = atom
    return (np.round(high) + 0.0 if emissions.discrete else high).reshape(len(levels), -1)


def _marginal_cdf(emissions: Any, column: int) -> Callable[[Any], Floats]:
    """points -> (K, len(points)). Symbols go by their place in the alphabet."""
    if hasattr(emissions, "alphabet"):
        return functools.partial(np.take, np.cumsum(emissions.probabilities, axis=1), axis=1)
    if emissions.n_columns == 1:
        return emissions.cdf
    if hasattr(emissions, "covariances"):
        return lambda points: special.ndtr((points - emissions.means[:, [column]]) / emissions.sds[:, [column]])
    draws = np.sort(_draws(emissions, column, MARGINAL_DRAWS))
    return lambda points: np.array([np.searchsorted(own, points) + 0.5 for own in draws]) / (MARGINAL_DRAWS + 1)


def _draws(emissions: Any, column: int, size: int) -> Floats:
    rng = np.random.default_rng(0)
    return np.array([emissions.draw(k, size, rng).reshape(size, -1)[:, column] for k in range(emissions.n_states)])


def _masses(emissions: Any, points: Any) -> Floats:
    """(K, len(points)): the probability of exactly each point."""
    if hasattr(emissions, "alphabet"):
        return emissions.probabilities[:, points]
    if emissions.discrete:
        return emissions.density(points)
    masses = np.zeros((emissions.n_states, len(points)))
    for index, atom in enumerate(getattr(emissions, "atoms", ())):
        masses[:, points == atom] = emissions.atom_probabilities[:, [index]]
    return masses
