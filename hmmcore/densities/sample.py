"""The data as the estimators see them: on the unit scale, with repeated values made into atoms or spread out."""

import copy
from functools import cached_property
from typing import Any, Self

import numpy as np

from hmmcore.arrays import Bools, Floats, Ints
from hmmcore.data.datasets import Series
from hmmcore.densities.scale import Scale
from hmmcore.errors import DataError

MOST_ATOMS = 8
FEWEST_DISTINCT = 3


class UnitSample:
    """`points` has a row for each observed step, and `log_slopes` take its log density back to the data's units."""

    def __init__(self, data: Series, scales: tuple[Scale, ...], seed: int) -> None:
        self.data, self.scales, self.seed = data, scales, seed
        self.steps = np.flatnonzero(data.observed)
        self.n = len(self.steps)
        mapped: list[tuple[Floats, Floats]] = []
        for column, scale in zip(_observed_columns(data), scales):
            outside = (column < scale.low) | (column > scale.high)
            if not any(scale.tails) and outside.any():
                raise DataError(
                    f"The value {column[outside][0]:.10g} in {data.place(self.steps[outside][0])} lies outside "
                    f"the support, {scale.low:g} to {scale.high:g}."
                )
            spread = _spread_ties(column, scale.atoms, seed, len(mapped))
            reflected = spread if any(scale.tails) else 2 * np.clip(spread, scale.low, scale.high) - spread
            mapped.append(scale.to_unit(reflected))
        self.points = np.column_stack([unit for unit, _ in mapped])
        self.log_slopes = np.sum([log_slope for _, log_slope in mapped], axis=0)

    @classmethod
    def of(cls, data: Series, support: Any, seed: int) -> Self:
        """With a `support` (low, high) each column is mapped linearly from it, and otherwise by a fitted scale."""
        columns = enumerate(_observed_columns(data))
        return cls(data, tuple(_scale_for(column, support, seed, index) for index, column in columns), seed)

    def without(self, left_out: Bools) -> Self:
        """The same sample with some steps missing."""
        part, values, kept = copy.copy(self), self.data.values.copy(), ~left_out[self.steps]
        values[left_out] = np.nan
        part.data, part.n = Series(values=values, bounds=self.data.bounds), int(kept.sum())
        part.steps, part.points, part.log_slopes = self.steps[kept], self.points[kept], self.log_slopes[kept]
        return part

    def runs(self, length: int, kept: Bools | None = None) -> Ints:
        """The rows of `points` that begin `length` observations in a row of one sequence, all on `kept` steps."""
        breaks = np.zeros(len(self.data) + 1, int)
        breaks[self.data.bounds] = 1
        lost = ~self.data.observed if kept is None else ~(self.data.observed & kept)
        # Steps share a label exactly when nothing lies between them.
        labels = np.cumsum(breaks[:-1] + lost + np.r_[False, lost[:-1]])[self.steps]
        return np.flatnonzero(labels[length - 1 :] == labels[: max(self.n - length + 1, 0)])

    def edges(self, column: int, count: int) -> Floats:
        """Cut [0, 1] into `count` intervals, equal for the average of the uniform law and the data's."""
        even = np.linspace(0, 1, count + 1)
        quantiles = self._quantiles[column]
        edges = np.interp(even, (quantiles + np.linspace(0, 1, len(quantiles))) / 2, quantiles)
        return edges + 1e-6 * (even - edges)

    def notes(self) -> list[str]:
        notes = []
        for column, scale in zip(_observed_columns(self.data), self.scales):
            if scale.atoms:
                shares = ", ".join(f"{atom:.6g} ({np.mean(column == atom):.0%} of the data)" for atom in scale.atoms)
                notes.append(f"Each state gives a much repeated value a probability in place of a density: {shares}.")
        return notes

    @cached_property
    def _quantiles(self) -> list[Floats]:
        ordered = [np.sort(column[column <= 1]) for column in self.points.T]
        ranks = lambda size: np.linspace(0, size - 1, min(size, 257)).round().astype(int)
        return [np.r_[0.0, column[ranks(len(column))][1:-1], 1.0] for column in ordered]


def _observed_columns(data: Series) -> Floats:
    return data.values[data.observed].reshape(-1, data.values[0].size).T


def _scale_for(column: Floats, support: Any, seed: int, index: int) -> Scale:
    values, counts = np.unique(column, return_counts=True)
    if len(values) == 1:
        raise DataError(f"All {len(column):,} values of the column are equal, so there is no density to estimate.")
    if len(values) < FEWEST_DISTINCT:
        raise DataError("The column takes only two values, so it has no density. Treat them as symbols.")
    if np.abs(values[[0, -1]]).max() > 1e150:
        raise DataError("Values past 1e150 are too large to fit. Rescale them, or take logarithms.")
    beside = np.maximum(np.r_[0, counts[:-1]], np.r_[counts[1:], 0])
    towering = np.flatnonzero(counts >= np.maximum(4 * beside + 4, len(column) / 200))
    chosen = np.sort(towering[np.argsort(-counts[towering], kind="stable")][:MOST_ATOMS])
    chosen = chosen if len(values) - len(chosen) >= 2 else chosen[:0]
    atoms = tuple(values[chosen].tolist())
    rest = _spread_ties(column, atoms, seed, index)[~np.isin(column, atoms)]
    # An atom's width gives it the same average density on the unit scale as the other values have.
    widths = tuple((counts[chosen] / len(rest)).tolist())
    if support is None:
        return Scale.fitted(np.sort(rest), atoms, widths)
    try:
        low, high = map(float, support)
    except (TypeError, ValueError):
        raise DataError(f"support must be two numbers, such as (0, 1), not {support!r}.") from None
    return Scale(low, high, centre=low, atoms=atoms, atom_widths=widths)


def _spread_ties(column: Floats, atoms: tuple[float, ...], seed: int, index: int) -> Floats:
    """A repeated value stands for an interval, as wide as the gap to its nearer neighbour.

    Triangular noise leaves each state's density continuous. Uniform noise would leave steps for large M to chase.
    """
    values, counts = np.unique(column, return_counts=True)
    tied = (counts > 1) & ~np.isin(values, atoms)
    if not tied.any() or len(values) == 1:
        return column
    gaps = np.diff(values, prepend=-np.inf, append=np.inf)
    widths = np.minimum(gaps[:-1], gaps[1:]) * tied
    noise = np.random.default_rng([seed, 0, index]).triangular(-1, 0, 1, len(column))
    return column + widths[np.searchsorted(values, column)] * noise
