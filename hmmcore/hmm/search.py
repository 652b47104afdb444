"""The search for the highest likelihood: many starts race, and the slow ones drop out early."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hmmcore.arrays import Floats
from hmmcore.hmm import starts
from hmmcore.hmm.families import Family
from hmmcore.hmm.kernels.em import CLIMBING, COLLAPSED, CONVERGED, INDEPENDENT, Workspace, climb
from hmmcore.hmm.kernels.families import GAUSSIAN
from hmmcore.hmm.model import FitReport
from hmmcore.hmm.spurious import is_spurious
from hmmcore.work import Progress, parallel_map, stage

MAX_STEPS = 2000
TOLERANCE = 1e-8
"""A fit has converged when an accelerated cycle gains less than this many nats for each observation."""
RACE_TOLERANCE = 3e-7
"""Enough to rank the starts on a long series. Only the winner is taken on to the full tolerance."""
RACE_LENGTH = 60_000
"""Longer data race on blocks of this total length, and only the finalists see them all."""
CELLS_PER_CALL = 20_000_000
CELLS_AT_ONCE = 8_000_000
"""Steps × states in the workspaces of the runs in progress, so that more threads do not mean more memory."""
SAME_OPTIMUM = 0.05
PLAINLY_DIFFERENT = 5.0
FINALISTS = 3
SHORT_SERIES = 500
LONG_SERIES = 5000
MOST_REFINEMENTS = 5
OUTCOMES = {CLIMBING: "out of iterations", CONVERGED: "converged", COLLAPSED: "degenerate"}


@dataclass
class Run:
    """One start of EM, and how far it has got."""

    theta: Floats
    k: int
    log_likelihood: float = -np.inf
    steps: int = 0
    status: int = CLIMBING
    reach: float = 4.0
    starts: int = 1
    agreeing: int = 1
    """How many starts had reached this optimum when they stopped."""

    @property
    def outcome(self) -> str:
        return OUTCOMES[self.status]

    @property
    def score(self) -> float:
        return -np.inf if self.status == COLLAPSED else self.log_likelihood

    def report(self) -> FitReport:
        return FitReport(self.log_likelihood, self.outcome, self.steps, self.starts, self.agreeing)

    def advance(
        self, family: Family, steps: int, tolerance: float = TOLERANCE, progress: Progress | None = None
    ) -> "Run":
        """Take up to `steps` more EM steps, in kernel calls short enough to report progress between."""
        problem, width, report = family.problem, self.theta.shape[1], stage(progress)
        n, distinct = len(problem.codes), len(problem.values)
        weights = np.empty((0 if problem.family == GAUSSIAN else distinct, width))
        work = Workspace(np.empty((distinct, width)), np.empty((n, width)), np.empty(n), weights)
        done = 0
        while self.status == CLIMBING:
            allowed = min(steps - done, max(12, CELLS_PER_CALL // (n * width)))
            value, taken, self.status, self.reach = climb(
                problem, self.k, self.theta, work, allowed, tolerance * family.n, self.reach
            )
            self.log_likelihood = value + family.log_constant()
            done += taken
            if done >= steps:
                break
            report(done / steps)
        self.steps += done
        if done and self.status != COLLAPSED and is_spurious(family, self.k, self.theta, work.posteriors):
            self.status = COLLAPSED
        return self


def best_fit(
    family: Family,
    k: int,
    smaller: Run | None,
    seed: int,
    *,
    extra: Sequence[Floats] = (),
    effort: float = 1.0,
    max_steps: int = MAX_STEPS,
    tolerance: float = TOLERANCE,
    progress: Progress | None = None,
) -> Run:
    """The best fit of k states, from varied starts, splits of the `smaller` fit, `extra` starts, and its neighbours."""
    if k == 1:
        start = starts.from_labels(family, np.zeros(len(family.problem.codes), int), 1)
        return Run(start, 1).advance(family, max_steps, tolerance, progress)
    rng = np.random.default_rng([seed, k])
    track = _race_track(family)
    # Short series have the most local optima, and there starts cost next to nothing.
    length = len(track.problem.codes)
    count = max(4, round(effort * np.clip(min(2800 / np.sqrt(length), 160_000 / length), 20, 160)))
    ranks = starts.ranks_of(track)
    n_splits = round(0.4 * count) if smaller is not None and smaller.status != COLLAPSED else 0
    n_pairs = count // 4 if family.chain != INDEPENDENT else 0
    thetas = [*extra, *(starts.segmented(track, ranks, k, index, rng) for index in range(count - n_splits - n_pairs))]
    thetas += [starts.split(track, smaller.theta, k, index, rng) for index in range(n_splits) if smaller]
    thetas += starts.from_pairs(track, ranks, k, n_pairs, rng) if n_pairs else []
    rough = max(tolerance, RACE_TOLERANCE) if tolerance and length > LONG_SERIES else tolerance
    runs = race(track, [Run(theta, k) for theta in thetas], max_steps, rough, stage(progress, 0, 0.5))
    patience = round(effort * (2 if family.n <= SHORT_SERIES else 1))
    for lap in range(MOST_REFINEMENTS):
        leader = runs[0]
        if not patience or leader.status == COLLAPSED:
            break
        nearby = [Run(starts.neighbour(track, leader.theta, k, index, rng), k) for index in range(count // 3)]
        report = stage(progress, 0.7 - 0.2 / 2**lap, 0.7 - 0.1 / 2**lap)
        runs = sorted(runs + race(track, nearby, max_steps, rough, report), key=lambda run: -run.score)
        patience -= runs[0].score < leader.score + SAME_OPTIMUM
    best = runs[0]
    agreeing = sum(run.score > best.score - SAME_OPTIMUM for run in runs)
    if track is family and best.status == CONVERGED and rough > tolerance:
        polished = Run(best.theta.copy(), k, steps=best.steps, reach=best.reach)
        polished.advance(family, max_steps - best.steps, tolerance, stage(progress, 0.7, 1))
        best = polished if polished.status == CONVERGED else best
    if track is not family:
        finalists = [Run(run.theta, k) for run in _finalists(runs)]
        if smaller is not None and n_splits:
            finalists.append(Run(starts.split(family, smaller.theta, k, 0, rng), k))
        best = race(family, finalists, max_steps, tolerance, stage(progress, 0.7, 1))[0]
    if smaller is not None and -np.inf < best.score < smaller.score:
        best, agreeing = Run(starts.duplicated(family, smaller.theta, k), k, smaller.score, 0, smaller.status), 0
    best.starts, best.agreeing = len(runs), agreeing
    stage(progress)(1.0)
    return best


def race(family: Family, runs: list[Run], max_steps: int, tolerance: float, progress: Progress | None) -> list[Run]:
    """Successive halving: each round doubles the steps and halves the field. Return all the runs, best first."""
    field, steps, rounds = len(runs), 6, len(runs).bit_length() + 1
    room = threading.Semaphore(max(2, CELLS_AT_ONCE // (len(family.problem.codes) * runs[0].theta.shape[1])))

    def advance(run: Run, note: Progress) -> None:
        with room:
            run.advance(family, min(max_steps if field == 1 else steps, max_steps - run.steps), tolerance, note)

    for lap in range(10 * len(runs) + 10):
        climbing = [run for run in _without_repeats(runs)[:field] if run.status == CLIMBING and run.steps < max_steps]
        if not climbing and field == 1:
            break
        parallel_map(advance, climbing, stage(progress, min(lap / rounds, 1), min((lap + 1) / rounds, 1)))
        runs = sorted(runs, key=lambda run: -run.score)
        field, steps = (field + 1) // 2 if field > 2 else 1, min(2 * steps, 96)
    return runs


def _without_repeats(runs: list[Run]) -> list[Run]:
    """Of ranked runs, those that have settled on one optimum take one place between them."""
    repeats = lambda ahead, run: run.status == CONVERGED and run.score > ahead.score - SAME_OPTIMUM
    return runs[:1] + [run for ahead, run in pairwise(runs) if not repeats(ahead, run)]


def _finalists(runs: list[Run]) -> list[Run]:
    """The leader and the next few plainly different optima, since the blocks may rank them otherwise than the whole."""
    chosen = runs[:1]
    for run in runs:
        if len(chosen) < FINALISTS and -np.inf < run.score < chosen[-1].score - PLAINLY_DIFFERENT:
            chosen.append(run)
    return chosen


def _race_track(family: Family) -> Family:
    n = len(family.problem.codes)
    if n <= RACE_LENGTH:
        return family
    period = n // 40
    track = family.on_steps(np.arange(n) % period < RACE_LENGTH // 40)
    return track if track.n > RACE_LENGTH // 4 else family
