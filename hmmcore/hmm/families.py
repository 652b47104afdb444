"""Emission families as the EM engine sees them: the data in its form, and parameters in and out."""

import copy
from typing import Any, Self

import numpy as np
from scipy import special

from hmmcore.arrays import Bools, Floats, Ints
from hmmcore.data.datasets import Series, Symbols, as_series, as_symbols
from hmmcore.errors import DataError, require_choice
from hmmcore.hmm.emissions import (
    Categorical,
    Emissions,
    Gaussian,
    Poisson,
    as_counts,
    as_rows,
    distinct_observations,
    require_squarable,
)
from hmmcore.hmm.kernels.em import FREE, INDEPENDENT, STATIONARY, Problem
from hmmcore.hmm.kernels.families import COMMON, GAUSSIAN, KNOWN, MIXTURE, OWN, POISSON
from hmmcore.hmm.model import HMM, FitReport

MOST_GAUSSIAN_COLUMNS = 10


class Family:
    """A dataset prepared for one family. Emission parameters are a matrix with a column for each state."""

    problem: Problem
    n_rows: int
    """Emission parameters for each state, as stored."""

    def __init__(self, data: Series | Symbols, initial: str | None, dependence: str = "markov") -> None:
        require_choice("dependence", dependence, ("markov", "independent"))
        require_choice("initial", initial, (None, "stationary", "free"))
        free = initial == "free" or (initial is None and data.n_sequences > 1)
        self.chain = INDEPENDENT if dependence == "independent" else FREE if free else STATIONARY
        self.data = data
        self.n = int(data.observed.sum())
        if self.n < 2:
            raise DataError(f"A fit needs at least 2 observed values, and there are {self.n}.")

    def dimension(self, k: int) -> int:
        """The number of free parameters with k states."""
        chain = {FREE: k * k - 1, STATIONARY: k * (k - 1), INDEPENDENT: k - 1}[self.chain]
        return chain + self.emission_dimension(k)

    def emission_dimension(self, k: int) -> int:
        raise NotImplementedError

    def most_states(self) -> int:
        """As far as the variety of the values goes."""
        return self.n

    def log_constant(self) -> float:
        """What the kernels leave out of the log-likelihood."""
        return 0.0

    def emissions(self, parameters: Floats) -> Emissions:
        raise NotImplementedError

    def parameters(self, emissions: Any) -> Floats:
        raise NotImplementedError

    def state_order(self, parameters: Floats) -> Ints:
        """By increasing mean, then spread."""
        return np.lexsort(parameters[::-1])

    def from_labels(self, labels: Ints, k: int) -> Floats:
        """Rough parameters, if step t were in state `labels[t]`."""
        raise NotImplementedError

    def nudged(self, column: Floats, kind: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Two states in place of one: apart in location if `kind` is 0, in spread if 1, and otherwise at random."""
        raise NotImplementedError

    def hedged(self, parameters: Floats) -> Floats:
        """Parameters that leave half an observation's room for what the data never showed."""
        return parameters

    def model(self, k: int, theta: Floats, report: FitReport | None = None) -> HMM:
        order = self.state_order(theta[-self.n_rows :, :k])
        initial = None if self.chain == STATIONARY else theta[0, order]
        model = HMM(theta[1 + order][:, order], self.emissions(theta[-self.n_rows :, order]), initial)
        model.fit = report
        return model

    def on_steps(self, kept: Bools) -> Self:
        """The same problem on some of the steps. Each run of them is a sequence."""
        problem, part = self.problem, copy.copy(self)
        starts = ~np.r_[False, kept[:-1]]
        starts[problem.bounds[:-1]] = True
        bounds = np.append(np.flatnonzero(starts[kept]), kept.sum())
        if problem.family == GAUSSIAN:
            values, codes = problem.values[kept], np.arange(bounds[-1], dtype=np.int32)
        else:
            values, codes = problem.values, problem.codes[kept]
        part.problem = problem._replace(bounds=bounds, values=values, codes=codes, counts=_counts(codes, values))
        part.n = int(part.problem.counts.sum())
        return part

    def _pose(self, family: int, values: Floats, codes: Ints, **more: Any) -> None:
        unused: dict[str, Any] = {
            "variance_rule": OWN,
            "spread_floor": 0.0,
            "columns": np.zeros((0, 1), int),
            "heights": np.zeros((0, 1)),
        }
        bounds, counts = np.require(self.data.bounds, np.int64, ["C", "W"]), _counts(codes, values)
        self.problem = Problem(
            family, self.chain, codes=codes, bounds=bounds, values=values, counts=counts, **unused | more
        )

    def _label_counts(self, labels: Ints, k: int) -> Floats:
        """(distinct observations, k): how often each is seen with each label."""
        size = len(self.problem.values)
        return np.bincount(self.problem.codes.astype(int) * k + labels, minlength=size * k).reshape(size, k)[:-1] * 1.0


class GaussianFamily(Family):
    """Works on standardised data, so that units change nothing."""

    _ties: tuple[Any, Any, Any] = None, None, None

    def __init__(self, data: Any, variance: str | float, initial: str | None, dependence: str) -> None:
        series = as_series(data)
        super().__init__(series, initial, dependence)
        rows = as_rows(series.values)
        self.d = rows.shape[1]
        self.n_rows = self.d + self.d**2
        if self.d > MOST_GAUSSIAN_COLUMNS:
            raise DataError(
                f"Gaussian emissions take up to {MOST_GAUSSIAN_COLUMNS} columns, and the data have {self.d}."
            )
        self.rule = {"own": OWN, "common": COMMON}.get(variance, KNOWN) if isinstance(variance, str) else KNOWN
        if self.rule == KNOWN and (isinstance(variance, str) or not 0 < variance < np.inf):
            raise DataError(f"variance must be 'own', 'common' or a positive number, not {variance!r}.")
        ordered = np.sort(rows, axis=0)[: self.n]
        low, self.centre, high = ordered[[self.n // 4, self.n // 2, 3 * self.n // 4]]
        self.scale = np.where(high > low, (high - low) / 1.35, (ordered[-1] - ordered[0]) / 4)
        if self.rule == KNOWN:
            self.scale = np.full(self.d, np.sqrt(variance))
        elif not self.scale.all():
            raise DataError(
                f"All {self.n} values{' of a column' * (self.d > 1)} are equal, so there is no spread to model."
            )
        require_squarable(self.scale)
        is_new = np.diff(ordered, axis=0) > 0
        self.n_distinct = int(is_new.sum(axis=0).max()) + 1
        self.most_repeats = int(np.diff(np.flatnonzero(np.r_[True, is_new[:, 0], True])).max()) if self.d == 1 else 1
        values = (rows - self.centre) / self.scale
        self.log_scale = float(np.log(self.scale).sum())
        if np.nanmax(np.abs(values)) > 1e100:
            raise DataError(
                f"The value in {series.place(int(np.nanargmax(np.abs(values)) // self.d))} is too far out to fit."
            )
        self._pose(GAUSSIAN, values, np.arange(len(rows), dtype=np.int32), variance_rule=self.rule, spread_floor=1e-7)

    def emission_dimension(self, k: int) -> int:
        return k * self.d + {OWN: k, COMMON: 1, KNOWN: 0}[self.rule] * self.d * (self.d + 1) // 2

    def most_states(self) -> int:
        return self.n_distinct if self.rule == KNOWN else self.n_distinct - 1

    def log_constant(self) -> float:
        return -self.n * self.log_scale

    def emissions(self, parameters: Floats) -> Gaussian:
        means = self.centre + self.scale * parameters[: self.d].T
        if self.d == 1:
            return Gaussian(means[:, 0], self.scale * np.sqrt(parameters[1]))
        covariances = parameters[self.d :].T.reshape(-1, self.d, self.d) * np.outer(self.scale, self.scale)
        return Gaussian(means, covariances=(covariances + covariances.mT) / 2)

    def parameters(self, emissions: Gaussian) -> Floats:
        stacked = emissions.parameters(emissions.n_states)
        stacked[: self.d] -= self.centre[:, None]
        stacked /= np.r_[self.scale, np.outer(self.scale, self.scale).ravel()][:, None]
        return self._under_rule(stacked)

    def from_labels(self, labels: Ints, k: int) -> Floats:
        observed = self.problem.counts > 0
        values, labels = self.problem.values[observed], labels[observed]
        sizes = np.bincount(labels, minlength=k) + 1e-9
        means = np.stack([np.bincount(labels, column, k) / sizes for column in values.T])
        gaps = values.T - means[:, labels]
        sums = np.stack([np.bincount(labels, a * b, k) for a in gaps for b in gaps])
        return self._under_rule(np.vstack([means, (sums + 0.1 * np.eye(self.d).reshape(-1, 1)) / (sizes + 0.1)]))

    def nudged(self, column: Floats, kind: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        mean, covariance = column[: self.d], column[self.d :]
        direction = rng.standard_normal(self.d)
        root = np.sqrt(covariance)[None] if self.d == 1 else np.linalg.cholesky(covariance.reshape(self.d, self.d))
        step = root @ direction
        if kind == 0 or (kind == 1 and self.rule != OWN):
            step *= 0.5 / np.linalg.norm(direction)
            shifts, factors = (-step, step), (0.75, 0.75)
        elif kind == 1:
            shifts, factors = (0 * step, 0 * step), (0.5, 2.0)
        else:
            shifts, factors = (0 * step, 1.3 * step), (1.0, np.exp(rng.uniform(-4, 0)))
        factors = factors if self.rule == OWN else (1.0, 1.0)
        first, second = (np.concatenate([mean + s, covariance * f]) for s, f in zip(shifts, factors))
        return first, second

    def ties(self) -> tuple[Ints, Ints]:
        """The steps whose value occurs three times or more, grouped by value, and where each group begins."""
        values = self.problem.values
        if self._ties[0] is not values:  # `on_steps` copies this object, and gives it other values
            order = np.argsort(values[:, 0])
            _, repeats = np.unique(values[order, 0], return_counts=True, equal_nan=False)
            sizes = repeats[repeats > 2]
            self._ties = values, order[np.repeat(repeats > 2, repeats)], np.cumsum(sizes) - sizes
        return self._ties[1:]

    def _under_rule(self, parameters: Floats) -> Floats:
        if self.rule != OWN:
            common = parameters[self.d :].mean(axis=1) if self.rule == COMMON else np.eye(self.d).ravel()
            parameters[self.d :] = common[:, None]
        return parameters


class PoissonFamily(Family):
    n_rows = 1

    def __init__(self, data: Any, initial: str | None, dependence: str) -> None:
        super().__init__(as_counts(data), initial, dependence)
        self.points, codes = distinct_observations(self.data, discrete=True)
        self.log_factorials = special.gammaln(self.points + 1)
        self._pose(POISSON, np.append(self.points, np.nan)[:, None], codes)

    def emission_dimension(self, k: int) -> int:
        return k

    def most_states(self) -> int:
        return len(self.points)

    def log_constant(self) -> float:
        return -float(self.problem.counts[:-1] @ self.log_factorials)

    def emissions(self, parameters: Floats) -> Poisson:
        return Poisson(parameters[0])

    def parameters(self, emissions: Poisson) -> Floats:
        return emissions.rates[None] + 1e-30

    def from_labels(self, labels: Ints, k: int) -> Floats:
        counts = self._label_counts(labels, k)
        return ((self.points @ counts + 0.5) / (counts.sum(axis=0) + 0.5))[None]

    def nudged(self, column: Floats, kind: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        root = np.sqrt(column)
        if kind < 2:
            return (np.maximum(root - 0.25 * (1 + kind), root / 2)) ** 2, (root + 0.25 * (1 + kind)) ** 2
        code = self.problem.codes[rng.integers(len(self.problem.codes))]
        code = code if kind % 2 else rng.integers(len(self.points))
        return column, np.array([0.1 + (self.points[code] if code < len(self.points) else 0.0)])


class MixtureFamily(Family):
    """Each state weighs the same fixed components. `places` says roughly where each component lies, within [0, 1]."""

    places: Floats

    def emission_dimension(self, k: int) -> int:
        return k * (self.n_rows - 1)

    def hedged(self, parameters: Floats) -> Floats:
        return (parameters + 0.5 / self.n) / (1 + 0.5 * self.n_rows / self.n)

    def state_order(self, parameters: Floats) -> Ints:
        return np.argsort(self.places[:, 0] @ parameters, kind="stable")

    def from_labels(self, labels: Ints, k: int) -> Floats:
        columns, heights = self.problem.columns, self.problem.heights
        shares = heights / heights.sum(axis=1, keepdims=True)
        counts = self._label_counts(labels, k)
        weights = np.stack(
            [np.bincount(columns.ravel(), (shares * c[:, None]).ravel(), self.n_rows) for c in counts.T], 1
        )
        weights = weights / (weights.sum(axis=0) + 1e-9) + 0.1 * weights.sum(axis=1, keepdims=True) / self.n + 1e-6
        return weights / weights.sum(axis=0)

    def nudged(self, column: Floats, kind: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        place = self.places @ rng.standard_normal(self.places.shape[1])
        place -= place @ column
        tilt = place if kind == 0 else np.abs(place) if kind == 1 else rng.standard_normal(self.n_rows)
        tilt -= tilt @ column
        share = special.expit(1.5 * tilt / (np.sqrt(tilt**2 @ column) + 1e-12)).clip(0.02, 0.98)
        return column * share / (column @ share), column * (1 - share) / (column @ (1 - share))


class CategoricalFamily(MixtureFamily):
    def __init__(self, data: Any, alphabet: Any, initial: str | None, dependence: str) -> None:
        super().__init__(as_symbols(data, alphabet), initial, dependence)
        self.alphabet, codes = distinct_observations(self.data, discrete=True)
        self.n_rows = len(self.alphabet)
        self.places = np.linspace(0, 1, self.n_rows)[:, None]
        design = {"columns": np.arange(self.n_rows)[:, None], "heights": np.ones((self.n_rows, 1))}
        self._pose(MIXTURE, np.vstack([self.places, [np.nan]]), codes, **design)

    def most_states(self) -> int:
        return self.n if self.n_rows > 1 else 1

    def emissions(self, parameters: Floats) -> Categorical:
        return Categorical(parameters.T, self.alphabet)

    def parameters(self, emissions: Categorical) -> Floats:
        return emissions.probabilities.T + 1e-30


def prepare(
    data: Any, family: str, variance: str | float, alphabet: Any, initial: str | None, dependence: str
) -> Family:
    require_choice("family", family, ("gaussian", "poisson", "categorical"))
    if family == "gaussian":
        return GaussianFamily(data, variance, initial, dependence)
    if family == "poisson":
        return PoissonFamily(data, initial, dependence)
    return CategoricalFamily(data, alphabet, initial, dependence)


def _counts(codes: Ints, values: Floats) -> Floats:
    return np.bincount(codes, minlength=len(values)) * 1.0 * ~np.isnan(values[:, 0])
