"""Emission laws: what each hidden state emits."""

from collections.abc import Hashable, Iterable
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from hmmcore.arrays import Floats, Ints
from hmmcore.data.datasets import Series, Symbols, as_series, as_symbols
from hmmcore.errors import DataError
from hmmcore.hmm.kernels.families import joint_normal_logs, normal_logs


class Emissions:
    """One law for each state. A family gives `log_density`, `cdf` and `draw`; the recursions need nothing else."""

    families: ClassVar[dict[str, type["Emissions"]]] = {}
    family: ClassVar[str]
    n_states: int
    n_columns = 1
    discrete = False

    def __init_subclass__(cls, family: str) -> None:
        cls.family = family
        Emissions.families[family] = cls

    def log_density(self, points: Any) -> Floats:
        """(K, len(points)): the log of each state's density, or of its probability where the law is discrete."""
        raise NotImplementedError

    def density(self, points: Any) -> Floats:
        return np.exp(self.log_density(points))

    def cdf(self, points: Floats) -> Floats:
        """(K, len(points)): P(Y ≤ point) in each state."""
        raise DataError("This needs numeric observations in one column.")

    def draw(self, state: int, size: int, rng: np.random.Generator) -> np.ndarray:
        raise NotImplementedError

    def moments(self) -> tuple[Floats, Floats]:
        """Each state's mean and standard deviation."""
        raise DataError("Symbols have no mean.")

    def to_dict(self) -> dict[str, Any]:
        """The constructor's arguments."""
        raise NotImplementedError

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        return cls(**fields)

    def accept(self, data: Any) -> Series | Symbols:
        """The data as a dataset, if this family can have emitted such values."""
        series = as_series(data)
        found = 1 if series.values.ndim == 1 else series.values.shape[1]
        if found != self.n_columns:
            raise DataError(f"The model is for {self.n_columns} column(s), and the data have {found}.")
        return series

    def log_table(self, data: Any, width: int) -> tuple[Floats, Ints]:
        """Log densities padded to `width` states, and the row of each step. A missing step's row is zeros."""
        points, codes = distinct_observations(data, self.discrete)
        table = np.zeros((len(points) + 1, width))
        table[:-1, self.n_states :] = -np.inf
        for start in range(0, len(points), 1 << 18):
            table[:-1][start : start + (1 << 18), : self.n_states] = self.log_density(
                points[start : start + (1 << 18)]
            ).T
        return table, codes


class Gaussian(Emissions, family="gaussian"):
    """N(mean, sd²). For d columns, `means` is (K, d) and `covariances` is (K, d, d)."""

    def __init__(self, means: ArrayLike, sds: ArrayLike | None = None, *, covariances: ArrayLike | None = None) -> None:
        self.means = finite_array("means", means)
        self.n_states, self.n_columns = len(self.means), self.means[0].size
        k, d = self.n_states, self.n_columns
        if covariances is None:
            self.sds = finite_array("sds", sds, self.means.shape)
            if (self.sds <= 0).any():
                raise DataError("Every standard deviation must be positive.")
            require_squarable(self.sds)
            self.covariances: Floats = self.sds.reshape(k, d, 1) ** 2 * np.eye(d)
        else:
            self.covariances = finite_array("covariances", covariances, (k, d, d))
            variances = np.diagonal(self.covariances, axis1=1, axis2=2)
            self.sds = np.sqrt(np.abs(variances)).reshape(self.means.shape)
            scale = self.sds.reshape(k, d, 1) * self.sds.reshape(k, 1, d)
            unit = self.covariances / np.where(scale > 0, scale, 1.0)
            if not np.allclose(unit, unit.mT) or np.linalg.eigvalsh(unit).min() <= 0:
                raise DataError("Every covariance matrix must be symmetric and positive definite.")

    def log_density(self, points: Any) -> Floats:
        table = np.empty((len(points), self.n_states))
        joint_normal_logs(self.n_states, self.parameters(self.n_states), as_rows(np.asarray(points, float)), table)
        return table.T

    def log_table(self, data: Series, width: int) -> tuple[Floats, Ints]:
        table, values = np.empty((len(data), width)), as_rows(data.values)
        if self.n_columns == 1:
            normal_logs((0,) * width, self.n_states, self.parameters(width), values, table)
        else:
            joint_normal_logs(self.n_states, self.parameters(width), values, table)
        return table, np.arange(len(data), dtype=np.int32)

    def parameters(self, width: int) -> Floats:
        stacked = np.hstack([self.means.reshape(self.n_states, -1), self.covariances.reshape(self.n_states, -1)])
        return np.ascontiguousarray(np.pad(stacked.T, ((0, 0), (0, width - self.n_states))))

    def cdf(self, points: Floats) -> Floats:
        if self.n_columns > 1:
            return super().cdf(points)
        return special.ndtr((points - self.means.reshape(-1, 1)) / self.sds.reshape(-1, 1))

    def draw(self, state: int, size: int, rng: np.random.Generator) -> np.ndarray:
        noise = rng.standard_normal((size, self.n_columns)) @ np.linalg.cholesky(self.covariances[state]).T
        return self.means[state] + (noise[:, 0] if self.n_columns == 1 else noise)

    def moments(self) -> tuple[Floats, Floats]:
        return self.means, self.sds

    def to_dict(self) -> dict[str, Any]:
        spread = {"sds": self.sds} if self.n_columns == 1 else {"covariances": self.covariances}
        return {name: array.tolist() for name, array in ({"means": self.means} | spread).items()}


