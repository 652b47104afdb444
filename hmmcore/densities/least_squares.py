"""Lehéricy's estimator: the HMM whose law of triples minimises γ_N(t) = ‖t‖² − (2/N)·Σ t(Y_s, Y_s+1, Y_s+2)."""

from collections.abc import Sequence

import numpy as np

from hmmcore.arrays import Bools, Floats
from hmmcore.densities.bases import Space, Splines
from hmmcore.densities.estimates import Estimate, Method
from hmmcore.densities.kernels.contrast import Target, descend
from hmmcore.densities.moments import Moments
from hmmcore.densities.sample import UnitSample
from hmmcore.densities.spectral import spectral_estimate
from hmmcore.hmm.kernels.chains import stationary_law
from hmmcore.work import Progress, stage

RAREST_TRANSITION = 1e-6
MAX_STEPS = 600
CELLS_PER_CALL = 400_000_000


class Objective:
    """The contrast in one space, in coordinates where each function has unit norm."""

    def __init__(self, space: Space, moments: Moments, progress: Progress | None = None) -> None:
        self.space, self.moments = space, moments.at(space, progress)
        self.tolerance = 1e-4 / len(moments.firsts)
        self.norms = np.sqrt(np.diag(space.gram))
        squares = np.outer(self.norms, self.norms)
        scaled = self.moments / squares
        scaled /= self.norms[:, None, None]
        by_first, by_middle = scaled.reshape(space.count, -1), scaled.swapaxes(0, 1).reshape(space.count, -1)
        self.target = Target(by_first, by_middle, space.gram / squares, space.masses / self.norms)

    def minimised(self, start: Estimate, progress: Progress, steps: int = MAX_STEPS) -> Estimate:
        """With no steps, the start as it is, with its contrast."""
        count, k = self.space.count, start.k
        # The contrast ignores the scale of each row, so scaling by the state's share evens out the curvature.
        shares = np.maximum(k * stationary_law(start.transition), 0.15)[:, None]
        lower, upper = (bound * shares for bound in self._bounds(k))
        point = np.clip(np.hstack([start.coefficients * self.norms, start.transition]) * shares, lower, upper)
        per_call = max(25, CELLS_PER_CALL // (k * count**3))
        for done in range(0, max(steps, 1), per_call):
            progress(done / max(steps, 1))
            value, converged = descend(self.target, point, lower, upper, min(per_call, steps - done), self.tolerance)
            if converged:
                break
        coefficients, transition = point[:, :count] / self.norms, point[:, count:]
        coefficients /= (coefficients @ self.space.masses)[:, None]
        return Estimate(self.space, transition / transition.sum(axis=1, keepdims=True), coefficients, value)

    def _bounds(self, k: int) -> tuple[Floats, Floats]:
        """No density has a cosine coefficient past the cosine's height. Unbounded, spurious states would run off."""
        lower, upper = np.zeros(self.space.count), np.full(self.space.count, np.inf)
        if self.space.signed:
            waves, height = self.space.masses == 0, np.sqrt(2) ** len(self.space.bases)
            lower[waves], upper[waves] = -height * self.norms[waves], height * self.norms[waves]
            if waves[1:].all():
                lower[0] = upper[0] = 1.0
        return np.append(lower, np.full(k, RAREST_TRANSITION)), np.append(upper, np.full(k, np.inf))


class LeastSquares(Method):
    contrast_name = "γ_N, on triples"
    held_out_name = "held-out γ"
    run_length, is_mean = 3, True
    search_sizes: tuple[int, ...] = (3, 5, 8, 13, 21)

    def __init__(self, sample: UnitSample, largest: Space) -> None:
        super().__init__(sample, largest)
        self.moments = Moments(sample.points, sample.runs(3), largest)
        self.negligible = 0.05 / max(len(self.moments.firsts), 1)

    def search(self, space: Space, k: int, smaller: Estimate | None, progress: Progress) -> Estimate:
        objective, rng = Objective(space, self.moments, progress), np.random.default_rng([self.sample.seed, k])
        starts = [spectral_estimate(space, objective.moments, k, rng)] if k > 1 else []
        starts += [self._tilted(space, k, index, rng) for index in range(1 if k == 1 else 2 + 2 * k)]
        if smaller is not None:
            starts += [self._split(smaller, index % smaller.k, rng) for index in range(2 * smaller.k)]
        trials = [objective.minimised(start, stage(progress, 0, 0), 40) for start in starts]
        finalists = sorted(trials, key=lambda trial: trial.contrast)[:3]
        return min((objective.minimised(trial, progress) for trial in finalists), key=lambda fit: fit.contrast)

    def refine(self, start: Estimate, progress: Progress) -> Estimate:
        return self._fit(Objective(start.space, self.moments, progress), start, progress)

    def score(self, fits: Sequence[Estimate], left_out: Bools, progress: Progress) -> Floats:
        moments, contrasts = (
            Moments(self.sample.points, self.sample.runs(3, left_out), self.largest),
            np.zeros(len(fits)),
        )
        for space in {fit.space for fit in fits}:
            objective = Objective(space, moments, progress)
            for row in (row for row, fit in enumerate(fits) if fit.space is space):
                contrasts[row] = objective.minimised(fits[row], stage(progress, 0, 0), 0).contrast
        return contrasts * len(moments.firsts)

    def _fit(self, objective: Objective, start: Estimate, progress: Progress) -> Estimate:
        return objective.minimised(start, progress)

    def _tilted(self, space: Space, k: int, index: int, rng: np.random.Generator) -> Estimate:
        """Share the data's histogram among the states: by level at first, then by random waves."""
        shelf = Space(
            Splines(np.linspace(0, 1, space.size + 1), 0, basis.atom_widths.tolist()) for basis in space.bases
        )
        points = self.sample.points[:: 1 + self.sample.n // 2000]
        counts = np.bincount(shelf.design(points)[0][:, 0], minlength=shelf.count) + 0.5
        if index == 0:
            ranks = (np.cumsum(counts) - counts / 2) / counts.sum()
            logits = -((k * ranks - np.arange(k)[:, None] - 0.5) ** 2)
        else:
            frequencies = rng.normal(0, 2 + index, (k, len(space.bases)))
            logits = 2 * np.sin(frequencies @ shelf.places.T + rng.uniform(0, 7, (k, 1)))
        weights = counts * np.exp(logits) / np.exp(logits).sum(axis=0) + 1e-6
        stay = 0.7 if index % 3 < 2 else 0.0
        transition = stay * np.eye(k) + (1 - stay) * rng.dirichlet(np.full(k, 4.0), k)
        return Estimate(shelf, transition, weights / weights.sum(axis=1, keepdims=True)).moved_to(space)

    def _split(self, smaller: Estimate, state: int, rng: np.random.Generator) -> Estimate:
        twins = smaller.with_twin(state)
        pair, tilts = [state, -1], self._tilted(smaller.space, 2, int(rng.integers(4)), rng).coefficients
        twins.coefficients[pair] += 0.2 * (tilts - tilts[::-1])
        twins.transition[pair, pair] *= 1.6
        return twins


class Spectral(LeastSquares):
    """The spectral estimate of each size, scored by the same contrast but not minimising it."""

    search_sizes = ()

    def search(self, space: Space, k: int, smaller: Estimate | None, progress: Progress) -> Estimate:
        return self.refine(Estimate(space, np.eye(k), np.empty(0)), progress)

    def _fit(self, objective: Objective, start: Estimate, progress: Progress) -> Estimate:
        rng = np.random.default_rng([self.sample.seed, start.k])
        return objective.minimised(spectral_estimate(objective.space, objective.moments, start.k, rng), progress, 0)
