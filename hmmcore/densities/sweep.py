"""Fit every (K, M): many starts at a few sizes, and warm starts from each size to its neighbours."""

from collections.abc import Sequence

import numpy as np

from hmmcore.arrays import Bools, Floats
from hmmcore.densities.bases import Space
from hmmcore.densities.estimates import Estimate, Method
from hmmcore.errors import DataError
from hmmcore.hmm.fitting import held_out_folds
from hmmcore.work import Progress, parallel_map, stage

HELD_OUT_SEARCH_SIZE = 8

Fits = dict[Space, Estimate]


def fit_all(
    method: Method, spaces: Sequence[Space], orders: Sequence[int], progress: Progress | None
) -> list[Estimate]:
    """The fits by increasing K, then M. K states need at least K functions to be linearly independent."""
    usable = {k: [space for space in spaces if space.count >= k] for k in orders}
    searched: dict[tuple[int, Space], Estimate] = {}

    def search(k: int, space: Space, report: Progress) -> Estimate:
        if (k, space) not in searched:
            smaller = search(k - 1, space, stage(report, 0, 0.5)) if k > 1 and method.search_sizes else None
            searched[k, space] = method.search(space, k, smaller, stage(report, 0.5, 1))
        return searched[k, space]

    def search_space(space: Space, report: Progress) -> None:
        wanted = [k for k in orders if space in anchors[k]]
        for done, k in enumerate(wanted):
            search(k, space, stage(report, done / len(wanted), (done + 1) / len(wanted)))

    def sweep(k: int, report: Progress) -> Fits:
        return _sweep(method, usable[k], {space: searched[k, space] for space in anchors[k]}, report)

    anchors = {k: _nearest(usable[k], method.search_sizes) for k in orders}
    anchored = [space for space in reversed(spaces) if any(space in chosen for chosen in anchors.values())]
    parallel_map(search_space, anchored, stage(progress, 0, 0.4))
    by_order = dict(zip(orders[::-1], parallel_map(sweep, orders[::-1], stage(progress, 0.4, 1))))
    for k in orders if method.search_sizes else ():
        for space, smaller in by_order.get(k - 1, {}).items():
            if space in by_order[k] and by_order[k][space].contrast > smaller.contrast:
                by_order[k][space] = smaller.with_twin(0)
    return [by_order[k][space] for k in orders for space in usable[k]]


def _nearest(spaces: Sequence[Space], counts: Sequence[int]) -> list[Space]:
    """The spaces with about those numbers of functions, or all of them if none is asked for."""
    if len(spaces[0].bases) > 1:
        counts = [2 * count for count in counts]
    chosen = {min(spaces, key=lambda space: abs(np.log(space.count / count))) for count in counts}
    return [space for space in spaces if space in chosen or not counts]


def _sweep(method: Method, spaces: Sequence[Space], fits: Fits, progress: Progress) -> Fits:
    """Climb through the sizes. Where a search did better than the climb, carry its fit down for as long as it wins."""
    if len(fits) == len(spaces) and not method.search_sizes:
        return fits

    def improve(index: int, source: int, report: Progress) -> float:
        """Start one size from another's fit, keep the better, and return what the new start gained."""
        space, fit = spaces[index], method.refine(fits[spaces[source]].moved_to(spaces[index]), report)
        gain = fits[space].contrast - fit.contrast if space in fits else np.inf
        if gain > 0:
            fits[space] = fit
        return gain

    first = min(map(spaces.index, fits))
    for index in range(first, len(spaces)):
        report = stage(progress, *[index / len(spaces)] * 2)
        if index == first or improve(index, index - 1, report) < -method.negligible:
            for below in range(index - 1, -1, -1):
                if improve(below, below + 1, report) < method.negligible:
                    break
    return fits


def held_out(method: Method, spaces: Sequence[Space], orders: Sequence[int], progress: Progress | None) -> Floats:
    """The contrast of each (K, M) on left-out blocks, with a shorter search of its own in each fold.

    Starting from the fits to all the data would favour large K: their spare states sit on the left-out values.
    """
    sample, runs = method.sample, lambda kept: len(method.sample.runs(method.run_length, kept))
    folds = [left_out for left_out in held_out_folds(len(sample.data)) if runs(left_out) and runs(~left_out) > 2]
    if not folds:
        raise DataError("Too few values follow one another to hold any out.")

    def contrasts(left_out: Bools, report: Progress) -> Floats:
        training = type(method)(sample.without(left_out), method.largest)
        training.search_sizes = (HELD_OUT_SEARCH_SIZE,) if method.search_sizes else ()
        return method.score(fit_all(training, spaces, orders, stage(report, 0, 0.9)), left_out, stage(report, 0.9, 1))

    return np.sum(parallel_map(contrasts, folds, progress), axis=0) / (sum(map(runs, folds)) if method.is_mean else 1)