class Poisson(Emissions, family="poisson"):
    discrete = True

    def __init__(self, rates: ArrayLike) -> None:
        self.rates = self.means = finite_array("rates", rates)
        if self.rates.ndim > 1 or (self.rates < 0).any():
            raise DataError("Give one Poisson rate for each state, none of them negative.")
        self.n_states, self.sds = len(self.rates), np.sqrt(self.rates)

    def accept(self, data: Any) -> Series:
        return as_counts(data)

    def log_density(self, points: Any) -> Floats:
        counts, rates = np.asarray(points, float), self.rates[:, None]
        is_count = (counts >= 0) & (counts == np.round(counts))
        return np.where(is_count, special.xlogy(counts, rates) - rates - special.gammaln(np.abs(counts) + 1), -np.inf)

    def cdf(self, points: Floats) -> Floats:
        return np.where(points < 0, 0.0, special.pdtr(np.floor(np.maximum(points, 0)), self.rates[:, None]))

    def draw(self, state: int, size: int, rng: np.random.Generator) -> np.ndarray:
        return rng.poisson(self.rates[state], size)

    def moments(self) -> tuple[Floats, Floats]:
        return self.means, self.sds

    def to_dict(self) -> dict[str, Any]:
        return {"rates": self.rates.tolist()}


class Categorical(Emissions, family="categorical"):
    """`probabilities[state, i]` is that of `alphabet[i]`. The alphabet is 0, 1, 2, … unless given."""

    discrete = True

    def __init__(self, probabilities: ArrayLike, alphabet: Iterable[Hashable] | None = None) -> None:
        self.probabilities = stochastic_rows("emission probabilities", probabilities)
        self.n_states, size = self.probabilities.shape
        self.alphabet = tuple(range(size)) if alphabet is None else as_symbols([None], alphabet).alphabet
        if len(self.alphabet) != size:
            raise DataError(f"There are {size} probabilities a state, for {len(self.alphabet)} symbols.")

    def accept(self, data: Any) -> Symbols:
        return as_symbols(data, self.alphabet)

    def log_density(self, points: Any) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.probabilities[:, self.accept(points).codes])

    def draw(self, state: int, size: int, rng: np.random.Generator) -> np.ndarray:
        labels = np.array(self.alphabet, dtype=None if len(set(map(type, self.alphabet))) == 1 else object)
        return labels[rng.choice(len(labels), size, p=self.probabilities[state])]

    def to_dict(self) -> dict[str, Any]:
        return {"probabilities": self.probabilities.tolist(), "alphabet": list(self.alphabet)}


def distinct_observations(data: Series | Symbols, discrete: bool) -> tuple[Any, Ints]:
    """The observations, without repeats if discrete, and each step's place among them: past the end if missing."""
    points: Any
    if isinstance(data, Symbols):
        points, codes = list(data.alphabet), data.codes
    elif discrete:
        codes, points = pd.factorize(data.values, sort=True)
    else:
        observed = data.observed
        points, codes = data.values[observed], np.where(observed, np.cumsum(observed) - 1, -1)
    return points, np.where(codes < 0, len(points), codes).astype(np.int32)


def require_squarable(spreads: Floats) -> None:
    """Gaussian densities go through the variance, which must neither overflow nor underflow."""
    for spread in spreads.min(), spreads.max():
        if not 1e-150 <= spread <= 1e150:
            raise DataError(f"A spread of {spread:.3g} is outside the range 1e-150 to 1e150. Rescale the values.")


def as_counts(data: Any) -> Series:
    series = as_series(data)
    if series.values.ndim > 1:
        raise DataError("Poisson emissions need one column of counts.")
    wrong = series.observed & ((series.values < 0) | (series.values != np.floor(series.values)))
    if wrong.any():
        step = int(np.argmax(wrong))
        raise DataError(
            f"The value {series.values[step]:.10g} in {series.place(step)} is not a whole number from 0 up, "
            "which Poisson emissions need."
        )
    return series


def as_rows(values: Floats) -> Floats:
    """(n, d), writable and contiguous as kernels expect, with a step wholly NaN if any of its columns is."""
    if values.ndim == 1:
        return np.require(values[:, None], float, ["C", "W"])
    return np.ascontiguousarray(np.where(np.isnan(values).any(axis=1, keepdims=True), np.nan, values))


def finite_array(name: str, values: Any, shape: tuple[int, ...] | None = None) -> Floats:
    try:
        array = np.array(values, dtype=float, ndmin=1)
        array = array if shape is None else np.broadcast_to(array, shape).copy()
    except (TypeError, ValueError):
        raise DataError(f"The {name} must be an array of numbers{f' of shape {shape}' if shape else ''}.") from None
    if not array.size or not np.isfinite(array).all():
        raise DataError(f"The {name} must be finite numbers.")
    return array


def stochastic_rows(name: str, values: Any) -> Floats:
    """A matrix whose rows are laws. Sums that are off only by the rounding of a printed table are corrected."""
    rows = finite_array(name, values)
    if rows.ndim != 2:
        raise DataError(f"The {name} must be a matrix.")
    for index, law in enumerate(rows, start=1):
        if (law < 0).any():
            raise DataError(f"Row {index} of the {name} has a negative entry.")
        if abs(law.sum() - 1) > 2e-3:
            raise DataError(f"Row {index} of the {name} sums to {law.sum():.6g}, not 1.")
    sums = rows.sum(axis=1, keepdims=True)
    return rows / np.where(np.abs(sums - 1) > 1e-14, sums, 1.0)
