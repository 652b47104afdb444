"""Maximum likelihood for a given number of states, and refits of it."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Any

import numpy as np

from hmmcore.arrays import Bools, Floats
from hmmcore.errors import DataError, require_whole
from hmmcore.hmm.families import Family, prepare
from hmmcore.hmm.kernels.em import COLLAPSED
from hmmcore.hmm.model import HMM
from hmmcore.hmm.search import MAX_STEPS, TOLERANCE, Run, best_fit
from hmmcore.hmm.starts import assemble
from hmmcore.limits import MAX_STATES, MAX_STEPS_TIMES_STATES, require_at_most
from hmmcore.work import Progress, parallel_map, stage

FOLDS = 4
BLOCKS = 12
HELD_OUT_EFFORT = 0.12


def fit_hmm(
    data: Any,
    family: str,
    n_states: int,
    initial: str | None = None,
    start: HMM | None = None,
    max_iter: int = MAX_STEPS,
    tol: float = TOLERANCE,
    seed: int = 0,
    *,
    variance: str | float = "own",
    dependence: str = "markov",
    alphabet: Iterable[Hashable] | None = None,
    progress: Progress | None = None,
) -> HMM:
    """The HMM of highest likelihood, from many starts or from `start` alone.

    EM stops when it gains under `tol` nats for each observation; with `tol=0` it takes `max_iter` plain steps.
    The result's `fit` tells how the search ended.
    """
    k = require_whole("n_states", n_states, 1, MAX_STATES)
    max_iter, seed = require_whole("max_iter", max_iter, 0, 10**9), require_whole("seed", seed, 0, 2**128)
    if not tol >= 0:
        raise DataError(f"tol must be 0 or more, not {tol!r}.")
    if start is not None and alphabet is None:
        alphabet = getattr(start.emissions, "alphabet", None)
    prepared = prepare(data, family, variance, alphabet, initial, dependence)
    require_at_most(len(prepared.data) * k, MAX_STEPS_TIMES_STATES, "steps × states")
    if reason := too_many_states(prepared, k):
        raise DataError(reason)
    if start is None:
        *_, run = growing_fits(prepared, k, seed, progress, max_steps=max_iter, tolerance=tol)
    else:
        if (start.n_states, start.emissions.family) != (k, family):
            raise DataError(f"The start must have {k} states and {family} emissions, and it is {start!r}.")
        start.emissions.accept(prepared.data)
        theta = assemble(prepared, start.transition, prepared.parameters(start.emissions), start.initial)
        run = Run(theta, k).advance(prepared, max_iter, tol, progress)
    if run.status == COLLAPSED:
        raise DataError(
            f"Every fit of {k} states collapses a state onto a repeated value, a few close values or a line, "
            "where the likelihood is unbounded. Use fewer states, variance='common', or fit_densities."
        )
    return prepared.model(k, run.theta, run.report())


def growing_fits(family: Family, largest: int, seed: int, progress: Progress | None, **options: Any) -> Iterator[Run]:
    """The best fits of 1, 2, … states. Each seeds the next, so the likelihood never falls."""
    smaller = None
    for k in range(1, largest + 1):
        report = stage(progress, ((k - 1) / largest) ** 2, (k / largest) ** 2)
        smaller = best_fit(family, k, smaller, seed, progress=report, **options)
        yield smaller


def too_many_states(family: Family, k: int) -> str:
    """Why the data cannot support k states, or nothing if they can."""
    if k > 1 and family.dimension(k) >= family.n:
        return f"{k} states have {family.dimension(k)} parameters, too many for {family.n} observed values."
    if k > max(family.most_states(), 1):
        return f"The data have too few distinct values for {k} states."
    return ""


def held_out_folds(n: int) -> list[Bools]:
    """Each fold leaves out a few contiguous blocks, spread over the series."""
    block = np.arange(n) * min(BLOCKS, max(n // 8, FOLDS)) // n
    return [block % FOLDS == fold for fold in range(FOLDS)]


def held_out_orders(family: Family, largest: int, seed: int, progress: Progress | None) -> Floats:
    """−ln P(left-out blocks) for 1 … `largest` states, summed over the folds, with a short search in each.

    Starting from the fits to all the data would favour large K: their spare states sit on the left-out values.
    """

    def contrasts(left_out: Bools, report: Progress) -> list[float]:
        training = family.on_steps(~left_out)
        if training.n < 2:
            return [np.nan] * largest
        runs = growing_fits(training, largest, seed, report, effort=HELD_OUT_EFFORT, max_steps=200, tolerance=1e-6)
        return [left_out_contrast(family, run, left_out) for run in runs]

    return np.sum(parallel_map(contrasts, held_out_folds(len(family.problem.codes)), progress), axis=0)


def left_out_contrast(family: Family, run: Run, left_out: Bools) -> float:
    """−ln P(the left-out blocks), under a fit to the rest."""
    if run.status == COLLAPSED:
        return np.nan
    if not left_out.any():
        return 0.0
    emissions = family.hedged(run.theta[-family.n_rows :, : run.k])
    # A block may begin in any state, and may hold a move that the rest never makes.
    start = assemble(family, run.theta[1 : 1 + run.k, : run.k] + 0.5 / np.count_nonzero(~left_out), emissions)
    return -Run(start, run.k).advance(family.on_steps(left_out), 0).log_likelihood
