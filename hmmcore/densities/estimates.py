"""One fit of K states in one space, and what every method of making one has in common."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hmmcore.arrays import Bools, Floats
from hmmcore.densities.bases import Space
from hmmcore.densities.emissions import Nonparametric, UnitDensity
from hmmcore.densities.sample import UnitSample
from hmmcore.densities.scale import Scale
from hmmcore.hmm.model import HMM, FitReport
from hmmcore.work import Progress


@dataclass(frozen=True, eq=False)
class Estimate:
    """`coefficients` has a row for each state. Without `initial` the chain is stationary."""

    space: Space
    transition: Floats
    coefficients: Floats
    contrast: float = np.inf
    initial: Floats | None = None
    report: FitReport | None = None

    @property
    def k(self) -> int:
        return len(self.transition)

    def moved_to(self, space: Space) -> "Estimate":
        coefficients = self.coefficients if space is self.space else space.transfer(self.space, self.coefficients)
        return Estimate(space, self.transition, coefficients, initial=self.initial)

    def with_twin(self, state: int) -> "Estimate":
        """The same law, with one state written as two."""
        origin = np.append(np.arange(self.k), state)
        shares = np.where(origin == state, 0.5, 1.0)
        return replace(
            self,
            transition=self.transition[origin][:, origin] * shares,
            coefficients=self.coefficients[origin],
            initial=None if self.initial is None else self.initial[origin] * shares,
        )

    def model(self, scales: Sequence[Scale], densities: Sequence[UnitDensity] = ()) -> HMM:
        """The HMM in the data's units, its states by increasing mean. `densities` replace the estimate's own."""
        densities = densities or [UnitDensity(self.space, row) for row in self.coefficients]
        order = np.argsort(Nonparametric(scales, densities).means.reshape(self.k, -1)[:, 0], kind="stable")
        emissions = Nonparametric(scales, [densities[state] for state in order])
        model = HMM(self.transition[order][:, order], emissions, None if self.initial is None else self.initial[order])
        model.fit = self.report
        return model


class Method:
    """A way to fit one sample. Contrasts that differ by under `negligible` are the same optimum."""

    contrast_name: str
    held_out_name: str
    negligible: float
    run_length: int
    """The contrast is made of this many observations in a row."""
    is_mean: bool
    """Whether it is a mean over such runs, rather than a sum."""
    search_sizes: tuple[int, ...]
    """About these many functions, many starts are tried. The other sizes start from their neighbours."""

    def __init__(self, sample: UnitSample, largest: Space) -> None:
        self.sample, self.largest = sample, largest

    def search(self, space: Space, k: int, smaller: Estimate | None, progress: Progress) -> Estimate:
        """The best of many starts, among them splits of the `smaller` fit of k − 1 states."""
        raise NotImplementedError

    def refine(self, start: Estimate, progress: Progress) -> Estimate:
        raise NotImplementedError

    def score(self, fits: Sequence[Estimate], left_out: Bools, progress: Progress) -> Floats:
        """Each fit's contrast on the left-out steps, as a sum over the runs of observations that lie in them."""
        raise NotImplementedError
