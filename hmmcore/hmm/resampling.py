"""The parametric bootstrap: simulate from a fit, fit again, and see how far the parameters move."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from hmmcore.data.datasets import MISSING, Series, Symbols, as_symbols
from hmmcore.errors import DataError, require_whole
from hmmcore.hmm.matching import best_pairs, claims, probe_points
from hmmcore.hmm.model import HMM
from hmmcore.work import Progress, parallel_map


def bootstrap(
    path: Any, row: int | None = None, resamples: int = 200, seed: int = 0, progress: Progress | None = None
) -> list[HMM]:
    """One row's model, refitted to samples from itself, with the states of each refit in that model's order.

    `path` comes from `fit_orders` or `fit_densities`. A sample has the data's sequences and gaps. Refits that collapse
    are left out, so the list can be shorter than `resamples`; if most do, that is an error.
    """
    row = path.row() if row is None else require_whole("row", row, 0, len(path.table) - 1)
    count = require_whole("resamples", resamples, 2, 100_000)
    streams = np.random.default_rng(require_whole("seed", seed, 0, 2**128)).spawn(count)
    model, points = path.model(row), probe_points(path.data)
    claimed = claims(model, points)

    def refit(rng: np.random.Generator, _: Progress) -> HMM | None:
        try:
            other = path.refit(row, simulate_like(model, path.data, rng))
        except DataError:
            return None
        return other.reordered(best_pairs(claimed, claims(other, points))[1])

    refits = [other for other in parallel_map(refit, streams, progress) if other is not None]
    if len(refits) <= count / 2:
        raise DataError(
            f"Only {len(refits)} of {count} samples from this model could be fitted again. Use fewer states."
        )
    return refits


def simulate_like(model: HMM, data: Series | Symbols, rng: np.random.Generator, copies: int = 1) -> Series | Symbols:
    """A sample with the sequences and the gaps of the data, `copies` times over."""
    bounds, observed = np.cumsum(np.r_[0, np.tile(np.diff(data.bounds), copies)]), np.tile(data.observed, copies)
    values = model.sample(bounds, rng).values
    if isinstance(data, Symbols):
        sample = as_symbols(values, data.alphabet)
        return replace(sample, bounds=bounds, codes=np.where(observed, sample.codes, np.int16(MISSING)))
    values = values.astype(float)
    values[~observed] = np.nan
    return Series(values=values, bounds=bounds)


def parameter_table(model: HMM, resamples: Sequence[HMM] = (), coverage: float = 0.95) -> pd.DataFrame:
    """Every parameter in the data's units, with states numbered from 1.

    With the `resamples` of `bootstrap`, also its standard error and its percentile interval from `low` to `high`.
    """
    if not 0 < coverage < 1:
        raise DataError(f"coverage must lie between 0 and 1, not {coverage!r}.")
    parameters = _parameters(model)
    table = pd.DataFrame(
        {
            "parameter": np.repeat(list(parameters), model.n_states),
            "state": np.tile(np.arange(1, model.n_states + 1), len(parameters)),
            "estimate": np.ravel(list(parameters.values())),
        }
    )
    if not resamples:
        return table
    draws = np.array(
        [[found.get(name, np.zeros(model.n_states)) for name in parameters] for found in map(_parameters, resamples)]
    ).reshape(len(resamples), -1)
    with np.errstate(invalid="ignore"):  # a state that is never left has an infinite stay
        low, high = np.quantile(draws, [(1 - coverage) / 2, (1 + coverage) / 2], axis=0, method="closest_observation")
        return table.assign(standard_error=draws.std(axis=0, ddof=1), low=low, high=high)


def _parameters(model: HMM) -> dict[str, Any]:
    """A value for each state, by the parameter's name."""
    emissions, named = model.emissions, {}
    if hasattr(emissions, "alphabet"):
        named = {f"P({symbol!r})": law for symbol, law in zip(emissions.alphabet, emissions.probabilities.T)}
    elif hasattr(emissions, "rates"):
        named["rate"] = emissions.rates
    else:
        d = emissions.n_columns
        means, sds = (moment.reshape(model.n_states, d) for moment in emissions.moments())
        for i in range(d):
            of_column = f" of column {i + 1}" * (d > 1)
            named |= {f"mean{of_column}": means[:, i], f"sd{of_column}": sds[:, i]}
        for i, j in combinations(range(d if hasattr(emissions, "covariances") else 0), 2):
            named[f"correlation of {i + 1} and {j + 1}"] = emissions.covariances[:, i, j] / (sds[:, i] * sds[:, j])
    for index, atom in enumerate(getattr(emissions, "atoms", ())):
        named[f"P(exactly {atom:.10g})"] = emissions.atom_probabilities[:, index]
    named |= {"long-run share": model.stationary, "mean stay": model.mean_stays}
    return named | {f"to state {state + 1}": column for state, column in enumerate(model.transition.T)}
