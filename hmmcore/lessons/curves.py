"""A regression function with its noise: the truth of a simulation, or a fit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hmmcore.arrays import Floats
from hmmcore.data.datasets import Series
from hmmcore.errors import DataError, require_choice, require_whole
from hmmcore.limits import MAX_NUMBERS


@dataclass(frozen=True, eq=False)
class Curve:
    """Y = function(x) + N(0, sigma²) noise, at evenly spaced x in [0, 1] or at the increasing points of `design`."""

    function: Callable[[Floats], Floats]
    sigma: float
    design: Floats | None = None

    def __post_init__(self) -> None:
        require_sigma(self.sigma)

    @classmethod
    def named(cls, name: str, sigma: float = 0.3) -> "Curve":
        require_choice("name", name, tuple(FUNCTIONS))
        return cls(FUNCTIONS[name], sigma)

    def predict(self, x: ArrayLike) -> Floats:
        points = np.asarray(x, dtype=float)
        return self.function(points.ravel()).reshape(points.shape)

    def points(self, n: int) -> Floats:
        """The x of a sample of size n. A design is thinned or repeated evenly, never filled in."""
        n = require_whole("n", n, 1, MAX_NUMBERS // 2)
        middles = (np.arange(n) + 0.5) / n
        return middles if self.design is None else self.design[(middles * len(self.design)).astype(int)]

    def simulate(self, n: int, seed: int = 0) -> Series:
        """A sample with the columns x and y."""
        x = self.points(n)
        y = self.predict(x) + np.random.default_rng(seed).normal(0, self.sigma, n)
        return Series(values=np.column_stack([x, y]), bounds=np.array([0, n]), columns=("x", "y"))


def require_sigma(sigma: float) -> None:
    if not 1e-70 < sigma < 1e70:
        raise DataError(f"sigma must be a positive number, from 1e-70 to 1e70, not {sigma}.")


def _bump(x: Floats) -> Floats:
    return np.sin(2 * np.pi * x) + 1.5 * np.exp(-(((x - 0.65) / 0.07) ** 2))


def _cubic(x: Floats) -> Floats:
    return 20 * (x - 0.1) * (x - 0.55) * (x - 0.85)


def _waves(x: Floats) -> Floats:
    return np.sin(2 * np.pi * x) + 0.6 * np.cos(6 * np.pi * x) + 0.4 * np.sin(14 * np.pi * x)


def _steps(x: Floats) -> Floats:
    return np.array([-1.0, 0.5, 1.2, -0.4, 0.3])[np.clip((5 * x).astype(int), 0, 4)]


def _corner(x: Floats) -> Floats:
    return 4 * np.abs(x - 0.5) - 1


def _doppler(x: Floats) -> Floats:
    return 2.5 * np.sqrt(x * (1 - x)) * np.sin(2.4 * np.pi / (x + 0.2))


FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "bump": _bump,
    "cubic": _cubic,
    "waves": _waves,
    "steps": _steps,
    "corner": _corner,
    "doppler": _doppler,
    "flat": np.zeros_like,
}
