"""Nonparametric emission densities: the settings, their defaults, and what the data can support."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hmmcore.data.datasets import as_series
from hmmcore.densities.bases import BASES, Space
from hmmcore.densities.least_squares import LeastSquares, Spectral
from hmmcore.densities.likelihood import Likelihood
from hmmcore.densities.path import DensityPath
from hmmcore.densities.sample import UnitSample
from hmmcore.densities.sweep import fit_all
from hmmcore.errors import DataError, require_choice, require_whole
from hmmcore.hmm.advice import data_notes
from hmmcore.limits import MAX_STATES, MAX_STEPS_TIMES_STATES, require_at_most
from hmmcore.work import Progress, stage

METHODS = {"likelihood": Likelihood, "least-squares": LeastSquares, "spectral": Spectral}
LARGEST_SIZE = {1: 100, 2: 12}
VALUES_PER_STATE = {1: 8, 2: 40}
LIKELIHOOD_SIZES = (*range(2, 13), 14, 16, 18, 20, 23, 26, 30, 35, 42, 50, 60, 72, 85, 100)


def fit_densities(
    data: Any,
    n_states: int | Iterable[int] = 2,
    method: str | None = None,
    basis: str | None = None,
    sizes: Iterable[int] | None = None,
    support: tuple[float, float] | None = None,
    seed: int = 0,
    *,
    state_weight: float = 1.0,
    progress: Progress | None = None,
) -> DensityPath:
    """Fit an HMM whose emission densities are sums of M basis functions, for each M in `sizes` and each `n_states`.

    The default is "likelihood" with splines. "least-squares" and "spectral" default to histograms, and cosines,
    which can be negative, default to least squares. Where K is chosen too, `state_weight` multiplies the chain's
    share of the penalty.
    """
    method = method or ("least-squares" if basis == "cosine" else "likelihood")
    basis = basis or ("spline" if method == "likelihood" else "histogram")
    require_choice("method", method, tuple(METHODS))
    require_choice("basis", basis, BASES)
    if (method, basis) == ("likelihood", "cosine"):
        raise DataError("Sums of cosines can be negative, so they have no likelihood. Use splines or a histogram.")
    if not (isinstance(state_weight, int | float) and 0 <= state_weight < np.inf):
        raise DataError(f"state_weight must be a number from 0 up, not {state_weight!r}.")
    series = as_series(data)
    n, columns = int(series.observed.sum()), series.values[0].size
    if columns > 2:
        raise DataError(
            f"Densities of {columns} columns would need more data than can be fitted. "
            "Choose one or two columns, or use Gaussian emissions."
        )
    wanted = _whole_numbers("n_states", n_states, MAX_STATES)
    require_at_most(len(series) * wanted[-1], MAX_STEPS_TIMES_STATES, "steps × states")
    _require_enough(n, wanted[0], columns, "observed values")
    sample = UnitSample.of(series, support, require_whole("seed", seed, 0, 2**128))
    if method != "likelihood":
        n = len(sample.runs(3))
        _require_enough(n, wanted[0], columns, "runs of three observed values")
    notes = sample.notes() + data_notes(series, ties=False)

    def path_over(sizes: list[int], report: Progress) -> DensityPath:
        spaces = [Space.of(sample, basis, size) for size in sizes]
        orders = [k for k in wanted if k <= min(n // VALUES_PER_STATE[columns], spaces[-1].count)]
        if not orders:
            raise DataError(f"{wanted[0]} states need at least {wanted[0]} basis functions. Allow a larger size.")
        cut = f"K stops at {orders[-1]}: there are too few values, or basis functions, for more states."
        fitter = METHODS[method](sample, spaces[-1])
        fits = fit_all(fitter, spaces, orders, report)
        return DensityPath(fitter, fits, state_weight, notes + [cut] * (orders != wanted))

    if sizes is not None:
        return path_over(_whole_numbers("sizes", sizes, LARGEST_SIZE[columns]), stage(progress))
    usual, widest = (sizes_up_to(largest, method) for largest in _largest_sizes(method, n, wanted, columns))
    path = path_over(usual, stage(progress, 0, 0.8))
    if widest[-1] > usual[-1] and path.table["size"].iloc[path.row()] >= 0.83 * usual[-1]:
        path = path_over(widest, stage(progress, 0.8, 1))
    stage(progress)(1.0)
    return path


def sizes_up_to(largest: int, method: str) -> list[int]:
    """Every M from 2. The likelihood's thin out as they grow, since neighbours there hardly differ."""
    return [size for size in range(2, largest + 1) if method != "likelihood" or size in LIKELIHOOD_SIZES]


def _largest_sizes(method: str, n: int, orders: list[int], columns: int) -> tuple[int, int]:
    """Far enough to overfit plainly, which the dial should show; and further, for data that need it."""
    k, likelihood = orders[-1], method == "likelihood"
    if columns == 2:
        usual = int(np.clip(np.sqrt(n / 8), np.ceil(np.sqrt(k)) + 2, 10 if likelihood else 8))
        return usual, min(int(np.sqrt(n / 2)), LARGEST_SIZE[2]) if likelihood else usual
    if likelihood:
        return int(max(min(n / 6, 9 * n**0.2, LARGEST_SIZE[1]), k + 4)), min(n // 3, LARGEST_SIZE[1])
    usual = max(min(n // 6, 50 if len(orders) == 1 else 30), k + 11)
    return usual, usual


def _whole_numbers(name: str, values: Any, highest: int) -> list[int]:
    listed = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    numbers = sorted({require_whole(name, value, 1, highest) for value in listed})
    if not numbers:
        raise DataError(f"{name} is empty.")
    return numbers


def _require_enough(n: int, k: int, columns: int, what: str) -> None:
    if n < k * VALUES_PER_STATE[columns]:
        raise DataError(
            f"The data are too short: {k} state{'s need' if k > 1 else ' needs'} at least "
            f"{k * VALUES_PER_STATE[columns]} {what}, and there are {n}."
        )
