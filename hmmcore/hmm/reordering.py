"""The emissions of any family, with their states in another order."""

from typing import Any, Self

import numpy as np

from hmmcore.arrays import Floats, Ints
from hmmcore.data.datasets import Series, Symbols
from hmmcore.hmm.emissions import Emissions

PER_STATE = ("means", "sds", "covariances", "rates", "probabilities", "atom_probabilities", "sizes")
SHARED = ("alphabet", "atoms")


def reordered(emissions: Emissions, order: Ints) -> Emissions:
    return emissions if (np.diff(order) > 0).all() else Reordered(emissions, order)


class Reordered(Emissions, family="reordered"):
    """State i emits as state `order[i]` of `original` does."""

    def __init__(self, original: Emissions, order: Ints) -> None:
        self.original, self.order = original, order
        self.n_states, self.n_columns, self.discrete = len(order), original.n_columns, original.discrete
        for name in filter(lambda name: hasattr(original, name), PER_STATE + SHARED):
            value = getattr(original, name)
            setattr(self, name, np.asarray(value)[order] if name in PER_STATE else value)

    def accept(self, data: Any) -> Series | Symbols:
        return self.original.accept(data)

    def log_density(self, points: Any) -> Floats:
        return self.original.log_density(points)[self.order]

    def density(self, points: Any) -> Floats:
        return self.original.density(points)[self.order]

    def log_table(self, data: Any, width: int) -> tuple[Floats, Ints]:
        table, codes = self.original.log_table(data, width)
        table[:, : self.n_states] = table[:, self.order]
        return table, codes

    def cdf(self, points: Floats) -> Floats:
        return self.original.cdf(points)[self.order]

    def draw(self, state: int, size: int, rng: np.random.Generator) -> np.ndarray:
        return self.original.draw(int(self.order[state]), size, rng)

    def moments(self) -> tuple[Floats, Floats]:
        means, sds = self.original.moments()
        return means[self.order], sds[self.order]

    def to_dict(self) -> dict[str, Any]:
        return {"order": self.order.tolist(), "original": {"family": self.original.family} | self.original.to_dict()}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> Self:
        inner = dict(fields["original"])
        original = Emissions.families[inner.pop("family")].from_dict(inner)
        return cls(original, np.arange(original.n_states)[fields["order"]])
